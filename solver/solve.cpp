#include "icasweep/solve.hpp"

#include <algorithm>

#include "icasweep/error.hpp"
#include "icasweep/tile.hpp"
#include "solver/job.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/plug_ins/plug_in.hpp"
#include "solver/separation/wide_kernels.hpp"
#include "solver/setup/dense.hpp"
#include "solver/setup/precision.hpp"

namespace icasweep {

const std::vector<AlgorithmFacts>& algorithms() {
  static constexpr AlgorithmConstant growth{
      "refit_growth", "A batch method is fitted again once its samples have grown by this factor.", 1.25, 1.01, 1e6};
  static constexpr std::array fastica{
      growth, AlgorithmConstant{"fastica_tolerance",
                                "A fit by fastica ends when no output turns by an angle with 1 - cos above this.", 1e-4,
                                1e-15, 1}};
  static constexpr std::array picard{
      growth, AlgorithmConstant{"picard_tolerance", "A fit by picard ends when no entry of its gradient is above this.",
                                1e-7, 1e-15, 1}};
  static const std::vector<AlgorithmFacts> facts = []<class... Each>(AlgorithmList<Each...>) {
    const auto batch = [](std::string_view name, std::span<const AlgorithmConstant> constants, BatchMethod method) {
      AlgorithmFacts made = declared_facts<Algorithm>();
      made.name = name;
      made.constants = constants;
      made.equivariant = true;
      made.has_step_size = false;
      made.has_rule = method == BatchMethod::picard;
      made.whitens = true;
      made.batch_method = method;
      return made;
    };
    return std::vector{declared_facts<Each>()..., batch("fastica", fastica, BatchMethod::fastica),
                       batch("picard", picard, BatchMethod::picard)};
  }(scalar::Algorithms());
  return facts;
}

const AlgorithmFacts& algorithm_of(const SolverOptions& options) {
  return options.plug_in ? options.plug_in->facts() : algorithms()[algorithm_number(options.algorithm)];
}

bool keeps_outputs_white(const SolverOptions& options) {
  const AlgorithmFacts& facts = algorithm_of(options);
  return facts.has_rule ? options.whiteness : facts.whitens;
}

const AlgorithmFacts& Family::facts() const { return plug_in ? plug_in->facts() : algorithms()[algorithm]; }

int algorithm_number(std::string_view name) {
  const auto found = std::ranges::find(algorithms(), name, &AlgorithmFacts::name);
  if (found == algorithms().end()) throw InputError("there is no algorithm called " + std::string(name));
  return static_cast<int>(found - algorithms().begin());
}

// The lengths are where moments start to pay.
bool Family::uses_moments() const {
  const int d = dimension();
  return facts().has_short_cuts && !convolutive && score == Score::cubic && d <= 4 &&
         batch_size >= (d == 2   ? 3
                        : d == 3 ? 8
                                 : 20);
}

Family family_of(const Run& run) {
  const auto& [problem, options] = run;
  Family family{problem.laws(),
                options.batch_size,
                options.iterations,
                options.score,
                keeps_outputs_white(options),
                problem.samples,
                algorithm_number(options.algorithm)};
  family.sample_order = problem.sample_order;
  family.disturbance = disturbance_key(problem);
  if (problem.convolutive() != nullptr) family.convolutive = *problem.convolutive();
  family.formula = options.score == Score::typed ? options.formula : nullptr;
  family.plug_in = options.plug_in;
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

Observations observations(const Run& run, TrialId id, std::int64_t count, std::span<const std::int64_t> mixing_at) {
  if (run.problem.convolutive() != nullptr)
    throw InputError("a convolutive mixture has complex samples in each bin, and no such observations");
  const int d = run.problem.dimension();
  const std::int64_t budget = run.options.iterations * run.options.batch_size;
  require_within("samples", count, 0, std::min(budget, limits::observed_values / d));
  for (std::int64_t earlier = 0; const std::int64_t sample : mixing_at) {
    require_within("mixing_at", sample, earlier, std::max<std::int64_t>(budget - 1, 0));
    earlier = sample;
  }
  const TraceOptions no_traces;
  const KeepGoing to_the_end;
  Job job({&run, 1}, id.seed, {id.trial, 1}, no_traces, to_the_end);
  Observations drawn = cpu::observe_job(job, count, mixing_at);
  const Eigen::MatrixXd& mixture = job.starts.of(0, id.trial).mixing();
  separation::make_wide_kernels(d, 1)->transform(drawn.samples, mixture, Eigen::VectorXd::Zero(d));
  for (Eigen::MatrixXd& mixing : drawn.mixing) {
    if (mixing.isIdentity(0)) {
      mixing = mixing_matrix(run.problem, id);
      continue;
    }
    mixing = dense::product(mixture, mixing);
    for (int source = 0; source < d; ++source) mixing.col(source) /= std::sqrt(run.problem.variance_of(source));
  }
  return drawn;
}

}  // namespace icasweep
