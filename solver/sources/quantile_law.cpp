#include "icasweep/quantile_law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <numeric>

#include "icasweep/error.hpp"
#include "icasweep/source_law.hpp"
#include "solver/kernels/prelude.hpp"
#include "solver/sources/pieces.hpp"

namespace icasweep {
namespace {

// Fits a quantile function with pieces, in the order of a TwoSidedTable, and checks every value that it meets.
class PieceFitter {
 public:
  explicit PieceFitter(const std::function<double(double)>& quantile) : quantile_(quantile) {
    median_ = value_at(0.5);
    scale_ = std::abs(value_at(0.9) - value_at(0.1)) / 4;
    for (const bool upper : {false, true}) {
      for (int first = 0, width = 0; first < 1 << TwoSidedTable::side_bits; first += width) {
        width = first < far_tail ? per_octave / 4 : per_octave / 32;
        fit(upper, first, width);
      }
    }
  }

  // Where a tail falls as a power, the quantile's rise grows by one factor from each eight octaves to the next.
  double moment_limit() {
    double exponent = 0;
    for (const bool upper : {false, true}) {
      const double near = on_side(upper, 0x1p-27), middle = on_side(upper, 0x1p-35), far = on_side(upper, 0x1p-43);
      if (std::abs(middle - near) > 1e-6 * std::abs(near))
        exponent = std::max(exponent, std::log2((far - middle) / (middle - near)) / 8);
    }
    return exponent > 1e-3 ? 1 / exponent : never;
  }

  void require_rising() {
    std::ranges::sort(met_);
    const auto falls = [&](const auto& one, const auto& next) {
      return next.second < one.second - 1e-9 * (scale_ + std::abs(one.second));
    };
    if (const auto at = std::ranges::adjacent_find(met_, falls); at != met_.end()) {
      throw InputError(fmt::format("a quantile function must increase, and this falls from u = {:.6g} to u = {:.6g}",
                                   at[0].first, at[1].first));
    }
  }

  // Their values are measured from the median. Each comes with the number of the table's pieces that it fills.
  std::vector<std::pair<Piece, int>> pieces;

 private:
  static constexpr int per_octave = 1 << TwoSidedTable::piece_bits;
  static constexpr int far_tail = 22 * per_octave;  // beyond a tail probability of 0.001

  double value_at(double u) {
    const double value = quantile_(u);
    if (!(std::abs(value) < 1e100))
      throw InputError(fmt::format("it must be finite and below 1e100 in size, and at u = {:.6g} it is {}", u, value));
    return met_.emplace_back(u, value).second;
  }
  double on_side(bool upper, double tail) { return value_at(upper ? 1 - tail / 2 : tail / 2) - median_; }

  // Halves a piece until a line fits. One that holds a gap in the law stays flat, so that no draw falls in the gap.
  void fit(bool upper, int first, int width) {
    Piece piece = Piece::spanning(first, first + width, TwoSidedTable::piece_bits);
    const auto value = [&](double tail) { return on_side(upper, tail); };
    const auto misses = [&](double side) {
      const double tail = piece.middle + side * (piece.count - 1) / 2 * Piece::spacing, wanted = value(tail);
      return std::abs(piece.at(tail) - wanted) > (first < far_tail ? 5e-3 : 2e-4) * (scale_ + std::abs(wanted));
    };
    if (piece.count > 0) piece.fit(value);
    if (piece.count > 0 && std::ranges::any_of(std::array{-1.0, 0.0, 1.0}, misses)) {
      for (int half = 0; width > 1 && half < 2; ++half) fit(upper, first + half * width / 2, width / 2);
      if (width > 1) return;
      piece = {piece.middle, piece.count, value(piece.middle), 0};
    }
    pieces.emplace_back(piece, width);
  }

  const std::function<double(double)>& quantile_;
  std::vector<std::pair<double, double>> met_;
  double median_ = 0;
  double scale_ = 0;
};

}  // namespace

QuantileLaw::QuantileLaw(std::string description, const std::function<double(double)>& quantile)
    : description_(std::move(description)) {
  PieceFitter fitter(quantile);
  moment_limit_ = fitter.moment_limit();
  fitter.require_rising();
  if (moment_limit_ < 2.001)
    throw InputError("its tails are so heavy that it has no finite variance, or very nearly none");
  for (const auto& [piece, width] : fitter.pieces) {
    for (int side = -1; piece.count > 0 && side <= 1; side += 2)
      nodes_.push_back({piece.at(piece.middle + side * std::sqrt(piece.spread())), piece.count * Piece::spacing / 4});
  }
  const double mean = moment(1);
  for (Node& node : nodes_) node.value -= mean;
  const double deviation = std::sqrt(moment(2));
  if (!(deviation > 0)) throw InputError("a quantile function must increase, and this is constant");
  for (Node& node : nodes_) node.value /= deviation;
  for (const auto& [piece, width] : fitter.pieces)
    words_.emplace_back(piece_word((piece.intercept - mean) / deviation, piece.slope / deviation), width);
}

double QuantileLaw::moment(int order) const {
  double sum = 0;
  for (const auto& [value, weight] : nodes_) sum += weight * std::pow(value, order);
  return sum;
}

void QuantileLaw::append_table(std::vector<std::uint64_t>& pieces) const {
  for (const auto& [word, width] : words_) pieces.insert(pieces.end(), width, word);
}

QuantileLaw QuantileLaw::exponential() {
  return {"exponential", [](double u) { return -std::log1p(-u); }};
}

QuantileLaw QuantileLaw::student(double degrees_of_freedom) {
  namespace policies = boost::math::policies;
  const boost::math::students_t_distribution<double, policies::policy<policies::promote_double<false>>> law(
      degrees_of_freedom);
  return {fmt::format("Student's t, {} degrees of freedom", degrees_of_freedom),
          [&](double u) { return boost::math::quantile(law, u); }};
}

QuantileLaw QuantileLaw::mixture(std::span<const double> weights, std::span<const double> means,
                                 std::span<const double> deviations) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double reach = 9 * std::ranges::max(deviations);
  const double lowest = std::ranges::min(means), highest = std::ranges::max(means);
  const double margin = std::max(reach, 1e-12 * std::max(-lowest, highest));
  const auto quantile = [&](double u) {
    // By the nearer tail, which keeps its digits.
    const auto excess = [&, side = u < 0.5 ? -1 : 1](double x) {
      double tail = 0;
      for (std::size_t k = 0; k < weights.size(); ++k)
        tail += weights[k] * std::erfc(side * (x - means[k]) / deviations[k] / std::numbers::sqrt2);
      return tail / total / 2 - std::min(u, 1 - u);
    };
    std::uintmax_t evaluations = 500;
    return boost::math::tools::toms748_solve(excess, lowest - margin, highest + margin,
                                             boost::math::tools::eps_tolerance<double>(), evaluations)
        .first;
  };
  return {fmt::format("a mixture of {} Gaussians", weights.size()), quantile};
}

Law Law::of(QuantileLaw law) {
  const double kurtosis = law.kurtosis();
  return {kurtosis, std::make_shared<const QuantileLaw>(std::move(law))};
}

std::string Law::description() const {
  return quantiles ? quantiles->description() : SourceLaw(kurtosis).description();
}

}  // namespace icasweep
