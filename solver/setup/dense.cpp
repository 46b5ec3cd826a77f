#include "solver/setup/dense.hpp"

#include <cmath>
#include <utility>

namespace icasweep::dense {
namespace {

// target += factor × source, for columns. A plain loop, because Eigen may fuse the two operations.
void add_multiple(Eigen::Ref<Eigen::VectorXd> target, double factor, const Eigen::Ref<const Eigen::VectorXd>& source) {
  for (Eigen::Index i = 0; i < target.size(); ++i) target[i] += factor * source[i];
}

double dot(const double* left, const double* right, Eigen::Index size) {
  double sum = 0;
  for (Eigen::Index i = 0; i < size; ++i) sum += left[i] * right[i];
  return sum;
}

}  // namespace

double norm(const Eigen::MatrixXd& matrix) { return std::sqrt(dot(matrix.data(), matrix.data(), matrix.size())); }

Eigen::MatrixXd product(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(left.rows(), right.cols());
  for (Eigen::Index j = 0; j < right.cols(); ++j) {
    for (Eigen::Index k = 0; k < left.cols(); ++k) add_multiple(result.col(j), right(k, j), left.col(k));
  }
  return result;
}

// Gauss-Jordan elimination by columns, with pivoting, of the matrix stacked on I.
Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix) {
  const Eigen::Index d = matrix.rows();
  Eigen::MatrixXd stack(2 * d, d);
  stack << matrix, Eigen::MatrixXd::Identity(d, d);
  for (Eigen::Index p = 0; p < d; ++p) {
    Eigen::Index pivot = p;
    for (Eigen::Index j = p + 1; j < d; ++j) {
      if (std::abs(stack(p, j)) > std::abs(stack(p, pivot))) pivot = j;
    }
    stack.col(p).swap(stack.col(pivot));
    stack.col(p) /= double{stack(p, p)};
    for (Eigen::Index j = 0; j < d; ++j) {
      if (j != p) add_multiple(stack.col(j), -stack(p, j), stack.col(p));
    }
  }
  return stack.bottomRows(d);
}

Eigen::MatrixXd cholesky(const Eigen::MatrixXd& matrix) {
  Eigen::MatrixXd root = matrix;
  for (Eigen::Index j = 0; j < root.cols(); ++j) {
    for (Eigen::Index k = 0; k < j; ++k) add_multiple(root.col(j), -root(j, k), root.col(k));
    root.col(j) /= root(j, j) > 1e-12 * matrix(j, j) ? std::sqrt(root(j, j)) : std::nan("");
    root.col(j).head(j).setZero();
  }
  return root;
}

// Gram-Schmidt; a second pass restores orthogonality to rounding error.
Eigen::MatrixXd orthonormalised(Eigen::MatrixXd matrix) {
  const auto overlap = [&](Eigen::Index a, Eigen::Index b) { return dot(&matrix(0, a), &matrix(0, b), matrix.rows()); };
  for (Eigen::Index j = 0; j < matrix.cols(); ++j) {
    for (int pass = 0; pass < 2; ++pass) {
      for (Eigen::Index k = 0; k < j; ++k) add_multiple(matrix.col(j), -overlap(j, k), matrix.col(k));
    }
    matrix.col(j) /= std::sqrt(overlap(j, j));
  }
  return matrix;
}

// Newton's iteration with Higham's scaling. It converges quadratically, so a change of 1e-9 leaves no error.
Eigen::MatrixXd polar_factor(Eigen::MatrixXd matrix) {
  for (int iteration = 0; iteration < 100; ++iteration) {
    Eigen::MatrixXd next = inverse(matrix).transpose();
    const double scale = std::sqrt(norm(next) / norm(matrix));
    next /= 2 * scale;
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) add_multiple(next.col(j), scale / 2, matrix.col(j));
    const double change = norm(next - matrix);
    matrix = std::move(next);
    if (change < 1e-9) break;
  }
  return matrix;
}

// Each squaring of KᵀK leaves less of all but its largest eigenvalue.
double spectral_norm(const Eigen::MatrixXd& skew) {
  const Eigen::MatrixXd square = product(skew.transpose(), skew);
  Eigen::MatrixXd power = square;
  for (double largest = 0;; power = product(power, power)) {
    double trace = 0;
    for (Eigen::Index i = 0; i < power.rows(); ++i) trace += power(i, i);
    power /= trace;
    const double before = std::exchange(largest, dot(square.data(), power.data(), square.size()));
    if (!(largest > before * (1 + 1e-15))) return std::sqrt(largest);
  }
}

// Taylor's series for a small part of the angle, which is then doubled.
Eigen::MatrixXd rotation(const Eigen::MatrixXd& unit, double angle) {
  int doublings = 0;
  for (; std::abs(angle) > 0.25; angle /= 2) ++doublings;
  Eigen::MatrixXd sum = Eigen::MatrixXd::Identity(unit.rows(), unit.rows()), power = sum;
  double factor = angle;
  for (int order = 2; std::abs(factor) > 1e-18; factor *= angle / order++) {
    power = product(power, unit);
    for (Eigen::Index j = 0; j < unit.cols(); ++j) add_multiple(sum.col(j), factor, power.col(j));
  }
  for (; doublings > 0; --doublings) sum = product(sum, sum);
  return sum;
}

}  // namespace icasweep::dense
