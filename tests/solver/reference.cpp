#include "tests/solver/reference.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <numbers>
#include <set>
#include <utility>

#include "tests/solver/algorithm_reference.hpp"
#include "tests/solver/guided_reference.hpp"

namespace icasweep::reference {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;
constexpr double infinity = std::numeric_limits<double>::infinity();

double excess_over_rows(const ArrayXXd& sizes) {
  return (sizes.rowwise().sum() / sizes.rowwise().maxCoeff() - 1).sum();
}

int count_sources(const MatrixXd& p) {
  std::set<Eigen::Index> columns;
  for (Eigen::Index i = 0; i < p.rows(); ++i) {
    Eigen::Index column = 0;
    p.row(i).cwiseAbs().maxCoeff(&column);
    columns.insert(column);
  }
  return static_cast<int>(columns.size());
}

}  // namespace

ArrayXXd tanh_of(const ArrayXXd& y) {
  return y.unaryExpr([](double value) { return std::tanh(value); });
}

Mixture::Mixture(const Run& run, TrialId id, MatrixXd start) : mixing(std::move(start)), run_(run), id_(id) {}

MatrixXd Mixture::next_batch() {
  const Problem& problem = run_.problem;
  const std::int64_t size = run_.options.batch_size, seen = updates_++ * size;
  if (problem.drift != 0) mixing *= turn(problem.dimension(), id_, problem.drift * static_cast<double>(size));
  if (static_cast<double>(seen) >= problem.jump_at && !std::exchange(jumped_, true))
    mixing *= turn(problem.dimension(), id_, problem.jump_angle * std::numbers::pi / 180);
  MatrixXd x = mixing * source_batch(problem, id_, updates_, size);
  if (problem.snr_db == infinity && problem.outlier_share == 0) return x;
  const NoiseDraws draws = noise_draws(problem.dimension(), id_, updates_, size);
  const double power = mixing.rowwise().squaredNorm().mean();
  for (Eigen::Index l = 0; l < size; ++l) {
    const double gross = draws.uniform[l] < problem.outlier_share ? problem.outlier_size : 0;
    x.col(l) += std::sqrt(power * (std::pow(10, -problem.snr_db / 10) + gross * gross)) * draws.normal.col(l);
  }
  return x;
}

// With R = √(KᵀK), which commutes with K: exp(θ K) = cos(θ R) + K sin(θ R) / R.
MatrixXd turn(int dimension, TrialId id, double angle) {
  const MatrixXd k = turn_generator(dimension, id);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> parts(MatrixXd(k.transpose()) * k);
  const ArrayXd rates = parts.eigenvalues().array().max(1e-200).sqrt();
  const auto function = [&](const VectorXd& values) {
    return MatrixXd(MatrixXd(parts.eigenvectors() * values.asDiagonal()) * MatrixXd(parts.eigenvectors().transpose()));
  };
  return function((angle * rates).cos()) + k * function((angle * rates).sin() / rates);
}

ExtendedSigns::ExtendedSigns(int d) : signs(VectorXd::Ones(d)), sech2(ArrayXd::Zero(d)), square(sech2), y_tanh(sech2) {}

void ExtendedSigns::learn(const ArrayXXd& y, double n) {
  const auto length = static_cast<double>(y.cols());
  const double weight = std::min(1.0, std::max(length / 1000, 1 / n));
  const ArrayXXd t = tanh_of(y);
  sech2 += weight * ((1 - t.square()).rowwise().mean() - sech2);
  square += weight * (y.square().rowwise().mean() - square);
  y_tanh += weight * ((y * t).rowwise().mean() - y_tanh);
  const double samples = length * std::min(n, 2 / weight - 1);
  for (Eigen::Index i = 0; i < signs.size(); ++i) {
    const double evidence = sech2[i] * square[i] - y_tanh[i];
    if (signs[i] * evidence < -1.5 * (square[i] - y_tanh[i]) / std::sqrt(samples)) signs[i] = -signs[i];
  }
}

MatrixXd kicked(const MatrixXd& w, KickKind kind, const MatrixXd& chi) {
  if (kind == KickKind::additive) return w + chi;
  if (kind == KickKind::relative) return w + chi * w;
  const MatrixXd skew = (chi - chi.transpose()) / 2;
  const MatrixXd identity = MatrixXd::Identity(w.rows(), w.rows());
  return MatrixXd(identity - skew).inverse() * MatrixXd((identity + skew) * w);
}

