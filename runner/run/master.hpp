#pragma once

#include "runner/run/run.hpp"
#include "runner/run/stopwatch.hpp"
#include "runner/scheduling/workload.hpp"

namespace icasweep {

// Assigns a workload's tiles to a pool, passes their results back, and commits the file as it goes.
class Master {
 public:
  // The references must outlive it.
  Master(const DistinctRuns& runs, Workload& workload, Scheduler scheduler, WorkerPool& pool,
         std::vector<WorkerProcess> processes, ResultsWriter& writer);

  // Returns when the workload is finished or must stop. Whatever was finished by then is committed, after a failure
  // too.
  RunOutcome run(const RunHooks& hooks);

 private:
  void assign_and_collect(const RunHooks& hooks);
  Progress progress() const;
  void refill(int process, bool with_spares);
  void refill_all();
  void take(TileReport report);
  void commit_if_due();
  void drain();

  const DistinctRuns& runs_;
  Workload& workload_;
  Scheduler scheduler_;
  WorkerPool& pool_;
  std::vector<WorkerProcess> processes_;
  std::vector<int> tiles_held_;  // [process]
  ResultsWriter& writer_;
  std::int64_t done_before_;  // results
  std::int64_t tiles_finished_ = 0;
  bool draining_ = false;
  Stopwatch age_;
  Stopwatch since_commit_;
  double commit_interval_ = 1;
};

}  // namespace icasweep
