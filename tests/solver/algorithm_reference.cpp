#include "tests/solver/algorithm_reference.hpp"

#include <Eigen/LU>

namespace icasweep::reference {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Algorithm::Algorithm(const SolverOptions& options, const MatrixXd& start)
    : options_(options),
      identity_(MatrixXd::Identity(start.rows(), start.rows())),
      mean_(0 * identity_),
      square_(mean_),
      rotation_(identity_),
      covariances_(start.rows(), MatrixXd(MatrixXd(start.transpose()) * start).inverse()),
      harmonics_(Eigen::MatrixXcd::Zero(start.rows(), start.rows())) {}

double Algorithm::constant(const std::string& name, double usual) const {
  return options_.constants.contains(name) ? options_.constants.at(name) : usual;
}

MatrixXd Algorithm::updated(const MatrixXd& w, const MatrixXd& x, const VectorXd& signs, double n) {
  const double step = options_.step_size * options_.step_decay(static_cast<std::int64_t>(n));
  const MatrixXd y = scored = w * x;
  const std::string& name = options_.algorithm;
  if (name == "infomax") return w + step * direction(w, x, options_.score, options_.whiteness, signs);
  if (name == "easi") return w - step * easi(y, score_of(y, options_.score, signs), step) * w;
  if (name == "orica") return orica(w, x, signs, n);
  if (name == "mm") return mm(w, x, n);
  const MatrixXd gradient = direction(identity_, y, options_.score, options_.whiteness, signs);
  if (name == "adam") return w + step * adam(gradient, n) * w;
  if (name == "saddle_kick") return saddle_turn(y, signs, n) * MatrixXd(w + step * gradient * w);
  const double beta = constant("momentum", 0.9);
  mean_ = beta * mean_ + (1 - beta) * gradient;
  return w + step * mean_ * w;
}

MatrixXd Algorithm::easi(const MatrixXd& y, const MatrixXd& f, double step) const {
  MatrixXd sum = 0 * identity_;
  for (Eigen::Index l = 0; l < y.cols(); ++l) {
    const MatrixXd yy = y.col(l) * y.col(l).transpose(), fy = f.col(l) * y.col(l).transpose();
    sum += (yy - identity_) / (1 + step * yy.trace()) + (fy - fy.transpose()) / (1 + step * std::abs(fy.trace()));
  }
  return sum / static_cast<double>(y.cols());
}

MatrixXd Algorithm::adam(const MatrixXd& gradient, double n) {
  const double beta1 = constant("adam_beta1", 0.9), beta2 = constant("adam_beta2", 0.999);
  mean_ = beta1 * mean_ + (1 - beta1) * gradient;
  square_ = beta2 * square_ + (1 - beta2) * gradient.cwiseAbs2();
  return (mean_ / (1 - std::pow(beta1, n))).array() /
         ((square_ / (1 - std::pow(beta2, n))).array().sqrt() + constant("adam_epsilon", 1e-8));
}

// With its two matrices, W = R M. A kick has changed M.
MatrixXd Algorithm::orica(const MatrixXd& w, const MatrixXd& x, const VectorXd& signs, double n) {
  const auto length = static_cast<double>(x.cols());
  const double lambda = constant("orica_forgetting", 0.995) /
                        std::pow((n - 1) * length + std::ceil(length / 2), constant("orica_decay", 0.6));
  MatrixXd sphere = MatrixXd(rotation_.transpose()) * w;
  const MatrixXd v = sphere * x;
  const MatrixXd covariance = v * MatrixXd(v.transpose()) / length;
  sphere = (sphere - covariance * sphere / ((1 - lambda) / lambda + covariance.trace())) / (1 - lambda);

  const MatrixXd y = scored = MatrixXd(rotation_ * sphere) * x, f = -2 * score_of(y, options_.score, signs);
  MatrixXd turn = identity_;
  for (Eigen::Index l = 0; l < y.cols(); ++l)
    turn -= y.col(l) * f.col(l).transpose() / ((1 - lambda) / lambda + f.col(l).dot(y.col(l)));
  rotation_ = turn * rotation_;
  for (int again = 0; again < 2; ++again) rotation_ = whitener(rotation_) * rotation_;
  return rotation_ * sphere;
}

MatrixXd Algorithm::mm(MatrixXd w, const MatrixXd& x, double n) {
  const double rho = std::pow(n + 1, -constant("mm_decay", 0.7));
  const MatrixXd y = w * x, weights = score_of(y, options_.score, {}).cwiseQuotient(y);
  for (Eigen::Index i = 0; i < w.rows(); ++i) {
    const MatrixXd weighted = x * weights.row(i).asDiagonal();
    covariances_[i] =
        (1 - rho) * covariances_[i] + rho * weighted * MatrixXd(x.transpose()) / static_cast<double>(x.cols());
  }
  for (Eigen::Index i = 0; i < w.rows(); ++i) {
    const MatrixXd s = MatrixXd(MatrixXd(w * covariances_[i]) * MatrixXd(w.transpose())).inverse().col(i).transpose();
    w.row(i) = MatrixXd(s * w) / std::sqrt(s(0, i));
  }
  return w;
}

// I, unless the kick fires.
MatrixXd Algorithm::saddle_turn(const MatrixXd& y, const VectorXd& signs, double n) {
  const double memory = constant("saddle_memory", 400), needed = constant("saddle_evidence", 12);
  const auto length = static_cast<double>(y.cols());
  if (std::fmod(n, 16) == 1)
    tail_signs_ = options_.score == Score::extended
                      ? signs
                      : VectorXd::Constant(y.rows(), options_.score == Score::cubic ? -1 : 1);
  harmonics_ *= std::exp(-length / memory);
  square_ *= std::exp(-2 * length / memory);
  MatrixXd tangents = 0 * identity_;
  double evidence = 0, pairs = 0;
  for (Eigen::Index i = 0; i < y.rows(); ++i) {
    for (Eigen::Index j = 0; j < i; ++j, ++pairs) {
      for (Eigen::Index l = 0; l < y.cols(); ++l) {
        const std::complex<double> z(y(i, l), y(j, l)), term = std::polar(std::norm(z), 4 * std::arg(z));
        harmonics_(i, j) += term;
        square_(i, j) += std::norm(term) / 2;
      }
      if (tail_signs_[i] != tail_signs_[j]) continue;
      const std::complex<double> m = tail_signs_[i] * harmonics_(i, j);
      evidence += (m.real() < 0 ? std::norm(m) : m.imag() * m.imag()) / square_(i, j);
      tangents(i, j) = std::tan(std::arg(m) / 4);
      tangents(j, i) = -tangents(i, j);
    }
  }
  const bool alarm = evidence > pairs + 2 * std::sqrt(pairs * needed) + needed;
  if (!alarm && n * length < second_turn_at_) return identity_;
  second_turn_at_ = alarm ? n * length + 2 * memory : never;
  harmonics_.setZero();
  square_.setZero();
  const MatrixXd turn = identity_ + std::max(1 - pairs / evidence, 0.0) * tangents;
  return whitener(turn) * turn;
}

}  // namespace icasweep::reference