MatrixXd score_of(const MatrixXd& y, Score score, const VectorXd& signs) {
  MatrixXd f;
  if (score == Score::cubic) f = y.array().cube();
  if (score == Score::tanh) f = tanh_of(y);
  if (score == Score::logistic) f = tanh_of(y / 2);
  if (score == Score::extended) f = y + signs.asDiagonal() * tanh_of(y).matrix();
  return f;
}

MatrixXd direction(const MatrixXd& unmixing, const MatrixXd& observations, Score score, bool whiteness,
                   const VectorXd& signs) {
  const MatrixXd y = unmixing * observations, f = score_of(y, score, signs);
  const MatrixXd y_transposed = y.transpose();
  MatrixXd sum = f * y_transposed;
  if (whiteness) sum += MatrixXd(y * y_transposed) - MatrixXd(sum.transpose());
  return unmixing - sum * unmixing / static_cast<double>(y.cols());
}

Path solve(const Run& run, TrialId id) {
  const auto& [problem, options] = run;
  const int d = problem.dimension();
  MatrixXd mixing = mixing_matrix(problem, id);
  for (int j = 0; j < d; ++j) mixing.col(j) *= std::sqrt(problem.variance_of(j));
  Mixture mixture(run, id, mixing);
  MatrixXd w = initial_unmixing(problem, options, id);
  const double limit = 1e8 * std::max(1.0, MatrixXd(w * mixing).cwiseAbs().maxCoeff());
  ExtendedSigns extended(d);
  GuidedKick guided(run, id, mixing);
  Algorithm algorithm(options, w);
  Path path{{Status::unsettled, infinity, infinity, 0, 0}, {}, {}};
  TrialSummary& summary = path.summary;

  for (std::int64_t n = 0, k = 1; n <= options.iterations; ++n) {
    if (n > 0) {
      const MatrixXd x = mixture.next_batch();
      const MatrixXd moved = algorithm.updated(w, x, extended.signs, static_cast<double>(n));
      if (options.score == Score::extended) extended.learn(algorithm.scored, static_cast<double>(n));
      w = moved;
      if (const auto& kick = options.kick; kick && n == std::llround(kick->times(k))) {
        if (kick->kind == KickKind::guided) {
          guided.kick(w, extended, n * options.batch_size);
        } else {
          w = kicked(w, kick->kind, kick->size * kick->decay(k) * kick_noise(kick->noise, d, id, k));
        }
        ++k;
      }
      if (options.max_norm && w.norm() > *options.max_norm) w *= *options.max_norm / w.norm();
    }
    const MatrixXd p = w * mixture.mixing;
    if (!p.allFinite() || p.cwiseAbs().maxCoeff() > limit) {
      summary = diverged_trial(Judge::known_sources);
      break;
    }
    summary.final_ici = excess_over_rows(p.array().square());
    summary.final_amari =
        (excess_over_rows(p.cwiseAbs()) + excess_over_rows(p.cwiseAbs().transpose())) / (2 * d * (d - 1));
    summary.final_missed = d - count_sources(p);
    const ArrayXXd powers = p.array().square();
    const bool rows_pass =
        options.threshold || (powers.rowwise().sum() / powers.rowwise().maxCoeff() - 1).maxCoeff() <= 0.1;
    const bool separated = summary.final_ici < options.threshold.value_or(0.01 * d * (d - 1) / 2) && rows_pass &&
                           summary.final_missed == 0;
    if (separated && summary.first_hit == infinity) summary.first_hit = static_cast<double>(n);
    if (separated && summary.status == Status::unsettled) summary.settled_at = static_cast<double>(n);
    if (!separated) summary.settled_at = infinity;
    summary.status = separated ? Status::settled : Status::unsettled;
    path.unmixing.push_back(w);
    path.ici.push_back(summary.final_ici);
  }
  double sum = 0, terms = 0;
  for (std::int64_t n = options.iterations; summary.status != Status::diverged && 2 * n > options.iterations; n -= 8)
    sum += path.ici[n], ++terms;
  summary.mean_ici = terms > 0 ? sum / terms : summary.final_ici;
  if (summary.status == Status::settled && 10 * summary.settled_at > 9.0 * options.iterations) {
    summary.status = Status::unsettled;
    summary.settled_at = infinity;
  }
  return path;
}

double distance(const MatrixXd& a, const MatrixXd& b) { return (a - b).norm() / b.norm(); }

VectorXd singular_values(const MatrixXd& matrix) {
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(matrix * MatrixXd(matrix.transpose())).eigenvalues().cwiseSqrt();
}

MatrixXd whitener(const MatrixXd& mixing) {
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(mixing * MatrixXd(mixing.transpose())).operatorInverseSqrt();
}

}  // namespace icasweep::reference
