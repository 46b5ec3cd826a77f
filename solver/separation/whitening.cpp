#include "icasweep/whitening.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "icasweep/error.hpp"
#include "solver/separation/chunks.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep {
namespace {

// Of a direction among channels of variance 1. Below this lies the rounding of float32, and of six printed digits.
constexpr double least_variance = 1e-10;
// A direction must hold this many times the variance that rounding to the channels' steps would give it.
constexpr double rounding_margin = 4;
// Steps coarser than this share of a channel's deviation are the signal's own, as those of a square wave are.
constexpr double coarsest_step = 0.05;

struct Extent {
  Eigen::ArrayXd mean;
  Eigen::ArrayXd reach;  // the farthest that a value lies from the first
};

Extent extent_of(const Eigen::MatrixXd& samples, int threads) {
  const separation::Chunks chunks(samples.cols(), static_cast<int>(samples.rows()));
  // Summing the differences from one sample keeps a large offset from swallowing their digits.
  const Eigen::ArrayXd origin = samples.col(0);
  Eigen::ArrayXXd sums(samples.rows(), chunks.count());
  Eigen::ArrayXXd reaches(samples.rows(), chunks.count());
  chunks.for_each(threads, [&](int chunk) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(samples.rows());
    Eigen::ArrayXd reach = sum;
    const auto part = samples.middleCols(chunks.first(chunk), chunks.size(chunk));
    for (const auto& sample : part.colwise()) {
      sum += sample.array() - origin;
      reach = reach.max((sample.array() - origin).abs());
    }
    sums.col(chunk) = sum;
    reaches.col(chunk) = reach;
  });
  return {origin + sums.rowwise().sum() / static_cast<double>(samples.cols()), reaches.rowwise().maxCoeff()};
}

// The step of the converter or of the last printed decimal, if the channel's values lie on a lattice; else 0.
double lattice_step(const Eigen::MatrixXd& samples, Eigen::Index channel) {
  std::vector<double> values(std::min<Eigen::Index>(samples.cols(), 2048));
  const Eigen::Index stride = samples.cols() / std::ssize(values);
  for (Eigen::Index i = 0; i < std::ssize(values); ++i) values[i] = samples(channel, i * stride);
  boost::sort::pdqsort(values.begin(), values.end());
  std::vector<double> gaps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) gaps.push_back(values[i] - values[i - 1]);
  }
  boost::sort::pdqsort(gaps.begin(), gaps.end());
  constexpr std::size_t witnesses = 32;
  if (gaps.size() < 2 * witnesses) return 0;
  // Only short gaps can tell: in a long one, the error of the step adds up.
  const auto is_whole = [&](double gap) { return std::abs(std::remainder(gap / gaps.front(), 1)) < 0.05; };
  const auto short_gaps = std::ranges::upper_bound(gaps, 20 * gaps.front()) - gaps.begin();
  const auto end = gaps.begin() + std::max<std::ptrdiff_t>(short_gaps, witnesses);
  return std::all_of(gaps.begin(), end, is_whole) ? gaps.front() : 0;
}

// The eigenvectors that hold signal, from the largest variance down.
std::vector<int> signal_directions(const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>& axes,
                                   const Eigen::MatrixXd& samples, const Eigen::ArrayXd& inverse_deviation) {
  Eigen::ArrayXd rounding = Eigen::ArrayXd::Zero(samples.rows());
  if (axes.eigenvalues()[0] < rounding_margin * coarsest_step * coarsest_step / 12) {
    for (Eigen::Index channel = 0; channel < samples.rows(); ++channel) {
      const double step = lattice_step(samples, channel) * inverse_deviation[channel];
      if (step <= coarsest_step) rounding[channel] = step * step / 12;
    }
  }
  std::vector<int> directions;
  for (auto k = static_cast<int>(samples.rows()) - 1; k >= 0; --k) {
    const double noise = (axes.eigenvectors().col(k).array().square() * rounding).sum();
    if (axes.eigenvalues()[k] > std::max(least_variance, rounding_margin * noise)) directions.push_back(k);
  }
  return directions;
}

