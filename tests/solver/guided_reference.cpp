#include "tests/solver/guided_reference.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <complex>

namespace icasweep::reference {
namespace {

using Eigen::ArrayXXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

MatrixXd mean_outer(const MatrixXd& a, const MatrixXd& b) {
  return a * MatrixXd(b.transpose()) / static_cast<double>(a.cols());
}

// J and its derivatives at one W.
struct Look {
  MatrixXd unmixing, covariance, gradient, curvature;
  ExtendedSigns signs;
  double contrast;

  Look(const MatrixXd& w, const MatrixXd& x, Score score) : unmixing(w), signs(static_cast<int>(w.rows())) {
    const ArrayXXd y = w * x;
    const double gain = score == Score::logistic ? 0.5 : 1;
    ArrayXXd f = tanh_of(gain * y), slope = gain * (1 - f.square()), cost = (gain * y).cosh().log() / gain;
    if (score == Score::cubic) f = y.cube(), slope = 3 * y.square(), cost = y.square().square() / 4;
    for (Eigen::Index i = 0; score == Score::extended && i < y.rows(); ++i) {
      signs.sech2[i] = slope.row(i).mean();
      signs.square[i] = y.row(i).square().mean();
      signs.y_tanh[i] = (y.row(i) * f.row(i)).mean();
      const double sign = signs.signs[i] = signs.sech2[i] * signs.square[i] < signs.y_tanh[i] ? -1 : 1;
      const Eigen::ArrayXd grid = Eigen::ArrayXd::LinSpaced(801, -20, 20);
      const double normaliser = (-grid.square() / 2 - sign * grid.cosh().log()).exp().sum() * 0.05;
      f.row(i) = y.row(i) + sign * f.row(i);
      slope.row(i) = 1 + sign * slope.row(i);
      cost.row(i) = y.row(i).square() / 2 + sign * cost.row(i) + std::log(normaliser);
    }
    covariance = mean_outer(y, y);
    gradient = mean_outer(f, y);
    curvature = mean_outer(slope, y.square());
    contrast = std::log(std::abs(w.determinant())) - cost.rowwise().mean().sum();
  }
};

struct Newton {
  MatrixXd step;
  bool near = true;
  double gain = 0;

  explicit Newton(const Look& look) : step(look.gradient) {
    for (Eigen::Index i = 0; i < step.rows(); ++i) {
      step(i, i) = (1 - look.gradient(i, i)) / (look.curvature(i, i) + 1);
      for (Eigen::Index j = 0; j < i; ++j) {
        Eigen::Matrix2d block{{look.curvature(i, j), 1}, {1, look.curvature(j, i)}};
        const double least = block.trace() / 2 - std::sqrt(block.trace() * block.trace() / 4 - block.determinant());
        block.diagonal().array() += std::max(0.0, 0.02 - least);
        const Eigen::Vector2d slope{look.gradient(i, j), look.gradient(j, i)};
        const Eigen::Vector2d pair = -block.inverse() * slope;
        step(i, j) = pair[0];
        step(j, i) = pair[1];
        gain -= slope.dot(pair);
        near = near && least > 0;
      }
    }
    near = near && step.cwiseAbs().maxCoeff() < 0.25;
    step = step.cwiseMin(0.5).cwiseMax(-0.5);
  }
};

double usual_scale(Score score, bool sub_gaussian) {
  if (score == Score::extended) return sub_gaussian ? 1.45 : 0.79;
  return score == Score::cubic ? 0.85 : score == Score::tanh ? 1.65 : 3.3;
}

MatrixXd long_jump(const Look& look, const MatrixXd& x, Score score) {
  const Eigen::Index d = x.rows();
  MatrixXd w = MatrixXd(look.covariance.llt().matrixL()).inverse() * look.unmixing;
  VectorXd kurtosis;
  for (int round = d == 2 ? 1 : 1 + static_cast<int>(std::ceil(std::log2(d))); round > 0; --round) {
    const ArrayXXd y = w * x;
    const MatrixXd k31 = mean_outer(y.cube(), y), k22 = mean_outer(y.square(), y.square()).array() - 1;
    kurtosis = k31.diagonal().array() - 3;
    MatrixXd turn = MatrixXd::Zero(d, d);
    for (Eigen::Index i = 0; i < d; ++i) {
      for (Eigen::Index j = 0; j < i; ++j) {
        const double sum = kurtosis[i] + kurtosis[j];
        const std::complex fourfold(sum - 6 * k22(i, j), 4 * (k31(i, j) - k31(j, i)));
        const std::complex twofold(kurtosis[i] - kurtosis[j], 2 * (k31(i, j) + k31(j, i)));
        turn(i, j) = std::tan(std::arg((sum + 2 * k22(i, j)) * fourfold + twofold * twofold) / 8);
        turn(j, i) = -turn(i, j);
      }
    }
    w = kicked(w, KickKind::rotation, turn);
  }
  for (Eigen::Index i = 0; i < d; ++i) w.row(i) *= usual_scale(score, kurtosis[i] < 0);
  return w;
}

}  // namespace

void GuidedKick::kick(MatrixXd& unmixing, ExtendedSigns& signs, std::int64_t seen) {
  const Score score = run_.options.score;
  const auto d = static_cast<int>(unmixing.rows());
  const std::int64_t most = std::min(4096 * d, 32768);
  if (seen < 8 * d || seen < 2 * last_seen_ || full_looks_ == 3) return;
  last_seen_ = seen;
  Mixture from_the_start(run_, id_, mixing_);
  MatrixXd x(d, seen);
  for (std::int64_t first = 0; first < std::min(seen, most); first += run_.options.batch_size)
    x.middleCols(first, run_.options.batch_size) = from_the_start.next_batch();
  x.conservativeResize(d, std::min(seen, most));

  MatrixXd start = unmixing;
  for (int i = 0; run_.options.whiteness && i < d; ++i) start.row(i) *= usual_scale(score, signs.signs[i] < 0);
  Look look(start, x, score);
  Newton newton(look);
  if (seen >= most) full_looks_ = newton.near ? 3 : full_looks_ + 1;
  if (seen > 2 * most && newton.near && newton.gain < 2.0 * d * d / static_cast<double>(x.cols())) return;

  double best = look.contrast;
  const auto keep_if_better = [&](const Look& other) {
    if (!(other.contrast > best)) return;
    best = other.contrast;
    unmixing = other.unmixing;
    if (run_.options.whiteness) unmixing.array().colwise() /= other.covariance.diagonal().array().sqrt();
    signs = other.signs;
  };
  if (!newton.near) {
    look = Look(long_jump(look, x, score), x, score);
    keep_if_better(look);
    newton = Newton(look);
  }
  keep_if_better(Look(look.unmixing + newton.step * look.unmixing, x, score));
}

}  // namespace icasweep::reference
