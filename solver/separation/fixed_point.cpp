#include "solver/kernels/scalar.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {
namespace {

constexpr int rounds_per_window = 25;
// Of the angle by which each output turns in the last round. Newton steps do the rest.
constexpr double least_cosine = 0.98;

// Whether it has settled.
bool iterate_on(Fit& fit, const Window& window) {
  for (int round = 0; round < rounds_per_window && 2 * fit.effort.iterations() < fit.options.solver.iterations;
       ++round) {
    fit.announce("searching");
    const Means means = fit.kernels->means(fit.rule.score, fit.unmixer, window, false);
    fit.record(means, window);
    // The window is not quite white. With its own covariance, Gaussian outputs still cancel.
    const Eigen::MatrixXd turn = decorrelated(means.correlation - means.slope.asDiagonal() * means.covariance);
    if (!turn.allFinite()) return false;
    ++fit.effort.newton_steps;
    fit.unmixer.matrix = dense::product(turn, fit.unmixer.matrix);
    if (turn.diagonal().cwiseAbs().minCoeff() < least_cosine) continue;
    fit.unmixer.signs() = means.better_signs;
    return true;
  }
  return false;
}

}  // namespace

SearchEnd iterate_to_fixed_point(Fit& fit) {
  const std::int64_t d = fit.dimension;
  if (const Eigen::MatrixXd start = decorrelated(fit.unmixer.matrix); start.allFinite()) fit.unmixer.matrix = start;
  // On fewer samples, the outputs would go on fitting their noise.
  std::int64_t size = d * std::max<std::int64_t>(128, 2 * d);
  bool near = iterate_on(fit, fit.window(size));
  if (!near && fit.window(size).size < fit.all().size) near = iterate_on(fit, fit.window(size *= 4));
  for (int i = 0; !fit.rule.whiteness && i < d; ++i) {
    fit.unmixer.matrix.row(i) *= scalar::natural_scale(fit.rule.score, fit.unmixer.signs()[i] < 0);
  }
  return {fit.window(size).size, near};
}

}  // namespace icasweep::separation
