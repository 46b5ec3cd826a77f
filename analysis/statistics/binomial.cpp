#include "analysis/statistics/binomial.hpp"

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace icasweep {
namespace {

// P(B ≤ successes), B being binomial.
double binomial_cdf(std::int64_t successes, std::int64_t count, double chance) {
  if (successes >= count) return 1;
  const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_double;
  return boost::math::ibetac(static_cast<double>(successes + 1), static_cast<double>(count - successes), chance,
                             in_double);
}

}  // namespace

Estimate share_of(std::int64_t count, std::int64_t total, double z) {
  if (total == 0) return {};
  const auto n = static_cast<double>(total);
  const double share = static_cast<double>(count) / n;
  const double centre = (n * share + z * z / 2) / (n + z * z);
  const double reach = z * std::sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);
  return {share, count == 0 ? 0 : centre - reach, count == total ? 1 : centre + reach};
}

double normal_limit_for(double misses) {
  return misses == error_rate ? normal_limit : std::numbers::sqrt2 * boost::math::erfc_inv(misses);
}

QuantileRanks quantile_ranks(double level, std::int64_t count, double misses) {
  // The value of rank r exceeds the true quantile when at most r values fall below that quantile.
  const auto first_rank_reaching = [&](double chance) {
    using Counter = boost::counting_iterator<std::int64_t>;
    return *std::partition_point(Counter(0), Counter(count),
                                 [&](std::int64_t rank) { return binomial_cdf(rank, count, level) < chance; });
  };
  const double place = level * static_cast<double>(count - 1);
  return {.below = static_cast<std::int64_t>(place),
          .fraction = place - std::floor(place),
          .low = first_rank_reaching(misses / 2) - 1,
          .high = first_rank_reaching(1 - misses / 2)};
}

double sign_test(PairCounts pairs) {
  return std::min(1.0, 2 * binomial_cdf(std::min(pairs.wins, pairs.losses), pairs.wins + pairs.losses, 0.5));
}

std::vector<double> holm_adjusted(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted(order.size());
  auto tests_left = static_cast<double>(order.size());
  double largest = 0;
  for (const std::size_t test : order) {
    largest = std::max(largest, tests_left-- * p_values[test]);
    adjusted[test] = std::min(1.0, largest);
  }
  return adjusted;
}

}  // namespace icasweep
