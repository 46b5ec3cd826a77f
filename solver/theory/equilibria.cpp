#include "solver/theory/equilibria.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <random>

#include "icasweep/measures.hpp"
#include "solver/theory/mean_field.hpp"
#include "solver/theory/separation.hpp"

namespace icasweep::theory {
namespace {

Eigen::MatrixXd plane_rotation(int dimension, int i, int j, double angle) {
  Eigen::MatrixXd rotation = Eigen::MatrixXd::Identity(dimension, dimension);
  rotation(i, i) = rotation(j, j) = std::cos(angle);
  rotation(i, j) = std::sin(angle);
  rotation(j, i) = -std::sin(angle);
  return rotation;
}

Equilibrium separating_equilibrium(const Model& model) {
  const Separation separation = SeparationFinder()(model);
  Eigen::MatrixXd transfer = Eigen::MatrixXd::Zero(model.dimension(), model.dimension());
  for (int i = 0; i < model.dimension(); ++i) transfer(i, i) = separation.outputs[i].scale;
  return {transfer, separation.eigenvalues(), separation.contrast(), true, separation.stable()};
}

// A symmetric matrix with the Jacobian's eigenvalues: the general QR iteration can fail on so many equal ones.
// The plain rule's Jacobian is the Hessian of J. Under whiteness it is block triangular: the symmetric part of E
// decays at the rate 2, and the skew part feels the Hessian of J among rotations.
Eigen::MatrixXd symmetric_form(Eigen::MatrixXd jacobian, const Model& model) {
  if (model.whiteness) {
    const int d = model.dimension();
    const auto identity = Eigen::MatrixXd::Identity(d * d, d * d);
    Eigen::MatrixXd to_skew = identity / 2;
    for (int entry = 0; entry < d * d; ++entry) to_skew(entry, entry / d + entry % d * d) -= 0.5;
    jacobian = to_skew * jacobian * to_skew - 2 * (identity - to_skew);
  }
  return (jacobian + jacobian.transpose()) / 2;
}

Equilibrium mixing_equilibrium(const Model& model, const MeanField& field, const Eigen::MatrixXd& transfer) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(symmetric_form(field.jacobian(transfer), model),
                                                                Eigen::EigenvaluesOnly);
  const std::vector<double> eigenvalues(spectrum.eigenvalues().begin(), spectrum.eigenvalues().end());
  // The margin is above the error of the quadrature, so that a flat direction never counts as attracting.
  return {transfer, eigenvalues, field.contrast(transfer), false, eigenvalues.back() < -1e-5};
}

// Both outputs hold both sources in the same proportions (Cheung and Xu; He and Xin under whiteness).
Eigen::MatrixXd cubic_pair_mixture(const Model& model) {
  Eigen::MatrixXd transfer = plane_rotation(2, 0, 1, std::numbers::pi / 4);
  if (model.whiteness) return transfer;
  const double r = 3 / std::sqrt((model.laws[0].kurtosis + 3) * (model.laws[1].kurtosis + 3));
  for (int j = 0; j < 2; ++j) transfer.col(j) *= std::pow((model.laws[j].kurtosis + 3) * (1 + r) / 2, -0.25);
  return transfer;
}

// Newton's method in relative steps, which heads for a saddle as readily as for a maximum. A little damping carries it
// over flat directions.
std::optional<Eigen::MatrixXd> newton_equilibrium(const MeanField& field, Eigen::MatrixXd transfer) {
  constexpr double longest_step = 0.3;
  const Eigen::Index d = transfer.rows();
  for (int iteration = 0; iteration < 40 && transfer.allFinite(); ++iteration) {
    const Eigen::VectorXd residual = field.gradient(transfer).reshaped();
    if (residual.norm() < 1e-11) return transfer;
    const Eigen::MatrixXd jacobian = field.jacobian(transfer);
    Eigen::MatrixXd normal = jacobian.transpose().lazyProduct(jacobian);
    normal.diagonal().array() += 1e-12 + residual.squaredNorm() / 10;
    Eigen::VectorXd step = normal.partialPivLu().solve(jacobian.transpose().lazyProduct(residual).eval());
    step *= std::min(1.0, longest_step / step.norm());
    transfer -= step.reshaped(d, d).lazyProduct(transfer).eval();
  }
  return std::nullopt;
}

// Each pair of sources mixed evenly, then random turns in more and more planes.
std::vector<Eigen::MatrixXd> search_starts(const Model& model, const Eigen::MatrixXd& separating) {
  const int d = model.dimension();
  std::vector<Eigen::MatrixXd> starts;
  for (int j = 1; j < d; ++j) {
    for (int i = 0; i < j; ++i)
      starts.emplace_back(plane_rotation(d, i, j, std::numbers::pi / 4).lazyProduct(separating));
  }
  std::mt19937 random;  // the standard fixes its output, though not that of the distributions
  const auto uniform = [&] { return std::ldexp(static_cast<double>(random()), -32); };
  for (int start = 0; start < (d == 2 ? 24 : 160); ++start) {
    Eigen::MatrixXd transfer = separating;
    for (int turn = 0; turn <= start % (d * d); ++turn) {
      const int i = static_cast<int>(uniform() * d);
      const int j = (i + 1 + static_cast<int>(uniform() * (d - 1))) % d;
      transfer = plane_rotation(d, i, j, std::numbers::pi * uniform()).lazyProduct(transfer).eval();
    }
    // The plain rule also has equilibria whose outputs are correlated.
    if (!model.whiteness && start % 3 == 2) transfer.row(0) += (uniform() - 0.5) * transfer.row(1);
    starts.push_back(transfer);
  }
  return starts;
}

// By what the symmetries keep. Along a curve of equilibria, as two Gaussian sources give, only J is kept.
bool same_kind(const Equilibrium& one, const Equilibrium& other) {
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 1e-4; };
  const auto has_flat_direction = [&](const Equilibrium& equilibrium) {
    return std::ranges::any_of(equilibrium.eigenvalues, [&](double value) { return is_near(value, 0); });
  };
  return std::abs(one.contrast - other.contrast) < 1e-5 &&
         (std::ranges::equal(one.eigenvalues, other.eigenvalues, is_near) ||
          (has_flat_direction(one) && has_flat_direction(other)));
}

}  // namespace

