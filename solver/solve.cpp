#include "icasweep/solve.hpp"

#include <algorithm>

#include "icasweep/error.hpp"
#include "icasweep/tile.hpp"
#include "solver/job.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/setup/precision.hpp"

namespace icasweep {

const std::vector<AlgorithmFacts>& algorithms() {
  static const std::vector<AlgorithmFacts> facts = []<class... Each>(AlgorithmList<Each...>) {
    return std::vector<AlgorithmFacts>{{Each::name, Each::constants, Each::state_matrices, Each::equivariant,
                                        Each::has_short_cuts, Each::like_infomax}...};
  }(scalar::Algorithms());
  return facts;
}

int algorithm_number(std::string_view name) {
  const auto found = std::ranges::find(algorithms(), name, &AlgorithmFacts::name);
  if (found == algorithms().end()) throw InputError("there is no algorithm called " + std::string(name));
  return static_cast<int>(found - algorithms().begin());
}

// The lengths are where moments start to pay.
bool Family::uses_moments() const {
  const int d = dimension();
  return algorithms()[algorithm].has_short_cuts && score == Score::cubic && d <= 4 &&
         batch_size >= (d == 2   ? 3
                        : d == 3 ? 8
                                 : 20);
}

Family family_of(const Run& run) {
  const auto& [problem, options] = run;
  Family family{{},
                options.batch_size,
                options.iterations,
                options.score,
                options.whiteness,
                problem.samples,
                algorithm_number(options.algorithm)};
  for (int source = 0; source < problem.dimension(); ++source) {
    family.source_kurtosis.push_back(problem.kurtosis_of(source));
  }
  family.precision = precision_for(run, family);
  return family;
}

std::optional<TileResults> solve_tile(std::span<const Run> runs, std::uint64_t seed, TrialRange trials,
                                      const TraceOptions& traces, const KeepGoing& keep_going) {
  Job job(runs, seed, trials, traces, keep_going);
  if (!cpu::solve_job(job)) return std::nullopt;
  return std::move(job.results);
}

Solution solve(const Problem& problem, const SolverOptions& options, TrialId id,
               const std::function<void(const Iterate&)>& observe) {
  const Run run{problem, options};
  const TraceOptions no_traces;
  const KeepGoing to_the_end;
  Eigen::MatrixXd unmixing;
  Job job({&run, 1}, id.seed, {id.trial, 1}, no_traces, to_the_end);
  job.observe = observe;
  job.last_unmixing = &unmixing;
  cpu::solve_job(job);
  return {job.results.summaries.front(), std::move(unmixing)};
}

}  // namespace icasweep
