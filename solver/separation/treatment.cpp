#include <algorithm>
#include <numeric>

#include "solver/separation/artefacts.hpp"

namespace icasweep::separation {
namespace {

// Two running means of this many cycles at the cut-off, subtracted from a signal, halve its power there.
constexpr double mean_length = 0.57;
// After a gap this long, the channels may come back at other levels.
constexpr int shortest_break = 16;

// The sum of the columns whose places are within `reach` of a column's own, for one column after another.
class RunningSum {
 public:
  RunningSum(const Eigen::ArrayXXd& values, std::span<const int> places, int reach)
      : values_(values), places_(places), reach_(reach), sum_(Eigen::ArrayXd::Zero(values.rows())) {}

  const Eigen::ArrayXd& around(Eigen::Index column) {
    for (; end_ < values_.cols() && places_[end_] - places_[column] <= reach_; ++end_) sum_ += values_.col(end_);
    for (; places_[column] - places_[first_] > reach_; ++first_) sum_ -= values_.col(first_);
    return sum_;
  }

 private:
  const Eigen::ArrayXXd& values_;
  std::span<const int> places_;
  int reach_;
  Eigen::ArrayXd sum_;
  Eigen::Index first_ = 0, end_ = 0;
};

// Subtracts from each sample a mean of its neighbours, weighted by a triangle.
void filter_stretch(Eigen::Ref<Eigen::MatrixXd> samples, std::span<const int> places, int reach) {
  const Eigen::Index d = samples.rows();
  samples.colwise() -= samples.col(0).eval();
  // A further row of ones gives each mean's weight.
  Eigen::ArrayXXd values(d + 1, samples.cols()), sums(d + 1, samples.cols());
  values << samples, Eigen::RowVectorXd::Ones(samples.cols());
  RunningSum once(values, places, reach), twice(sums, places, reach);
  for (Eigen::Index i = 0; i < samples.cols(); ++i) sums.col(i) = once.around(i);
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    const Eigen::ArrayXd& sum = twice.around(i);
    samples.col(i).array() -= sum.head(d) / sum[d];
  }
}

void keep_where(TreatedSamples& part, const auto& is_kept) {
  Eigen::Index count = 0;
  for (Eigen::Index i = 0; i < part.samples.cols(); ++i) {
    if (!is_kept(i)) continue;
    part.samples.col(count) = part.samples.col(i);
    part.places[count++] = part.places[i];
  }
  part.samples.conservativeResize(Eigen::NoChange, count);
  part.places.resize(count);
}

void filter(TreatedSamples& part, double cut_off, std::span<const int> breaks) {
  const std::vector<int>& places = part.places;
  const int reach = static_cast<int>(std::clamp(std::round(mean_length / cut_off / 2), 1.0, 1e9));
  const auto goes_on = [&](Eigen::Index i) {
    return places[i] - places[i - 1] <= shortest_break &&
           std::ranges::upper_bound(breaks, places[i]) == std::ranges::upper_bound(breaks, places[i - 1]);
  };
  std::vector<bool> is_inner;
  for (Eigen::Index first = 0, end = 1; first < part.samples.cols(); first = end++) {
    while (end < part.samples.cols() && goes_on(end)) ++end;
    // A few channels at a time, so that the sums take little memory.
    constexpr Eigen::Index together = 15;
    for (Eigen::Index row = 0; row < part.samples.rows(); row += together) {
      filter_stretch(part.samples.block(row, first, std::min(together, part.samples.rows() - row), end - first),
                     std::span(places).subspan(first, end - first), reach);
    }
    for (Eigen::Index i = first; i < end; ++i)
      is_inner.push_back(std::min(places[i] - places[first], places[end - 1] - places[i]) / 2 >= reach);
  }
  // Near an edge, the neighbours lie to one side and a slope gets through. But short epochs are all edges.
  if (2 * std::count(is_inner.begin(), is_inner.end(), true) > part.samples.cols())
    keep_where(part, [&](Eigen::Index i) { return is_inner[i]; });
}

}  // namespace

// Summing the differences from one sample keeps a large offset from swallowing their digits.
Eigen::VectorXd sound_mean(const Eigen::MatrixXd& samples, const std::vector<Omission>& omissions) {
  const Eigen::VectorXd origin = samples.col(std::ranges::find(omissions, Omission::none) - omissions.begin());
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(samples.rows());
  for (Eigen::Index i = 0; i < samples.cols(); ++i) {
    if (omissions[i] == Omission::none) sum += samples.col(i) - origin;
  }
  return origin + sum / static_cast<double>(std::ranges::count(omissions, Omission::none));
}

TreatedSamples treated(Eigen::MatrixXd samples, const Treatment& treatment, std::span<const int> breaks) {
  for (const int channel : treatment.missing_channels) samples.row(channel).setZero();
  TreatedSamples part{std::move(samples), {}};
  if (treatment.high_pass == 0 && std::ranges::count(treatment.omissions, Omission::none) == part.samples.cols())
    return part;
  part.places.resize(part.samples.cols());
  std::iota(part.places.begin(), part.places.end(), 0);
  keep_where(part, [&](Eigen::Index i) { return treatment.omissions[i] == Omission::none; });
  if (treatment.high_pass > 0) filter(part, treatment.high_pass, breaks);
  return part;
}

}  // namespace icasweep::separation
