#include "analysis/statistics/solver_summary.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace icasweep {
namespace {

constexpr std::uint32_t diverged_key = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint32_t never_key = diverged_key - 1;
static_assert(limits::iterations < never_key);
constexpr std::uint32_t sign_bit = 0x80000000;

std::uint32_t key_of(Measure::Kind kind, double value) {
  if (kind == Measure::Kind::time)
    return value >= 0 && value < never_key ? static_cast<std::uint32_t>(value) : never_key;
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

double value_of(Measure::Kind kind, std::uint32_t key) {
  if (kind == Measure::Kind::time) return key >= never_key ? never : key;
  return std::bit_cast<float>((key & sign_bit) != 0 ? key & ~sign_bit : ~key);
}

QuantileEstimates sort_for_quantiles(std::vector<std::uint32_t>& keys, Measure::Kind kind,
                                     const RankTable::mapped_type& ranks) {
  boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
  const double lowest = kind == Measure::Kind::merit ? -never : 0;
  const auto at = [&](std::int64_t rank) {
    return rank < 0 ? lowest : rank >= std::ssize(keys) ? never : value_of(kind, keys[rank]);
  };
  QuantileEstimates quantiles;
  std::ranges::transform(ranks, quantiles.begin(), [&](const QuantileRanks& rank) {
    double value = at(rank.below);
    if (rank.fraction > 0 && std::isfinite(value)) value += rank.fraction * (at(rank.below + 1) - value);
    return Estimate{value, at(rank.low), at(rank.high)};
  });
  return quantiles;
}

// The first and last trials to settle, and others at even steps of the share between them.
std::vector<SettledBy> settled_curve(const std::vector<std::uint32_t>& sorted, std::int64_t settled, int most_points) {
  const auto points = std::min<std::int64_t>(most_points, settled);
  std::vector<SettledBy> curve;
  curve.reserve(points);
  for (std::int64_t point = 0; point < points; ++point) {
    const std::uint32_t updates = sorted[point * (settled - 1) / std::max<std::int64_t>(points - 1, 1)];
    if (!curve.empty() && curve.back().updates == updates) continue;
    curve.push_back({updates, static_cast<std::uint32_t>(std::ranges::upper_bound(sorted, updates) - sorted.begin())});
  }
  return curve;
}

std::vector<Measure> in_summary_order(Judge judge) {
  std::vector<Measure> measures = measures_of(judge);
  std::erase_if(measures, [](const Measure& measure) { return !measure.summarised; });
  std::ranges::stable_sort(measures, {}, [](const Measure& measure) {
    return std::pair(measure.kind, measure.field != &TrialSummary::settled_at);
  });
  return measures;
}

}  // namespace

const std::vector<Measure>& summarised_measures(Judge judge) {
  static const std::array lists{in_summary_order(Judge::known_sources), in_summary_order(Judge::held_out)};
  return lists.at(static_cast<std::size_t>(judge));
}

double SolverSummary::median_rescaled_contrast() const {
  const std::vector<Measure>& all = summarised_measures(Judge::held_out);
  const auto found = std::ranges::find(all, &TrialSummary::final_rescaled_contrast, &Measure::field);
  return details->measures.at(found - all.begin())[median_level].value;
}

void SolverTrials::reset(Judge judge, std::int64_t trials) {
  measures_ = &summarised_measures(judge);
  keys_.resize(measures_->size());
  for (std::vector<std::uint32_t>& keys : keys_) {
    keys.clear();
    keys.reserve(trials);
  }
}

void SolverTrials::add(const TrialSummary& trial) {
  for (std::size_t index = 0; const Measure& measure : *measures_)
    keys_[index++].push_back(key_of(measure.kind, trial.*measure.field));
  if (trial.status == Status::diverged) keys_.front().back() = diverged_key;
}

double SolverTrials::settled_at(std::int64_t trial) const {
  return value_of(Measure::Kind::time, keys_.front()[trial]);
}
bool SolverTrials::diverged(std::int64_t trial) const { return keys_.front()[trial] == diverged_key; }

void SolverTrials::summarise(SolverSummary& summary, int curve_points, RankTable& table) {
  const std::int64_t trials = summary.trials = std::ssize(keys_.front());
  if (summary.details) summary.details->measures.resize(keys_.size());
  if (trials == 0) return;
  auto [entry, is_new] = table.try_emplace(trials);
  RankTable::mapped_type& ranks = entry->second;
  for (std::size_t level = 0; is_new && level < ranks.size(); ++level)
    ranks[level] = quantile_ranks(quantile_levels[level], trials);
  for (std::size_t index = 1; summary.details && index < keys_.size(); ++index) {
    summary.details->measures[index] = sort_for_quantiles(keys_[index], (*measures_)[index].kind, ranks);
  }
  // Trials are paired by their order, so settled_at is sorted in a column that has served.
  std::vector<std::uint32_t>& sorted = keys_.back() = keys_.front();
  summary.diverged = std::ranges::count(sorted, diverged_key);
  std::ranges::replace(sorted, diverged_key, never_key);
  const QuantileEstimates quantiles = sort_for_quantiles(sorted, Measure::Kind::time, ranks);
  summary.median = quantiles[median_level];
  summary.settled = std::ranges::lower_bound(sorted, never_key) - sorted.begin();
  if (summary.details) {
    summary.details->measures.front() = quantiles;
    summary.details->curve = settled_curve(sorted, summary.settled, curve_points);
  }
  const QuantileRanks& median = ranks[median_level];
  summary.standard_errors = static_cast<double>(median.high - median.low) / std::sqrt(trials);
  summary.distinct_values = 1;
  for (std::int64_t rank = std::max<std::int64_t>(median.low, 0); rank < std::min(median.high, trials - 1); ++rank) {
    summary.distinct_values += sorted[rank] != sorted[rank + 1];
  }
}

}  // namespace icasweep