// `variances` are the components' shares, with every channel scaled to variance 1.
void reduce(Whitening& whitening, Eigen::VectorXd variances, const Reduction& reduction) {
  if (reduction.common_units) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(
        dense::product(whitening.backward.transpose(), whitening.backward));
    const Eigen::MatrixXd turn = axes.eigenvectors().rowwise().reverse();
    whitening.forward = dense::product(turn.transpose(), whitening.forward);
    whitening.backward = dense::product(whitening.backward, turn);
    variances = axes.eigenvalues().reverse() / axes.eigenvalues().sum();
  }
  int kept = 0;
  whitening.variance_kept = 0;
  while (kept < std::min(whitening.rank, reduction.components.value_or(whitening.rank)) &&
         (reduction.variance_share == 1 || whitening.variance_kept < reduction.variance_share)) {
    whitening.variance_kept += variances[kept++];
  }
  whitening.dropped = whitening.backward.rightCols(whitening.rank - kept);
  whitening.forward.conservativeResize(kept, Eigen::NoChange);
  whitening.backward.conservativeResize(Eigen::NoChange, kept);
}

// A direction of small variance is whitened only to about 1e-16 / variance. A second round mends that.
void whiten_again(separation::WideKernels& kernels, Eigen::MatrixXd& white, Whitening& whitening) {
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(white.rows());
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(white.rows(), white.rows());
  const Eigen::MatrixXd half_error =
      (kernels.second_moments(white.data(), static_cast<int>(white.cols()), zeros, zeros.array() + 1) - identity) / 2;
  kernels.transform(white, identity - half_error, zeros);
  whitening.forward = dense::product(identity - half_error, whitening.forward);
  whitening.backward = dense::product(whitening.backward, dense::inverse(identity - half_error));
}

}  // namespace

Eigen::MatrixXd separation::decorrelated(const Eigen::MatrixXd& rows) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(dense::product(rows, rows.transpose()));
  const Eigen::MatrixXd scaled = axes.eigenvectors() * axes.eigenvalues().cwiseSqrt().cwiseInverse().asDiagonal();
  return dense::product(scaled, dense::product(axes.eigenvectors().transpose(), rows));
}

Whitening whiten(Eigen::MatrixXd& samples, const Reduction& reduction, int threads) {
  const auto channels = static_cast<int>(samples.rows());
  const auto count = static_cast<int>(samples.cols());
  if (count <= channels) {
    throw InputError(fmt::format(
        "it has {} channels and only {} samples; if it is transposed, swap its rows and columns", channels, count));
  }
  const Extent extent = extent_of(samples, threads);
  if (!extent.mean.allFinite()) throw InputError("it has values that are not finite, or too large to be added");
  // Scaled by their reach, the values' squares can neither overflow nor vanish. Differences in the last few bits of a
  // value are rounding.
  const Eigen::ArrayXd scale = (extent.reach > 1e-15 * extent.mean.abs() + 1e-290).select(extent.reach.inverse(), 0);
  auto kernels = separation::make_wide_kernels(channels, threads);
  Eigen::MatrixXd correlation = kernels->second_moments(samples.data(), count, extent.mean, scale);
  const Eigen::ArrayXd spread = correlation.diagonal().array().sqrt();
  const Eigen::ArrayXd inverse_spread = (spread > 0).select(spread.inverse(), 0);
  correlation = inverse_spread.matrix().asDiagonal() * correlation * inverse_spread.matrix().asDiagonal();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(correlation);
  const Eigen::ArrayXd inverse_deviation = scale * inverse_spread;
  const std::vector<int> directions = signal_directions(axes, samples, inverse_deviation);
  if (directions.empty()) throw InputError("every channel is constant");

  Whitening whitening;
  whitening.mean = extent.mean;
  whitening.deviation = spread * extent.reach;
  whitening.rank = std::min(static_cast<int>(directions.size()), reduction.highest_rank.value_or(channels));
  whitening.forward.resize(whitening.rank, channels);
  whitening.backward.resize(channels, whitening.rank);
  const Eigen::VectorXd variances = axes.eigenvalues()(directions).head(whitening.rank);
  for (int k = 0; k < whitening.rank; ++k) {
    const auto axis = axes.eigenvectors().col(directions[k]).array();
    whitening.forward.row(k) = (axis * inverse_deviation / std::sqrt(variances[k])).transpose();
    whitening.backward.col(k) = axis * whitening.deviation.array() * std::sqrt(variances[k]);
  }
  reduce(whitening, variances / correlation.trace(), reduction);
  const auto kept = static_cast<int>(whitening.forward.rows());
  if (kept != channels) kernels = separation::make_wide_kernels(kept, threads);
  kernels->transform(samples, whitening.forward, whitening.mean);
  if (variances[(reduction.common_units ? whitening.rank : kept) - 1] < 1e-5)
    whiten_again(*kernels, samples, whitening);
  return whitening;
}

}  // namespace icasweep
