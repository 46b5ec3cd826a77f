#include <fmt/format.h>

#include <algorithm>

#include "icasweep/algorithms.hpp"
#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"
#include "solver/job.hpp"

namespace icasweep {
namespace {

constexpr double largest_double = std::numeric_limits<double>::max();

void require_square(std::string_view name, const Eigen::MatrixXd& matrix, int d) {
  if (matrix.rows() != d || matrix.cols() != d) {
    throw InputError(fmt::format("{} is {} × {}; use a {} × {} matrix", name, matrix.rows(), matrix.cols(), d, d));
  }
  if (!matrix.allFinite()) throw InputError(fmt::format("{} has an entry that is not finite", name));
}

void require_allowed(const ProblemParameter& parameter, const Problem& problem) {
  const std::span<const double> values = parameter.in(problem);
  if (values.size() != 1 && std::ssize(values) != problem.dimension()) {
    throw InputError(fmt::format("{} has {} entries; give one, or one for each of {} sources", parameter.name,
                                 values.size(), problem.dimension()));
  }
  static const Problem defaults;
  for (const double value : values) {
    if (value != parameter.in(defaults).front()) require_within(parameter.name, value, parameter.low, parameter.high);
  }
}

void require_known_constants(const SolverOptions& options) {
  const auto& known = algorithm_of(options).constants;
  for (const auto& [name, value] : options.constants) {
    const auto constant = std::ranges::find(known, name, &AlgorithmConstant::name);
    if (constant == known.end())
      throw InputError(fmt::format("{} has no constant {}", algorithm_of(options).name, name));
    require_within(name, value, constant->low, constant->high);
  }
}

void require_usable_samples(const Problem& problem) {
  const SampleSet& samples = *problem.samples;
  const int d = problem.dimension();
  if (samples.dimension != d || std::ssize(samples.values) != samples.count * d) {
    throw InputError(fmt::format("the samples have {} channels and {} values; give {} samples of {} channels",
                                 samples.dimension, samples.values.size(), samples.count, d));
  }
  if (samples.held_out < 0 || samples.held_out >= samples.count || samples.held_out % SampleSet::held_out_groups != 0) {
    throw InputError(fmt::format("{} of {} samples are held out; use a multiple of {}, and leave some to learn from",
                                 samples.held_out, samples.count, SampleSet::held_out_groups));
  }
  const auto* mixing = std::get_if<Eigen::MatrixXd>(&problem.mixing);
  const bool unmixed = mixing != nullptr && mixing->isIdentity(0) &&
                       std::ranges::all_of(problem.source_variance, [](double variance) { return variance == 1; });
  if (problem.judge() == Judge::held_out && !unmixed) {
    throw InputError("held-out samples are observations; use the identity for mixing, and 1 for source_variance");
  }
  if (problem.judge() == Judge::held_out && (problem.is_noisy() || problem.moves()))
    throw InputError("held-out samples are observations, to which no noise, drift or jump can be added");
}

// What a run has that is not defined for a convolutive mixture; empty if nothing.
std::string beyond_vector_analysis(const Problem& problem, const SolverOptions& options) {
  static const Problem usual;
  for (const ProblemParameter& parameter : problem_parameters) {
    if (!std::ranges::equal(parameter.in(problem), parameter.in(usual))) return std::string(parameter.name);
  }
  const auto* start = std::get_if<Start>(&options.initial);
  const std::initializer_list<std::pair<bool, const char*>> others{
      {problem.samples != nullptr, "recorded sources"},
      {!problem.source_law.empty(), "source_law"},
      {&algorithm_of(options) != algorithms().data(), "algorithm but infomax"},
      {options.score != SolverOptions().score, "nonlinearity"},
      {options.whiteness, "whiteness"},
      {options.max_norm.has_value(), "max_norm"},
      {options.kick && options.kick->kind == KickKind::guided, "guided kick"},
      {std::holds_alternative<TurnedStart>(options.initial) || (start != nullptr && *start == Start::whitening),
       "initial but identity, random or a matrix"}};
  const auto* found = std::ranges::find(others, true, &std::pair<bool, const char*>::first);
  return found != others.end() ? found->second : "";
}

}  // namespace

void require_within(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  throw InputError(high == largest_double
                       ? fmt::format("{} is {}; use a finite number of at least {}", name, value, low)
                       : fmt::format("{} is {}; use a number from {} to {}", name, value, low, high));
}

std::string why_senseless(const Problem& problem, const SolverOptions& options) {
  const AlgorithmFacts& facts = algorithm_of(options);
  const int d = problem.dimension();
  if (const std::string odd = problem.convolutive() != nullptr ? beyond_vector_analysis(problem, options) : "";
      !odd.empty())
    return fmt::format("a convolutive mixture has sources and a score of its own, and takes no {}; leave that out",
                       odd);
  if (options.score == Score::typed) {
    if (!options.formula) return "the score is typed, but has no formula";
    const char* needing = !facts.is_online()                                       ? "a batch method"
                          : options.kick && options.kick->kind == KickKind::guided ? "the guided kick"
                          : problem.judge() == Judge::held_out                     ? "a sweep on observations"
                                                                                   : nullptr;
    if (needing != nullptr)
      return fmt::format(
          "{} needs the contrast of its score, which a formula does not give; use a built-in nonlinearity", needing);
  }
  const bool weights_fall = options.score == Score::typed
                                ? options.formula->has_falling_weights()
                                : options.score == Score::tanh || options.score == Score::logistic;
  if (facts.weights_by_score && !weights_fall) {
    return fmt::format(
        "{} needs a score for super-Gaussian sources, whose f(y) / y is positive and falls; set nonlinearity to tanh "
        "or logistic",
        facts.name);
  }
  if (facts.matrices_per_output > 0 && d > limits::dimension_cubed) {
    return fmt::format("{} keeps a matrix for each output, and so takes at most {} sources", facts.name,
                       limits::dimension_cubed);
  }
  if (problem.jump_at != never &&
      problem.updates_before_jump(options.batch_size) >= static_cast<double>(latest_settling(options.iterations))) {
    return fmt::format(
        "jump_at is {}, so the first batch after it lies in the last tenth of the run's {} samples; use an earlier "
        "jump or a larger budget",
        problem.jump_at, options.iterations * options.batch_size);
  }
  if (std::holds_alternative<TurnedStart>(options.initial)) {
    if (problem.judge() == Judge::held_out)
      return "observations have no known separating W to turn; use another initial";
    if (options.formula && !separating_scales(problem, options).allFinite())
      return "its score has no separating equilibrium to turn; use whiteness, or another initial";
  }
  if (facts.is_online()) return "";
  if (options.kick) {
    return fmt::format(R"({0} is a batch method, whose next fit would undo any kick; give it a solver of its own, )"
                       R"(as in "solvers": {{"infomax": {{}}, "{0}": {{"algorithm": "{0}"}}}})",
                       facts.name);
  }
  if (static_cast<double>(options.iterations * options.batch_size) * d > limits::refit_values) {
    return fmt::format("{} holds all its samples, and so takes at most {} of {} sources; use a smaller budget",
                       facts.name, limits::refit_values / d, d);
  }
  return "";
}

void validate(const Run& run) {
  const auto& [problem, options] = run;
  const int d = problem.dimension();
  require_within("the number of sources", d, 2, limits::dimension);
  if (const auto* random = std::get_if<RandomMixing>(&problem.mixing)) {
    require_within("condition", random->condition, 1, limits::condition);
  } else if (const ConvolutiveMixing* convolutive = problem.convolutive()) {
    require_within("the number of convolved sources", d, 2, limits::convolutive_dimension);
    require_within("taps", convolutive->taps, 1, limits::taps);
    require_within("bins", convolutive->bins, 1, limits::bins);
  } else {
    require_square("mixing", std::get<Eigen::MatrixXd>(problem.mixing), d);
  }
  for (const ProblemParameter& parameter : problem_parameters) require_allowed(parameter, problem);
  if (problem.source_law.size() > 1 && std::ssize(problem.source_law) != d)
    throw InputError(fmt::format("source_law has {} entries; give one, or {}", problem.source_law.size(), d));
  for (const Law& law : problem.source_law) {
    if (!law.quantiles) require_within("a law's kurtosis", law.kurtosis, -2, limits::kurtosis);
  }
  if (problem.samples) require_usable_samples(problem);

  require_within("step_size", options.step_size, 0, largest_double);
  require_within("iterations", options.iterations, 0, limits::iterations);
  require_within("batch_size", options.batch_size, 1, std::min(limits::batch_size, limits::batch_values / d));
  if (const auto* initial = std::get_if<Eigen::MatrixXd>(&options.initial)) require_square("initial", *initial, d);
  if (const auto* turned = std::get_if<TurnedStart>(&options.initial))
    require_within("the initial angle", turned->degrees, -360, 360);
  if (options.max_norm) require_within("max_norm", *options.max_norm, 0, largest_double);
  if (options.threshold) require_within("threshold", *options.threshold, 0, largest_double);
  require_known_constants(options);
  if (const std::string reason = why_senseless(problem, options); !reason.empty()) throw InputError(reason);
  if (options.kick) require_within("kick_size", options.kick->size, 0, largest_double);
}

}  // namespace icasweep
