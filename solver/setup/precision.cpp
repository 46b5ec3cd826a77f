#include "solver/setup/precision.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "solver/job.hpp"
#include "solver/setup/dense.hpp"
#include "solver/setup/memo.hpp"

namespace icasweep {
namespace {

// A direction of V loses as many of float32's seven digits as it is weaker than the rest.
constexpr double largest_condition = 1e3;
// Fifth powers of V, and the squares that judge it on its way to divergence, must stay within float32's range.
constexpr double largest_scale = 1e3;
// Smaller errors of V than this would near its rounding.
constexpr double least_threshold = 1e-6;
// A sum of many more terms starts to drop the small ones.
constexpr std::int64_t longest_batch = 4096;
constexpr double least_step = 1e-20;

// Bounds on the factor by which a matrix stretches a vector: in its weakest direction, and in a typical one.
struct Stretch {
  double least = 1;
  double typical = 1;

  Stretch operator*(const Stretch& other) const { return {least * other.least, typical * other.typical}; }
  bool has_ordinary_scale() const { return 1 / largest_scale <= typical && typical <= largest_scale; }
};

Stretch stretch_of(const Eigen::MatrixXd& matrix) {
  const auto measure = [&] {
    return Stretch{1 / dense::norm(dense::inverse(matrix)), dense::norm(matrix) / std::sqrt(matrix.rows())};
  };
  // Every run asks, and most runs have the same matrices.
  static Memo<std::size_t, Stretch> measured(1 << 16);
  return measured.get(boost::hash_range(matrix.data(), matrix.data() + matrix.size()), measure);
}

// Of A diag(σ).
Stretch mixing_stretch(const Problem& problem) {
  if (problem.convolutive() != nullptr) return {};
  const auto [least, most] = std::ranges::minmax(problem.source_variance);
  const auto* random = std::get_if<RandomMixing>(&problem.mixing);
  return Stretch{std::sqrt(least), std::sqrt(most)} * (random != nullptr
                                                           ? Stretch{1 / random->condition, 1}
                                                           : stretch_of(std::get<Eigen::MatrixXd>(problem.mixing)));
}

// An algorithm's own state is kept in float32, where a mean over too many samples would stop moving.
bool algorithm_suits_float32(const SolverOptions& options, const AlgorithmFacts& facts) {
  constexpr double least_rate = 1e-5, most_samples_in_a_mean = 1e7;
  if (!facts.is_online() || (options.score == Score::typed && !options.formula->suits_float32())) return false;
  if (options.plug_in && options.step_size < least_rate) return false;
  if (!facts.has_step_size && static_cast<double>(options.iterations * options.batch_size) > most_samples_in_a_mean)
    return false;
  const RunConstants constants = run_constants(options);
  return std::ranges::none_of(constants.of_algorithm, [](double constant) {
    const auto is_within = [](double value, double reach) { return value != 0 && std::abs(value) < reach; };
    return is_within(1 - constant, 10 * least_rate) || is_within(constant, 1e-15) || std::abs(constant) > 1e15;
  });
}

bool float32_is_safe(const Run& run, const Family& family) {
  const auto& [problem, options] = run;
  const AlgorithmFacts& facts = family.facts();
  if (!algorithm_suits_float32(options, facts)) return false;
  if (options.step_size < least_step || options.threshold.value_or(1) < least_threshold) return false;
  if (options.batch_size > longest_batch && !family.uses_moments()) return false;
  const Stretch mixing = mixing_stretch(problem);
  const auto* initial = std::get_if<Eigen::MatrixXd>(&options.initial);
  const Stretch start = initial != nullptr ? stretch_of(*initial) * mixing : mixing;
  if (!mixing.has_ordinary_scale() || !start.has_ordinary_scale()) return false;
  if (options.max_norm && *options.max_norm * mixing.typical < 1 / largest_scale) return false;
  if (options.kick && options.kick->size * std::max(1.0, mixing.typical) > largest_scale * largest_scale) return false;
  // The updates see the noise through M⁻¹.
  if (problem.is_noisy() && noise_levels(problem).of_outliers * mixing.typical / mixing.least > largest_scale)
    return false;
  // Covariances have the square of it.
  const double condition = start.typical / start.least;
  return (facts.equivariant && !facts.weights_by_score ? condition : condition * condition) <= largest_condition;
}

}  // namespace

Precision precision_for(const Run& run, const Family& family) {
  return run.options.precision == Precision::mixed && float32_is_safe(run, family) ? Precision::mixed : Precision::full;
}

}  // namespace icasweep
