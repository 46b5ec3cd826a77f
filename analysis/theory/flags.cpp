#include "analysis/theory/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "experiments/text/wording.hpp"
#include "icasweep/algorithms.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep {
namespace {

constexpr std::array<std::string_view, 6> flag_reasons{
    "",
    "separation is not stable for this score and these sources",
    "the step is too large for even the mean update to be stable",
    "the threshold is near or below ICI's noise floor, so noise alone unsettles trials",
    "most trials diverge, or end with two outputs on one source",
    "most trials had not separated before the jump",
};

constexpr std::array<std::string_view, 4> flag_remedies{
    "",
    "No kick can help there: use cubic for sub-Gaussian sources, tanh for super-Gaussian ones or extended for both, "
    "with one Gaussian source at most.",
    "Use a smaller step_size.",
    "Use a smaller or decaying step, a larger batch_size or a higher threshold.",
};

RunFlag flag_of(const theory::Separation& separation, const Run& run, double step) {
  const SolverOptions& options = run.options;
  if (!separation.stable()) return {Flag::unstable, HUGE_VAL};
  if (step >= separation.step_limit()) return {Flag::step_too_large, HUGE_VAL};
  // Under drift, settling is not the question.
  if (run.problem.drift != 0)
    return {Flag::none, theory::Tracking(separation, run.problem.drift).trusted_error(step, options.batch_size)};
  const auto d = static_cast<int>(separation.outputs.size());
  const theory::StationaryNoise noise(separation, step, options.batch_size);
  const double updates = static_cast<double>(options.iterations) / 2;
  double escapes = noise.escape_probability(options.threshold.value_or(default_threshold(d)), updates);
  if (!options.threshold && default_threshold(d) > default_row_threshold) {
    escapes = std::max(escapes, noise.share(1.0 / d).escape_probability(default_row_threshold, d * updates));
  }
  // Noise that unsettles this share of the trials in the second half of a run has begun to set settled_at.
  constexpr double tolerated_share = 0.05;
  return {escapes > tolerated_share ? Flag::noise_floor : Flag::none, noise.floor()};
}

}  // namespace

std::string_view flag_reason(Flag flag) { return flag_reasons.at(static_cast<std::size_t>(flag)); }

std::string_view beyond_theory(const Run& run) {
  const auto& [problem, options] = run;
  // The order of the moment that E f(y)² needs, with a margin. A formula may grow at any rate.
  const double order = options.formula ? 100 : options.score == Score::cubic ? 6.01 : 2;
  const auto is_too_heavy = [&](const Law& law) { return law.quantiles && law.quantiles->moment_limit() <= order; };
  if (problem.samples) return no_theory_on_data;
  if (problem.convolutive() != nullptr) return "the theory describes instantaneous mixtures, and not convolutive ones";
  if (!algorithm_of(options).like_infomax) return "the theory describes infomax and momentum, and no other algorithm";
  if (problem.is_noisy()) return "the theory assumes that there is no noise and that there are no outliers";
  if (options.formula && !options.formula->is_odd_and_continuous())
    return "the theory needs a score that is odd and has no jumps";
  return std::ranges::any_of(problem.source_law, is_too_heavy)
             ? "the theory needs sources on which the score has a finite variance"
             : "";
}

double last_step(const SolverOptions& options) {
  return options.step_size * options.step_decay(std::max<std::int64_t>(1, options.iterations));
}

RunFlag RunFlagger::operator()(const Run& run) {
  if (!theory_describes(run)) return {};
  const SolverOptions& options = run.options;
  const double step = last_step(options);
  const std::tuple asked(step, options.batch_size, options.iterations, options.threshold, run.problem.drift);
  theory::Model model = theory::model_of(run);
  if (model == model_ && asked == last_asked_) return last_flag_;
  if (model != model_) separation_ = find_separation_(model_ = std::move(model));
  last_asked_ = asked;
  return last_flag_ = flag_of(separation_, run, step);
}

void FlagCounts::add(Flag flag, std::int64_t cell) {
  const auto index = static_cast<std::size_t>(flag);
  if (std::exchange(next_cell[index], cell + 1) != cell + 1) ++cells[index];
}

std::vector<std::string> FlagCounts::notes() const {
  std::vector<std::string> sentences;
  for (std::size_t flag = 1; flag < cells.size(); ++flag) {
    if (cells[flag] == 0) continue;
    sentences.push_back(fmt::format("Theory says that in {} {}. {}", counted(cells[flag], "cell"), flag_reasons[flag],
                                    flag_remedies[flag]));
  }
  return sentences;
}

}  // namespace icasweep