Equilibria find_equilibria(const Model& model) {
  if (!SeparationFinder()(model).exists()) return {};
  Equilibria found{{separating_equilibrium(model)}};
  if (model.dimension() > max_search_dimension || !model.has_mean_field()) return found;
  const MeanField field(model);
  if (model.dimension() == 2 && model.score == Score::cubic) {
    found.kinds.push_back(mixing_equilibrium(model, field, cubic_pair_mixture(model)));
    // On the border of stability, a whole curve of equilibria joins these.
    found.complete = std::abs(found.kinds[0].eigenvalues.back()) > marginal_rate;
    return found;
  }
  for (const Eigen::MatrixXd& start : search_starts(model, found.kinds[0].transfer)) {
    const std::optional<Eigen::MatrixXd> transfer = newton_equilibrium(field, start);
    if (!transfer || ici(*transfer) < 1e-8) continue;
    const Equilibrium candidate = mixing_equilibrium(model, field, *transfer);
    const auto is_like = [&](const Equilibrium& known) { return same_kind(known, candidate); };
    if (std::none_of(found.kinds.begin() + 1, found.kinds.end(), is_like)) found.kinds.push_back(candidate);
  }
  std::sort(found.kinds.begin() + 1, found.kinds.end(),
            [](const Equilibrium& a, const Equilibrium& b) { return a.contrast > b.contrast; });
  return found;
}

std::vector<double> contrast_by_angle(const Model& model, const std::vector<double>& angles) {
  const MeanField field(model);
  std::vector<double> contrasts(angles.size());
  std::ranges::transform(angles, contrasts.begin(),
                         [&](double angle) { return field.contrast(plane_rotation(model.dimension(), 0, 1, angle)); });
  return contrasts;
}

}  // namespace icasweep::theory
