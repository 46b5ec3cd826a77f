#include "solver/job.hpp"

#include <algorithm>
#include <stdexcept>

namespace icasweep {
namespace {

Family common_family(std::span<const Run> runs) {
  if (runs.empty()) throw std::invalid_argument("a tile needs at least one run");
  for (const Run& run : runs) validate(run);
  Family family = family_of(runs.front());
  for (const Run& run : runs) {
    if (family_of(run) != family) throw std::invalid_argument("the runs of a tile must be of one family");
  }
  return family;
}

bool only_thresholds_differ(const Run& run, const Run& other) {
  if (run.options.threshold == other.options.threshold) return false;
  SolverOptions options = other.options;
  options.threshold = run.options.threshold;
  return options == run.options && other.problem == run.problem;
}

Thresholds thresholds_of(const SolverOptions& options, int dimension, Judge judge) {
  const double threshold = options.threshold.value_or(default_threshold(dimension, judge));
  if (judge == Judge::held_out) return {threshold, never};
  const bool bounds_rows = !options.threshold && threshold > default_row_threshold;
  return {threshold, bounds_rows ? default_row_threshold : never};
}

std::vector<Path> paths_of(std::span<const Run> runs) {
  std::vector<Path> paths;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (run > 0 && only_thresholds_differ(runs[run - 1], runs[run])) {
      ++paths.back().runs;
    } else {
      paths.push_back({run});
    }
  }
  return paths;
}

}  // namespace

Job::Job(std::span<const Run> tile_runs, std::uint64_t tile_seed, TrialRange tile_trials,
         const TraceOptions& tile_traces, const KeepGoing& keep_going)
    : runs(tile_runs),
      seed(tile_seed),
      trials(tile_trials),
      traces(tile_traces),
      family(common_family(runs)),
      dimension(family.dimension()),
      judge(runs.front().problem.judge()),
      needs(run_needs(family.facts(), family.score, dimension)),
      kept(traces.traces(judge)),
      paths(paths_of(runs)),
      laws(family.laws, family.samples.get(), family.sample_order),
      starts(runs, seed),
      progress(keep_going, static_cast<double>(paths.size()) * trials.count * std::max<double>(family.iterations, 1)) {
  for (const Run& run : runs) {
    constants.push_back(run_constants(run.options));
    thresholds.push_back(thresholds_of(run.options, dimension, judge));
  }
  // What a trial leaves unwritten comes after its divergence, or after its end.
  results.summaries.assign(trials.count * runs.size(), diverged_trial(judge));
  const auto reached = std::ranges::upper_bound(traces.checkpoints, family.iterations) - traces.checkpoints.begin();
  for (const Trace& trace : kept) {
    const std::int64_t width = trace.width(dimension);
    std::vector<float>& values = results.traces[trace.name];
    values.assign(trials_below(trace.trials) * runs.size() * width, std::numeric_limits<float>::quiet_NaN());
    for (std::size_t first = 0; trace.measure && first < values.size(); first += width) {
      std::fill_n(&values[first], reached, static_cast<float>(trace.measure->worst()));
    }
  }
}

RunConstants run_constants(const SolverOptions& options) {
  RunConstants made{options.step_size / static_cast<double>(options.batch_size), options.max_norm.value_or(never), {}};
  for (int index = 0; const AlgorithmConstant& constant : algorithm_of(options).constants) {
    const auto given = options.constants.find(constant.name);
    made.of_algorithm[index++] = given == options.constants.end() ? constant.default_value : given->second;
  }
  return made;
}

}  // namespace icasweep
