#include "solver/theory/law_rule.hpp"

#include <cmath>
#include <numbers>

#include "icasweep/source_law.hpp"

namespace icasweep::theory {

// Tanh-sinh quadrature over the tail probability: its nodes crowd into both ends, where heavy tails and the edges of
// bounded laws make the quantile singular.
LawRule::LawRule(const Law& source, Accuracy accuracy) : law_(source) {
  if (source.quantiles) {
    nodes_ = source.quantiles->nodes();
    return;
  }
  const SourceLaw law(source.kurtosis);
  const double per_unit = static_cast<int>(accuracy);
  const double first = accuracy == Accuracy::full ? -3 : -2.4;
  // The sixth moment of a heavy law comes from far out in its tail.
  const double last = -first + (source.kurtosis > 0 ? 1 : 0);
  double total = 0;
  for (int index = static_cast<int>(first * per_unit); index <= last * per_unit; ++index) {
    const double odds = std::exp(std::numbers::pi * std::sinh(index / per_unit));
    const double tail = 1 / (1 + odds);
    const double weight = std::cosh(index / per_unit) * odds * tail * tail;
    const double magnitude = law.magnitude(tail);
    if (nodes_.empty() || nodes_.back().value != magnitude) nodes_.push_back({magnitude, 0});
    nodes_.back().weight += weight;
    total += weight;
  }
  for (Node& node : nodes_) node.weight /= total;
}

}  // namespace icasweep::theory
