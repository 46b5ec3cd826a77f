#pragma once

#include "analysis/statistics/stopping_rule.hpp"
#include "experiments/results/results_writer.hpp"
#include "runner/scheduling/scheduler.hpp"

namespace icasweep {

// Turns what a stopping rule wants into work, and writes just that of what comes back. A worker that would wait for a
// decision runs trials ahead of it. Their results are held until they are wanted, so the file never depends on timing.
class Rounds {
 public:
  // The rule has the file's results. The arguments must outlive this.
  Rounds(const Sweep& sweep, const DistinctRuns& runs, StoppingRule& rule, ResultsWriter& writer);

  // What is wanted and has not been handed out; and a little that may come to be wanted.
  std::vector<PendingBlock> due();
  std::vector<PendingBlock> ahead();

  void take(const Tile& tile, TileResults results);
  bool finished() const { return rule_.finished() && owing_.empty(); }
  auto decided_and_all() const { return rule_.decided_and_all(); }
  std::int64_t written() const { return written_; }

 private:
  struct Returned {
    TileResults results;
    TrialRange trials;
    std::vector<std::span<const Place>> places;
  };
  // One run's trials of a tile, from the first that is not written.
  struct Held {
    std::shared_ptr<const Returned> tile;
    std::size_t first_threshold;
    std::int64_t next;
  };
  struct RunProgress {
    std::vector<bool> in_file;  // at the start
    std::int64_t wanted = 0;
    std::int64_t handed_out = 0;
    std::int64_t owed = 0;  // wanted, and not written
    std::vector<Held> held;

    bool lacks(std::int64_t trial) const { return trial >= std::ssize(in_file) || !in_file[trial]; }
  };

  void decide();
  void hand_out(int run, std::int64_t end, BlockList& list);
  void write_wanted(int run);

  std::int64_t ceiling_;
  const DistinctRuns& runs_;
  StoppingRule& rule_;
  ResultsWriter& writer_;
  std::vector<int> run_of_;  // [place]
  std::vector<RunProgress> progress_;
  std::set<int> raised_;  // since work was last handed out
  std::set<int> owing_;
  std::int64_t written_ = 0;
};

}  // namespace icasweep
