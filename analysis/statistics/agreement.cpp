#include "analysis/statistics/agreement.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <numeric>

namespace icasweep {
namespace {

// Clustering takes the square of this in time and memory.
constexpr int most_components = 2048;

struct Merge {
  float similarity;
  int kept, absorbed;
};

// Average linkage, by following chains of nearest neighbours, which finds the merges in no particular order.
std::vector<Merge> average_linkage(Eigen::MatrixXf similarity) {
  constexpr float apart = -1;
  const auto count = static_cast<int>(similarity.rows());
  similarity.diagonal().setConstant(apart);
  std::vector<float> sizes(count, 1);
  std::vector<Merge> merges;
  std::vector<int> chain;
  while (std::ssize(merges) < count - 1) {
    if (chain.empty()) chain.push_back(0);  // a merged cluster keeps the lower number, so 0 always lives
    const int last = chain.back();
    int nearest = 0;
    const float best = similarity.col(last).maxCoeff(&nearest);
    if (chain.size() < 2 || similarity(chain[chain.size() - 2], last) < best) {
      chain.push_back(nearest);
      continue;
    }
    const auto [kept, absorbed] = std::minmax({last, chain[chain.size() - 2]});
    chain.resize(chain.size() - 2);
    merges.push_back({best, kept, absorbed});
    const float share = sizes[absorbed] / (sizes[kept] + sizes[absorbed]);
    sizes[kept] += sizes[absorbed];
    similarity.col(kept) += share * (similarity.col(absorbed) - similarity.col(kept));
    similarity(kept, kept) = apart;
    similarity.row(kept) = similarity.col(kept).transpose().eval();
    similarity.row(absorbed).setConstant(apart);
  }
  return merges;
}

std::map<std::size_t, std::vector<int>> clusters_of(const Eigen::MatrixXf& similarity, int wanted) {
  std::vector<Merge> merges = average_linkage(similarity);
  std::ranges::stable_sort(merges, std::greater(), &Merge::similarity);
  boost::disjoint_sets_with_storage<> sets(similarity.rows());
  for (const Merge& merge : std::span(merges).first(similarity.rows() - wanted))
    sets.union_set(merge.kept, merge.absorbed);
  std::map<std::size_t, std::vector<int>> clusters;
  for (int component = 0; component < similarity.rows(); ++component)
    clusters[sets.find_set(component)].push_back(component);
  return clusters;
}

// A component's likeness to itself is not counted, so one that no other trial found scores below 0 and not near 1.
double cluster_quality(const Eigen::MatrixXf& similarity, const std::vector<int>& members) {
  double within = 0;
  double in_all = 0;
  for (const int member : members) {
    in_all += similarity.col(member).cast<double>().sum();
    for (const int other : members) within += similarity(other, member);
  }
  const auto size = static_cast<double>(members.size());
  const double outside = (in_all - within) / (size * (static_cast<double>(similarity.rows()) - size));
  return (size > 1 ? within / (size * (size - 1)) : 0) - outside;
}

}  // namespace

double Agreement::mean() const {
  return quality.empty() ? least() : std::reduce(quality.begin(), quality.end()) / static_cast<double>(quality.size());
}

Agreement agreement_of(std::span<const float* const> unmixings, int dimension) {
  const auto room = std::min<std::int64_t>(std::ssize(unmixings), std::max(2, most_components / dimension));
  Agreement agreement;
  Eigen::MatrixXf components(dimension, room * dimension);
  for (const float* unmixing : unmixings) {
    const Eigen::Map<const Eigen::MatrixXf> rows_as_columns(unmixing, dimension, dimension);
    const Eigen::MatrixXf directions = rows_as_columns.cast<double>().colwise().normalized().cast<float>();
    if (agreement.trials < room && directions.allFinite())
      components.middleCols(dimension * agreement.trials++, dimension) = directions;
  }
  if (agreement.trials < 2) return agreement;

  // On white samples, the correlation of two outputs is the cosine between their rows of W.
  const auto used = components.leftCols(dimension * agreement.trials);
  Eigen::MatrixXf similarity = (used.transpose() * used).cwiseAbs();
  similarity = similarity.cwiseMax(similarity.transpose()).eval();
  similarity.diagonal().setZero();
  agreement.of_first_trial.resize(dimension);
  for (const auto& [root, members] : clusters_of(similarity, dimension)) {
    agreement.quality.push_back(cluster_quality(similarity, members));
    for (const int member : members) {
      if (member < dimension) agreement.of_first_trial[member] = agreement.quality.back();
    }
  }
  std::ranges::sort(agreement.quality, std::greater());
  return agreement;
}

}  // namespace icasweep
