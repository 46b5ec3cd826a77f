#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "icasweep/quantile_law.hpp"

namespace icasweep::theory {

// The value is the number of nodes to a unit of the tanh-sinh variable.
enum class Accuracy : std::uint8_t { quick = 6, full = 32 };

// A quadrature rule for the expectation of an even function of a source.
class LawRule {
 public:
  using Node = QuantileLaw::Node;

  LawRule(const Law& source, Accuracy accuracy);

  double kurtosis() const { return law_.kurtosis; }
  bool is_gaussian() const { return law_ == Law{0}; }
  const std::vector<Node>& nodes() const { return nodes_; }

  template <class Function>
  double mean(Function function) const {
    double sum = 0;
    for (const Node& node : nodes_) sum += node.weight * function(node.value);
    return sum;
  }

 private:
  Law law_;
  std::vector<Node> nodes_;
};

// ψ(t) = E cos(t s) of a source, interpolated in a table.
class CharacteristicFunction {
 public:
  // The largest |t| in the table.
  static constexpr double reach = 64;

  struct Point {
    double value;
    double slope;
  };

  explicit CharacteristicFunction(double kurtosis);

  Point operator()(double t) const;

 private:
  std::vector<std::array<double, 3>> knots_;  // ψ, ψ' and ψ''
};

}  // namespace icasweep::theory
