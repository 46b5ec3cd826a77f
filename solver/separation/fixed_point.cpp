#include "solver/kernels/scalar.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {

bool fixed_point_rounds(Fit& fit, const Window& window, FixedPointRule rule) {
  for (int round = 0; round < rule.most_rounds && 2 * fit.effort.iterations() < fit.options.solver.iterations;
       ++round) {
    fit.announce("searching");
    const Means means = fit.kernels->means(fit.rule.score, fit.unmixer, window, false);
    fit.record(means, window);
    // The window is not quite white. With its own covariance, Gaussian outputs still cancel.
    const Eigen::MatrixXd turn = rule.decorrelate(means.correlation - means.slope.asDiagonal() * means.covariance);
    if (!turn.allFinite()) return false;
    ++fit.effort.newton_steps;
    fit.unmixer.matrix = dense::product(turn, fit.unmixer.matrix);
    if (turn.diagonal().cwiseAbs().minCoeff() < 1 - rule.tolerance) continue;
    fit.unmixer.signs() = means.better_signs;
    return true;
  }
  return false;
}

SearchEnd iterate_to_fixed_point(Fit& fit) {
  const std::int64_t d = fit.dimension;
  if (const Eigen::MatrixXd start = decorrelated(fit.unmixer.matrix); start.allFinite()) fit.unmixer.matrix = start;
  const FixedPointRule roughly{25, 0.02, decorrelated};  // Newton steps do the rest
  // On fewer samples, the outputs would go on fitting their noise.
  std::int64_t size = d * std::max<std::int64_t>(128, 2 * d);
  bool near = fixed_point_rounds(fit, fit.window(size), roughly);
  if (!near && fit.window(size).size < fit.all().size) near = fixed_point_rounds(fit, fit.window(size *= 4), roughly);
  for (int i = 0; !fit.rule.whiteness && i < d; ++i) {
    fit.unmixer.matrix.row(i) *= scalar::natural_scale(fit.rule.score, fit.unmixer.signs()[i] < 0);
  }
  return {fit.window(size).size, near};
}

}  // namespace icasweep::separation
