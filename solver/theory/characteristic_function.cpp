
#include <algorithm>
#include <cmath>

#include "solver/theory/law_rule.hpp"

namespace icasweep::theory {
namespace {

constexpr int knot_intervals = 1024;

// The knots crowd near 0, where a heavy tail gives ψ its fine detail.
double knot_position(int index) {
  return CharacteristicFunction::reach * index * index / (knot_intervals * knot_intervals);
}

}  // namespace

CharacteristicFunction::CharacteristicFunction(double kurtosis) : knots_(knot_intervals + 1) {
  const LawRule law({kurtosis}, Accuracy::full);
  for (const auto& [s, weight] : law.nodes()) {
    if (weight * (1 + s * s) < 1e-13) continue;
    for (int index = 0; index <= knot_intervals; ++index) {
      const double phase = knot_position(index) * s;
      const double cosine = weight * std::cos(phase);
      knots_[index][0] += cosine;
      knots_[index][1] -= s * weight * std::sin(phase);
      knots_[index][2] -= s * s * cosine;
    }
  }
}

CharacteristicFunction::Point CharacteristicFunction::operator()(double t) const {
  const double size = std::abs(t);
  const int index = std::min(knot_intervals - 1, static_cast<int>(knot_intervals * std::sqrt(size / reach)));
  const double width = knot_position(index + 1) - knot_position(index);
  const double u = (size - knot_position(index)) / width;
  const auto& left = knots_[index];
  const auto& right = knots_[index + 1];
  const auto hermite = [&](int order) {
    return left[order] + u * u * (3 - 2 * u) * (right[order] - left[order]) +
           width * u * (1 - u) * ((1 - u) * left[order + 1] - u * right[order + 1]);
  };
  return {hermite(0), t < 0 ? -hermite(1) : hermite(1)};
}

}  // namespace icasweep::theory
