#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "icasweep/trial_summary.hpp"

// Every interval and test here rests on counts, so none assumes anything of the distributions.
namespace icasweep {

// The share of intervals that miss the true value, and of sweeps that have any false verdict.
inline constexpr double error_rate = 0.05;
inline constexpr double normal_limit = 1.959963984540054;  // normal_limit_for(error_rate)
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// A value with its 95% interval.
struct Estimate {
  double value = unknown;
  double low = unknown;
  double high = unknown;

  Estimate times(double factor) const { return {value * factor, low * factor, high * factor}; }
  Estimate over(double divisor) const { return {value / divisor, low / divisor, high / divisor}; }
};

// count / total, with Wilson's interval.
Estimate share_of(std::int64_t count, std::int64_t total, double z = normal_limit);

// The z that a standard normal variable exceeds in size with this chance.
double normal_limit_for(double misses);

// Where a quantile and its interval lie among sorted values, counting from 0.
struct QuantileRanks {
  std::int64_t below = 0;
  double fraction = 0;    // of the way to the next value, as in NumPy's default
  std::int64_t low = 0;   // -1 if the values are too few to give this limit
  std::int64_t high = 0;  // the number of values, if they are too few to give this one
};
QuantileRanks quantile_ranks(double level, std::int64_t count, double misses = error_rate);

// The pairs of trials in which one solver did better than the other. The rest are ties.
struct PairCounts {
  std::int64_t wins = 0;  // of the challenger
  std::int64_t losses = 0;
};

// The exact two-sided p-value. For a yes-or-no outcome this is McNemar's test.
double sign_test(PairCounts pairs);

// Holm's adjusted p-values, which hold however the tests depend on each other.
std::vector<double> holm_adjusted(std::span<const double> p_values);

}  // namespace icasweep
