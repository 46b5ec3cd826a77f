#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"
#include "solver/separation/chunks.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep {
namespace {

using separation::Fit;
using separation::Refinement;

// Each window is solved to about its own sampling error, so that few passes over all the samples remain.
Refinement search_and_refine(Fit& fit, separation::SearchEnd (*search)(Fit&)) {
  constexpr int steps_per_window = 100;
  const auto refine_roughly = [&](const separation::Window& window) {
    refine(fit, window, 1 / std::sqrt(window.size), steps_per_window);
  };
  const auto [window_size, near] = search(fit);
  // Among rotations alone, many sub-Gaussian sources can settle as Gaussian-looking mixtures whose wrong signs confirm
  // themselves. The plain rule, in which a sign also sets the scale, leads out of those.
  if (!near && fit.rule.whiteness && fit.rule.score == Score::extended) {
    fit.rule.whiteness = false;
    refine_roughly(fit.window(window_size));
    fit.rule.whiteness = true;
  }
  for (std::int64_t size = window_size; 2 * size <= fit.all().size; size *= 4) refine_roughly(fit.window(size));
  return refine(fit, fit.all(), fit.options.tolerance, fit.options.solver.iterations);
}

Refinement converge(Fit& fit) {
  constexpr int many_components = 16;
  const std::optional<KickOptions>& kick = fit.options.solver.kick;
  const bool guided = kick && kick->kind == KickKind::guided && kick->size > 0;
  const BatchMethod method = algorithm_of(fit.options.solver).batch_method;
  const auto no_search = [](Fit& unsearched) { return separation::SearchEnd{unsearched.all().size, false}; };
  const bool by_fixed_point = method == BatchMethod::fastica || (guided && fit.dimension >= many_components);
  Refinement refinement = search_and_refine(fit, method == BatchMethod::picard ? no_search
                                                 : by_fixed_point              ? separation::iterate_to_fixed_point
                                                                               : separation::search);
  // Where the steps stall short of rounding error, updates may shake W loose.
  if (method == BatchMethod::none && refinement.ending == Ending::stalled &&
      !(fit.effort.history.back().gradient < 1e-8)) {
    refinement = search_and_refine(fit, separation::search);
  }
  return refinement;
}

// Cardoso's test for each pair. Of a pair that fails it, the blame lies with the outputs whose κ is not positive.
std::vector<bool> suited_outputs(const Eigen::VectorXd& kappa, bool whiteness) {
  std::vector<bool> stable(kappa.size(), true);
  for (Eigen::Index i = 0; i < kappa.size(); ++i) {
    for (Eigen::Index j = 0; j < kappa.size(); ++j) {
      const bool passes = whiteness ? kappa[i] + kappa[j] > 0 : (1 + kappa[i]) * (1 + kappa[j]) > 1;
      if (j != i && !passes && kappa[i] <= 0) stable[i] = false;
    }
  }
  return stable;
}

// Of samples with zero mean and variance 1.
Eigen::VectorXd excess_kurtosis(const Eigen::MatrixXd& samples, int threads) {
  const separation::Chunks chunks(samples.cols(), static_cast<int>(samples.rows()));
  Eigen::ArrayXXd sums(samples.rows(), chunks.count());
  chunks.for_each(threads, [&](int chunk) {
    const auto fourth_powers = [](const auto& values) { return values.square().square(); };
    sums.col(chunk) = separation::by_rows(samples, chunks.first(chunk), chunks.size(chunk), std::plus(), fourth_powers);
  });
  return sums.rowwise().sum() / static_cast<double>(samples.cols()) - 3;
}

// The kurtosis of Gaussian samples has the standard error √(24/n), and the solver seeks out its extremes.
std::vector<bool> nearly_gaussian(const SeparatedSignals& result, std::int64_t samples) {
  const Eigen::Index d = result.kappa.size();
  const double doubt =
      std::min(0.5, (3 + std::sqrt(static_cast<double>(d))) * std::sqrt(24.0 / static_cast<double>(samples)));
  std::vector<bool> found(d);
  for (int k = 0; k < d; ++k) found[k] = std::abs(result.kurtosis[k]) < doubt && std::abs(result.kappa[k]) < doubt / 3;
  return found;
}

// Gives the components variance 1, their order and their signs. Returns the matrix that makes them of white samples.
Eigen::MatrixXd arrange(const Fit& fit, const separation::Means& means, SeparatedSignals& result) {
  const Whitening& whitening = result.whitening;
  const Eigen::VectorXd scale = means.covariance.diagonal().cwiseSqrt();
  const Eigen::MatrixXd unmixing = scale.cwiseInverse().asDiagonal() * fit.unmixer.matrix;
  const Eigen::MatrixXd mixing = dense::product(whitening.backward, dense::inverse(unmixing));
  const Eigen::VectorXd weights = (whitening.deviation.array() > 0).select(whitening.deviation.cwiseInverse(), 0);
  const Eigen::MatrixXd loadings = weights.asDiagonal() * mixing;
  const Eigen::VectorXd shares = loadings.colwise().squaredNorm() / static_cast<double>((weights.array() > 0).count());
  const Eigen::VectorXd kappa = means.slope.cwiseProduct(means.covariance.diagonal()) - means.correlation.diagonal();

  std::vector<int> order(fit.dimension);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return shares[a] > shares[b]; });
  Eigen::MatrixXd arranged = unmixing(order, Eigen::seqN(0, fit.dimension));
  result.mixing = mixing(Eigen::seqN(0, mixing.rows()), order);
  for (int k = 0; k < fit.dimension; ++k) {
    if (loadings.col(order[k]).maxCoeff() >= -loadings.col(order[k]).minCoeff()) continue;
    arranged.row(k) *= -1;
    result.mixing.col(k) *= -1;
  }
  result.unmixing = dense::product(arranged, whitening.forward);
  result.variance_share = shares(order);
  result.scale = scale(order);
  result.sign = fit.unmixer.signs()(order);
  result.kappa = kappa(order);
  result.score_suits = suited_outputs(result.kappa, fit.rule.whiteness);
  return arranged;
}

}  // namespace

SeparatedSignals separation::fit_once(Eigen::MatrixXd samples, const SeparationOptions& options) {
  if (options.progress) options.progress("whitening", {});
  SeparatedSignals result;
  result.whitening = whiten(samples, options, options.threads);
  if (algorithm_of(options.solver).matrices_per_output > 0 && samples.rows() > limits::dimension_cubed) {
    throw InputError(fmt::format("{} takes at most {} components", options.solver.algorithm, limits::dimension_cubed));
  }
  Fit fit(samples, options);
  const Refinement refinement = converge(fit);
  const Eigen::MatrixXd arranged = arrange(fit, refinement.means, result);
  if (!arranged.allFinite() || !result.mixing.allFinite())
    throw std::runtime_error("the solver found no invertible unmixing");
  fit.kernels->transform(samples, arranged, Eigen::VectorXd::Zero(fit.dimension));
  result.ending = refinement.ending;
  result.gradient = fit.effort.history.back().gradient;
  result.effort = std::move(fit.effort);
  result.kurtosis = excess_kurtosis(samples, options.threads);
  result.nearly_gaussian = nearly_gaussian(result, samples.cols());
  result.fitted_samples = samples.cols();
  result.sources = std::move(samples);
  return result;
}

}  // namespace icasweep
