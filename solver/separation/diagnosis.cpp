#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

#include "icasweep/portable_math.hpp"
#include "solver/separation/artefacts.hpp"
#include "solver/separation/chunks.hpp"
#include "solver/setup/dense.hpp"

namespace icasweep::separation {
namespace {

// Heartbeats and blinks take several samples to grow this much.
constexpr double abrupt_ratio = 3;
// The largest values of a heavy tail seldom lie this far apart.
constexpr double gap_ratio = 2;

// Those in runs of far samples that begin or end in one step, or that reverse in one, as a filtered step does.
std::vector<int> abrupt_samples(const Eigen::MatrixXd& sources, const Eigen::ArrayXd& squares, double far) {
  std::vector<int> found;
  const auto count = static_cast<int>(squares.size());
  const auto leaps = [&](int i) {
    const double beside = std::min(squares[std::max(i - 1, 0)], squares[std::min(i + 1, count - 1)]);
    return squares[i] > abrupt_ratio * abrupt_ratio * beside;
  };
  for (int first = 0, end = 1; first < count; first = end++) {
    if (squares[first] <= far) continue;
    bool abrupt = leaps(first);
    for (; end < count && squares[end] > far; ++end) {
      abrupt = abrupt || leaps(end) ||
               sources.col(end).dot(sources.col(end - 1)) < -0.95 * std::sqrt(squares[end] * squares[end - 1]);
    }
    for (int i = first; abrupt && i < end; ++i) found.push_back(i);
  }
  return found;
}

// The square of the greatest length below the lowest gap; or infinity.
double below_gap(const Eigen::ArrayXd& squares, double far) {
  std::vector<double> lengths{(squares <= far).select(squares, 0).maxCoeff()};
  std::ranges::copy_if(squares, std::back_inserter(lengths), [&](double square) { return square > far; });
  std::ranges::sort(lengths);
  const auto gap =
      std::ranges::adjacent_find(lengths, [](double low, double high) { return high > gap_ratio * gap_ratio * low; });
  return gap == lengths.end() ? never : *gap;
}

// The spike of a true source is large in one component, which reaches several channels.
bool is_like_a_source(const SeparatedSignals& fit, int sample, double far) {
  Eigen::Index main = 0;
  const Eigen::ArrayXd squares = fit.sources.col(sample).array().square();
  const double largest = squares.maxCoeff(&main);
  const auto& deviation = fit.whitening.deviation.array();
  const Eigen::ArrayXd loadings = (deviation > 0).select(fit.mixing.col(main).array() / deviation, 0).square();
  return squares.sum() - largest < far / 2 && loadings.maxCoeff() < 0.98 * loadings.sum();
}

// The greatest share of its variance that a sum of the sources has in the means of some blocks, less what independent
// samples could have there.
double slow_share(const Eigen::MatrixXd& means, double block_length) {
  const auto blocks = static_cast<double>(means.cols());
  const double spread = 1 + std::sqrt(static_cast<double>(means.rows()) / blocks);
  const Eigen::MatrixXd products =
      means.rows() < means.cols() ? dense::product(means, means.transpose()) : dense::product(means.transpose(), means);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(products, Eigen::EigenvaluesOnly);
  return axes.eigenvalues().maxCoeff() / blocks - 2 * spread * spread / block_length;
}

}  // namespace

bool comes_by_chance(const Eigen::MatrixXd& sources, const Eigen::VectorXd& value, double share) {
  // The fit's own error blurs a source's value. What a smooth law has so near, it has as much of in the next ring.
  const auto count = static_cast<double>(sources.cols());
  const double reach = 0.05 + 5 * std::sqrt(static_cast<double>(sources.rows()) / count);
  Eigen::ArrayXd near = Eigen::ArrayXd::Zero(sources.rows());
  for (const auto& sample : sources.colwise()) {
    const auto distances = (sample - value).array().abs();
    near += 2 * (distances < reach).cast<double>() - (distances < 2 * reach).cast<double>();
  }
  // The samples at the value are near it in every source, and so give this much even if no others are.
  const double unaided = portable::pow(share, static_cast<double>(sources.rows()));
  return (near / count).max(share).prod() - unaided > (share - unaided) / 2;
}

std::vector<int> doubtful_samples(const SeparatedSignals& fit, int threads) {
  const auto d = static_cast<double>(fit.sources.rows());
  // Laplace sources stay within this length. A few samples cannot hold one that is much longer than their root.
  const double length = std::min(std::sqrt(d) + 0.5 * std::ilogb(static_cast<double>(fit.sources.size())),
                                 std::sqrt(d) + std::sqrt(static_cast<double>(fit.sources.cols())) / 2);
  const double far = length * length;
  Eigen::ArrayXd squares(fit.sources.cols());
  const Chunks chunks(fit.sources.cols(), static_cast<int>(d));
  chunks.for_each(threads, [&](int chunk) {
    squares.segment(chunks.first(chunk), chunks.size(chunk)) =
        fit.sources.middleCols(chunks.first(chunk), chunks.size(chunk)).colwise().squaredNorm();
  });
  if (squares.maxCoeff() <= far) return {};
  // An amplifier may take a while to settle, and is not yet there when it comes within the limit.
  if (squares[0] > 2 * far) {
    const auto far_samples =
        std::ranges::find_if(squares, [&](double square) { return square < far; }) - squares.begin();
    std::vector<int> start(std::min(3 * far_samples, squares.size() / 4));
    std::iota(start.begin(), start.end(), 0);
    return start;
  }
  std::vector<int> abrupt = abrupt_samples(fit.sources, squares, far), apart;
  const double bulk = below_gap(squares, far);
  std::ranges::copy_if(abrupt, std::back_inserter(apart), [&](int i) { return squares[i] > bulk; });
  if (!apart.empty()) return apart;
  // The tail of sources that swell together is unlike any one of them too, but lies just past the limit.
  const auto unlike = std::ranges::count_if(abrupt, [&](int i) { return !is_like_a_source(fit, i, far); });
  const auto very_far = std::ranges::count_if(abrupt, [&](int i) { return squares[i] > 1.7 * far; });
  return 4 * unlike > std::ssize(abrupt) && 2 * very_far > std::ssize(abrupt) ? abrupt : apart;
}

// A drift over the whole recording does harm at a small share. At shorter times, true sources have more than that.
bool has_slow_part(const Eigen::MatrixXd& sources, double cut_off, int threads) {
  constexpr std::int64_t parts = 8;
  const auto in_part =
      std::max<std::int64_t>(1, std::llround(static_cast<double>(sources.cols()) * cut_off / 4 / parts));
  const std::int64_t length = sources.cols() / (parts * in_part);
  if (length < 32) return false;
  const Chunks blocks = Chunks::of_length(parts * in_part * length, length);
  Eigen::MatrixXd means(sources.rows(), blocks.count()), long_means(sources.rows(), parts);
  blocks.for_each(threads, [&](int block) {
    means.col(block) =
        by_rows(sources, blocks.first(block), length, std::plus(), std::identity()) / static_cast<double>(length);
  });
  for (int part = 0; part < parts; ++part)
    long_means.col(part) = means.middleCols(part * in_part, in_part).rowwise().mean();
  return slow_share(long_means, static_cast<double>(length * in_part)) > 0.03 ||
         (in_part > 1 && slow_share(means, static_cast<double>(length)) > 0.25);
}

// True sources that are spiky or slow shrink under the treatment, and are found better without it. The plain fit's
// other outputs are then pure. An artefact is one source too many, and leaves them mixed.
bool finds_more(const SeparatedSignals& treated, const SeparatedSignals& plain) {
  const Eigen::Index d = treated.unmixing.rows();
  const double tolerance = 2e-3 + 4.0 * static_cast<double>(d) / static_cast<double>(treated.fitted_samples);
  Eigen::ArrayXd clear(d);
  for (int k = 0; k < d; ++k) clear[k] = !treated.nearly_gaussian[k] && std::abs(treated.kurtosis[k]) > 0.2 ? 1 : 0;
  // Each row has the variances that one of the plain outputs takes from the treated fit's sources.
  const Eigen::ArrayXXd all = dense::product(plain.unmixing, treated.mixing).array().square();
  const Eigen::ArrayXXd of_clear = all.rowwise() * clear.transpose();
  const Eigen::ArrayXd totals = all.rowwise().sum(), unclear = totals - of_clear.rowwise().sum();
  if (totals.maxCoeff() > 0.5) {
    // The unclear ones may be the sensors' noise, which biases the two fits differently.
    const Eigen::ArrayXd leaks = of_clear.rowwise().sum() - of_clear.rowwise().maxCoeff();
    return (leaks > tolerance + unclear / 4).any();
  }
  // All the outputs have shrunk. Then each clear source must be near one of them, before or after the treatment.
  const Eigen::ArrayXXd before = dense::product(treated.unmixing, plain.mixing).array().square();
  std::vector<bool> taken(plain.unmixing.rows());
  for (int k = 0; k < d; ++k) {
    if (clear[k] == 0) continue;
    Eigen::Index match = 0;
    const bool is_found = (all.col(k) / (totals - unclear)).maxCoeff(&match) > 0.9 ||
                          before.row(k).maxCoeff(&match) > 0.9 * before.row(k).sum();
    if (!is_found || taken[match]) return true;
    taken[match] = true;
  }
  return false;
}

}  // namespace icasweep::separation
