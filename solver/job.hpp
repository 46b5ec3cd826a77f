#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "icasweep/observations.hpp"
#include "icasweep/tile.hpp"
#include "solver/setup/trial_start.hpp"
#include "solver/sources/quantiles.hpp"

namespace icasweep {

// Throws InputError if the solver cannot make this run. Schedules are checked term by term, as they are read.
void validate(const Run& run);

struct alignas(64) CacheLine {
  double values[8];
};

// Reports a tile's progress every few milliseconds, judged by the work done rather than by a clock.
class ProgressReporter {
 public:
  ProgressReporter(const KeepGoing& keep_going, double total_steps)
      : keep_going_(keep_going), total_steps_(total_steps) {}

  // Counts steps that took about `operations` vector operations. False if the tile is to be abandoned.
  bool add(double steps, double operations) {
    steps_ += steps;
    operations_ += operations;
    if (operations_ < 4e6) return true;
    operations_ = 0;
    return !keep_going_ || keep_going_(steps_ / total_steps_);
  }

 private:
  const KeepGoing& keep_going_;
  double total_steps_;
  double steps_ = 0;
  double operations_ = 0;
};

RunConstants run_constants(const SolverOptions& options);

// Adjacent runs that differ only in their thresholds take the same path, which is followed once.
struct Path {
  std::size_t first_run = 0;
  int runs = 1;
};

// A tile being solved: what is asked, what its runs share, and where the results go.
struct Job {
  Job(std::span<const Run> tile_runs, std::uint64_t tile_seed, TrialRange tile_trials, const TraceOptions& tile_traces,
      const KeepGoing& keep_going);

  std::span<const Run> runs;
  std::uint64_t seed;
  TrialRange trials;
  const TraceOptions& traces;
  Family family;
  int dimension;
  Judge judge;
  RunNeeds needs;
  std::vector<Trace> kept;  // the traces
  std::vector<Path> paths;
  std::vector<RunConstants> constants;  // [run]
  std::vector<Thresholds> thresholds;   // [run]
  SourceTables laws;
  TrialStarts starts;
  ProgressReporter progress;
  TileResults results;
  std::array<std::vector<CacheLine>, 2> window_memory;  // for guided kicks; too large to allocate for each pack

  // For a single trial of a single run: who sees each iterate, and where the last W goes.
  std::function<void(const Iterate&)> observe;
  Eigen::MatrixXd* last_unmixing = nullptr;

  // Its runs' problems differ in nothing that changes the samples.
  const Problem& problem() const { return runs.front().problem; }
  UpdateForm form() const {
    const auto formula = family.formula ? family.formula->instructions() : std::span<const ScoreInstruction>();
    return {family.algorithm, {family.score, family.whiteness, formula}, family.uses_moments()};
  }
  double work_per_update() const { return family.facts().is_online() ? static_cast<double>(family.batch_size) : 0; }
  // How many of the tile's trials are below this number.
  std::int64_t trials_below(std::int64_t end) const {
    return std::clamp<std::int64_t>(end - trials.first, 0, trials.count);
  }
  // The place of a run's trial in the results.
  std::size_t place(std::size_t run, std::int64_t trial) const { return (trial - trials.first) * runs.size() + run; }
};

namespace cpu {
// Solves it with the best instruction set at hand. False if it was abandoned.
bool solve_job(Job& job);
// Of its first trial.
Observations observe_job(Job& job, std::int64_t count, std::span<const std::int64_t> mixing_at);
}  // namespace cpu

}  // namespace icasweep
