#pragma once

#include <map>

#include "experiments/results/results_writer.hpp"
#include "runner/scheduling/distinct_runs.hpp"
#include "runner/scheduling/scheduler.hpp"

namespace icasweep {

// What a run has to compute, and what becomes of the results.
class Workload {
 public:
  virtual ~Workload() = default;

  // The work that is known at the start.
  virtual Backlog backlog() const = 0;
  // Further work, once all that was known has been assigned.
  virtual std::vector<PendingBlock> more(bool /*worker_is_idle*/) { return {}; }
  // Gives the writer those of a tile's results that belong in the file. True if they may have called for more work.
  virtual bool take(const Tile& tile, TileResults results) = 0;
  virtual bool finished() const = 0;

  // The most results that it may write, and those that it has written.
  virtual std::int64_t size() const = 0;
  virtual std::int64_t written() const = 0;
  // As StoppingRule's, if one decides the work.
  virtual std::optional<std::pair<std::int64_t, std::int64_t>> decided_and_all() const { return {}; }
};

// All the trials that the writer's file lacks or, if `only` gives a range for each place, those within it. The
// arguments must outlive the workload.
std::unique_ptr<Workload> pending_trials(const Sweep& sweep, const DistinctRuns& runs, ResultsWriter& writer,
                                         std::span<const TrialRange> only);

// Gathers runs, in ascending order, into blocks.
class BlockList {
 public:
  explicit BlockList(const DistinctRuns& runs) : runs_(runs) {}
  void add(int run, TrialRange trials);

  std::vector<PendingBlock> blocks;

 private:
  const DistinctRuns& runs_;
  std::map<std::tuple<int, std::int64_t, std::int64_t>, std::size_t> block_of_;
};

}  // namespace icasweep
