#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <vector>

#include "runner/scheduling/cost_model.hpp"
#include "runner/scheduling/tile_shape.hpp"

namespace icasweep {

// Runs of one family × a range of trials.
struct Tile {
  std::int64_t id = 0;
  std::vector<int> runs;
  TrialRange trials;
};

// Runs of one family that all lack the same trials.
struct PendingBlock {
  std::vector<int> runs;  // indices into DistinctRuns, ascending
  TrialRange trials;
};

// The work that is left. It is listed one band of trials at a time, so that memory does not grow with the trials.
struct Backlog {
  std::vector<std::int64_t> trials_left;  // [run]
  // The blocks of the next band that has any; none after the last.
  std::function<std::vector<PendingBlock>()> next_band;
};

// Cuts a backlog into tiles, on demand and in trial order. It knows no threads, MPI or clock: it is told how long
// the tiles took.
class Scheduler {
 public:
  // `traits` must outlive the scheduler.
  Scheduler(std::span<const RunTraits> traits, Backlog backlog, std::vector<Trace> traces, const TileLimits& limits,
            int workers);

  // Work that the backlog did not know of. Its own bands must all have been assigned.
  void add(std::vector<PendingBlock> blocks);
  bool has_unassigned() const { return solves_unassigned_ > 0; }

  // For a worker with nothing to do. Gives nothing only once all the work has been assigned.
  std::optional<Tile> next_tile() { return cut_tile(false); }
  // For a busy worker to start next. Gives nothing near the end, when another worker may be free sooner.
  std::optional<Tile> spare_tile() { return cut_tile(true); }

  // A long tile has done this share of its work so far.
  void advance(std::int64_t id, double share, double seconds);
  Tile finish(std::int64_t id, double seconds);

  // The forecast wall time until all the work is done.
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
  struct AssignedTile {
    Tile tile;
    double seconds_left = 0;
    double share = 0;
  };

  void queue(std::vector<PendingBlock> blocks);
  std::optional<Tile> cut_tile(bool spare);
  double wanted_seconds() const;
  TileShape shape(const Piece& piece, double trial_seconds) const;
  void observe(AssignedTile& assigned, double share, double seconds);

  std::span<const RunTraits> traits_;
  std::function<std::vector<PendingBlock>()> next_band_;
  std::vector<Trace> traces_;
  TileLimits limits_;
  int workers_;
  std::int64_t solves_;
  std::int64_t solves_unassigned_;
  CostModel costs_;
  std::priority_queue<Piece> band_;
  std::unordered_map<std::int64_t, AssignedTile> assigned_;
  std::int64_t next_id_ = 0;
  double assigned_seconds_left_ = 0;
  double seconds_spent_ = 0;
};

}  // namespace icasweep
