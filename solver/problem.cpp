#include "icasweep/problem.hpp"

#include <algorithm>

namespace icasweep {

std::vector<std::int64_t> judged_iterations(std::int64_t iterations) {
  std::vector<std::int64_t> ladder;
  for (std::int64_t rung = iterations; rung > 0 && rung >= iterations / 1000; rung = rung * 4 / 5)
    ladder.push_back(rung);
  ladder.push_back(0);
  std::ranges::reverse(ladder);
  return ladder;
}

int Problem::dimension() const {
  if (const auto* random = std::get_if<RandomMixing>(&mixing)) return random->dimension;
  if (convolutive() != nullptr) return convolutive()->dimension;
  return static_cast<int>(std::get<Eigen::MatrixXd>(mixing).rows());
}

std::span<const double> ProblemParameter::in(const Problem& problem) const {
  if (field.index() == 0) return {&(problem.*std::get<0>(field)), 1};
  return problem.*std::get<1>(field);
}

void ProblemParameter::set(Problem& problem, const std::vector<double>& values) const {
  if (field.index() == 0) problem.*std::get<0>(field) = values.at(0);
  if (field.index() == 1) problem.*std::get<1>(field) = values;
}

std::vector<Law> Problem::laws() const {
  std::vector<Law> each = source_law;
  for (std::size_t j = 0; source_law.empty() && j < source_kurtosis.size(); ++j) each.push_back({source_kurtosis[j]});
  each.resize(dimension(), Law(each.at(0)));
  return each;
}

double Problem::variance_of(int source) const { return source_variance.at(source_variance.size() == 1 ? 0 : source); }

}  // namespace icasweep
