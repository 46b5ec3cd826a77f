#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace icasweep {

// A law of any shape, centred and scaled to variance 1. It is held as straight pieces of its quantile function, of
// which the finest hold 1/2048 of the probability.
class QuantileLaw {
 public:
  struct Node {
    double value;
    double weight;
  };

  // `quantile` takes u from (0, 1). Throws InputError if it falls, is not finite, or gives no finite variance.
  QuantileLaw(std::string description, const std::function<double(double)>& quantile);

  static QuantileLaw exponential();
  static QuantileLaw student(double degrees_of_freedom);
  // Of Gaussians. The three lists are equally long, and the weights need not add up to 1.
  static QuantileLaw mixture(std::span<const double> weights, std::span<const double> means,
                             std::span<const double> deviations);

  const std::string& description() const { return description_; }
  // The moments of lower orders are finite. The others are finite only because draws cannot reach the far tails.
  double moment_limit() const { return moment_limit_; }
  double kurtosis() const { return moment(4) - 3; }
  double moment(int order) const;
  // A quadrature rule.
  const std::vector<Node>& nodes() const { return nodes_; }
  // Adds the table from which the kernels draw.
  void append_table(std::vector<std::uint64_t>& pieces) const;

 private:
  std::string description_;
  double moment_limit_;
  std::vector<Node> nodes_;
  std::vector<std::pair<std::uint64_t, int>> words_;  // each with the number of pieces that it fills
};

// The law of one source: the SourceLaw of that excess kurtosis, unless it has quantiles of its own.
struct Law {
  double kurtosis = -1.2;
  std::shared_ptr<const QuantileLaw> quantiles{};

  static Law of(QuantileLaw law);
  std::string description() const;
  auto operator<=>(const Law&) const = default;
};

}  // namespace icasweep
