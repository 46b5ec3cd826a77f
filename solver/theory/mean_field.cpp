#include "solver/theory/mean_field.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <vector>

#include "solver/theory/score_form.hpp"

namespace icasweep::theory {
namespace {

// The spectrum of tanh has fallen to 6e-10 here.
constexpr double top_frequency = 14;

struct Frequencies {
  Eigen::ArrayXd omega;
  Eigen::ArrayXd weight;
};

// The trapezoid rule in u, with ω = log(1 + e^u) / 2: geometric near 0 for heavy tails, and even further out for
// the oscillations of bounded laws.
const Frequencies& frequencies() {
  static const Frequencies rule = [] {
    constexpr double first = -20;
    constexpr double last = 2 * top_frequency;
    constexpr int intervals = 128;
    const Eigen::ArrayXd growth = Eigen::ArrayXd::LinSpaced(intervals + 1, first, last).exp();
    return Frequencies{growth.log1p() / 2, (last - first) / intervals / 2 * growth / (1 + growth)};
  }();
  return rule;
}

}  // namespace

MeanField::MeanField(Model model) : model_(std::move(model)) {
  kurtosis_.resize(model_.dimension());
  std::ranges::transform(model_.laws, kurtosis_.begin(), &Law::kurtosis);
  if (model_.score == Score::cubic) return;
  for (const double kurtosis : kurtosis_) laws_.try_emplace(kurtosis, kurtosis);
}

// With a gain of 1, -log q(y) = ∫ (1 - cos ωy) spectrum(ω) / ω dω over ω > 0, and E cos ωy = Π_j ψ_j(ω weights_j).
// Differentiating by the weights gives E f(y) s, and twice by y gives E f'(y).
MeanField::Moments MeanField::bounded_moments(const Eigen::RowVectorXd& weights, double& mean_slope) const {
  const int d = model_.dimension();
  // Large weights make ψ die out before the kernel does, so the nodes follow it.
  const double shrink = std::min(1.0, CharacteristicFunction::reach / (top_frequency * weights.cwiseAbs().maxCoeff()));
  const Eigen::ArrayXd omega = shrink * frequencies().omega;
  const Eigen::ArrayXd kernel =
      shrink * frequencies().weight * omega.unaryExpr(scalar::facts_of(model_.score).spectrum);

  Eigen::ArrayXXd value(omega.size(), d);
  Eigen::ArrayXXd derivative(omega.size(), d);  // of the product, by the argument of its factor j
  Eigen::ArrayXd product = Eigen::ArrayXd::Ones(omega.size());
  for (int j = 0; j < d; ++j) {
    const CharacteristicFunction& psi = laws_.at(kurtosis_[j]);
    for (Eigen::Index node = 0; node < omega.size(); ++node) {
      const auto point = psi(omega[node] * weights[j]);
      value(node, j) = point.value;
      derivative(node, j) = point.slope * product[node];
    }
    product *= value.col(j);
  }
  Moments result{Eigen::RowVectorXd(d)};
  Eigen::ArrayXd later_factors = kernel;
  for (int j = d - 1; j >= 0; --j) {
    result.correlation[j] = -(derivative.col(j) * later_factors).sum();
    later_factors *= value.col(j);
  }
  mean_slope = (kernel * omega * product).sum();
  // Near ω = 0, 1 - product is all rounding, and its leading term stands in.
  const Eigen::ArrayXd deficit =
      (omega.square() * weights.squaredNorm() < 1e-8).select(omega.square() * (weights.squaredNorm() / 2), 1 - product);
  result.energy = (kernel / omega * deficit).sum();
  return result;
}

MeanField::Moments MeanField::moments(const Eigen::RowVectorXd& weights, std::optional<double> sign) const {
  const double variance = weights.squaredNorm();
  if (model_.score == Score::cubic) {
    Moments result{3 * variance * weights + (kurtosis_.array() * weights.array().cube()).matrix()};
    result.energy = result.correlation.dot(weights) / 4;
    return result;
  }
  const double gain = scalar::facts_of(model_.score).gain;
  double mean_slope = 0;
  const Moments saturating = bounded_moments(gain * weights, mean_slope);
  // The margin keeps the starting sign for a Gaussian output, whose statistic is 0.
  if (!sign) sign = mean_slope * variance - saturating.correlation.dot(weights) < -1e-6 ? -1 : 1;
  const ScoreForm f = score_form(model_.score, *sign);
  return {f.linear * weights + f.sign * saturating.correlation,
          f.linear * variance / 2 + f.sign * saturating.energy / gain, *sign};
}

Eigen::MatrixXd MeanField::gradient(const Eigen::MatrixXd& transfer, const Eigen::MatrixXd& correlation) const {
  const Eigen::MatrixXd plain = correlation.lazyProduct(transfer.transpose());
  const auto identity = Eigen::MatrixXd::Identity(transfer.rows(), transfer.rows());
  if (!model_.whiteness) return identity - plain;
  return identity - plain + plain.transpose() - transfer.lazyProduct(transfer.transpose());
}

Eigen::MatrixXd MeanField::gradient(const Eigen::MatrixXd& transfer) const {
  Eigen::MatrixXd correlation(transfer.rows(), transfer.cols());
  for (int i = 0; i < transfer.rows(); ++i) correlation.row(i) = moments(transfer.row(i)).correlation;
  return gradient(transfer, correlation);
}

// By central differences. E_ij changes output i alone, and its sign is held.
Eigen::MatrixXd MeanField::jacobian(const Eigen::MatrixXd& transfer) const {
  constexpr double nudge = 1e-5;
  const int d = model_.dimension();
  Eigen::MatrixXd correlation(d, d);
  std::vector<double> signs(d);
  for (int i = 0; i < d; ++i) {
    const Moments output = moments(transfer.row(i));
    correlation.row(i) = output.correlation;
    signs[i] = output.sign;
  }
  const auto nudged_gradient = [&](int i, int j, double amount) {
    Eigen::MatrixXd moved = transfer;
    Eigen::MatrixXd moved_correlation = correlation;
    moved.row(i) += amount * transfer.row(j);
    moved_correlation.row(i) = moments(moved.row(i), signs[i]).correlation;
    return gradient(moved, moved_correlation);
  };
  Eigen::MatrixXd result(d * d, d * d);
  for (int j = 0; j < d; ++j) {
    for (int i = 0; i < d; ++i) {
      result.col(i + j * d) = (nudged_gradient(i, j, nudge) - nudged_gradient(i, j, -nudge)).reshaped() / (2 * nudge);
    }
  }
  return result;
}

double MeanField::contrast(const Eigen::MatrixXd& transfer) const {
  double sum = std::log(std::abs(transfer.determinant()));
  for (int i = 0; i < transfer.rows(); ++i) sum -= moments(transfer.row(i)).energy;
  return sum;
}

}  // namespace icasweep::theory
