#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <vector>

#include "runner/scheduling/cost_model.hpp"
#include "runner/scheduling/distinct_runs.hpp"
#include "runner/scheduling/tile_shape.hpp"

namespace icasweep {

// Runs of one family × a range of trials.
struct Tile {
  std::int64_t id = 0;
  std::vector<int> runs;
  TrialRange trials;
};

// Cuts a backlog into tiles, on demand and in trial order. It knows no threads, MPI or clock: it is told how long
// the tiles took.
class Scheduler {
 public:
  // `traits` must outlive the scheduler.
  Scheduler(std::span<const RunTraits> traits, Backlog backlog, std::vector<Trace> traces, const TileLimits& limits,
            int workers);

  // Work that the backlog did not know of. Its own bands must all have been dealt.
  void add(std::vector<PendingBlock> blocks);
  bool has_undealt() const { return solves_undealt_ > 0; }

  // For a worker with nothing to do. Gives nothing only once all the work has been dealt.
  std::optional<Tile> next_tile();
  // For a busy worker to start next. Gives nothing near the end, when another worker may be free sooner.
  std::optional<Tile> spare_tile();

  // A long tile has done this share of its work so far.
  void advance(std::int64_t id, double share, double seconds);
  Tile finish(std::int64_t id, double seconds);

  bool finished() const { return solves_undealt_ == 0 && dealt_.empty(); }
  // The forecast wall time until then.
  double seconds_left() const;
  // The share of all the backlog's solves that unfinished tiles have done.
  double share_in_flight() const;

 private:
  // A part of a PendingBlock. The parts share one list of runs, which can be very long.
  struct Piece {
    std::shared_ptr<const std::vector<int>> list;
    std::span<const int> runs;
    TrialRange trials;
    double guessed_seconds = 0;

    // Early trials go first, and among equals the slowest, which would otherwise finish last.
    bool operator<(const Piece& other) const;
  };
  struct Dealt {
    Tile tile;
    double seconds_left = 0;
    double share = 0;
  };

  void queue(std::vector<PendingBlock> blocks);
  std::optional<Tile> deal(bool spare);
  double wanted_seconds() const;
  TileShape shape(const Piece& piece, double trial_seconds) const;
  void observe(Dealt& dealt, double share, double seconds);

  std::span<const RunTraits> traits_;
  std::function<std::vector<PendingBlock>()> next_band_;
  std::vector<Trace> traces_;
  TileLimits limits_;
  int workers_;
  std::int64_t solves_;
  std::int64_t solves_undealt_;
  CostModel costs_;
  std::priority_queue<Piece> band_;
  std::unordered_map<std::int64_t, Dealt> dealt_;
  std::int64_t next_id_ = 0;
  double dealt_seconds_left_ = 0;
  double seconds_spent_ = 0;
};

}  // namespace icasweep
