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
                                     const RankTable::Ranks& ranks) {
  boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
  const double lowest = kind == Measure::Kind::merit ? -never : 0;
  const auto at = [&](std::int64_t rank) {
    return rank < 0 ? lowest : rank >= std::ssize(keys) ? never : value_of(kind, keys[rank]);
  };
  QuantileEstimates quantiles;
  if (std::isnan(at(std::ssize(keys) - 1))) return quantiles;  // an older file does not have it for every trial
  std::ranges::transform(ranks, quantiles.begin(), [&](const QuantileRanks& rank) {
    double value = at(rank.below);
    if (rank.fraction > 0 && std::isfinite(value)) value += rank.fraction * (at(rank.below + 1) - value);
    return Estimate{value, at(rank.low), at(rank.high)};
  });
  return quantiles;
}

// The lowest and the highest finite values, and others at even steps of the share between them.
std::vector<CurvePoint> curve_of(const std::vector<std::uint32_t>& sorted, Measure::Kind kind, int most_points) {
  const std::int64_t finite = std::ranges::lower_bound(sorted, key_of(kind, never)) - sorted.begin();
  const auto points = std::min<std::int64_t>(most_points, finite);
  std::vector<CurvePoint> curve;
  curve.reserve(points);
  for (std::int64_t point = 0; point < points; ++point) {
    const std::uint32_t key = sorted[point * (finite - 1) / std::max<std::int64_t>(points - 1, 1)];
    if (!curve.empty() && curve.back().value == value_of(kind, key)) continue;
    curve.push_back(
        {value_of(kind, key), static_cast<std::uint32_t>(std::ranges::upper_bound(sorted, key) - sorted.begin())});
  }
  return curve;
}

Median median_of(const std::vector<std::uint32_t>& sorted, const QuantileEstimates& quantiles,
                 const QuantileRanks& ranks) {
  Median median{quantiles[median_level], 1, static_cast<double>(ranks.high - ranks.low) / std::sqrt(sorted.size())};
  for (std::int64_t rank = std::max<std::int64_t>(ranks.low, 0); rank < std::min(ranks.high, std::ssize(sorted) - 1);
       ++rank) {
    median.distinct_values += sorted[rank] != sorted[rank + 1] ? 1 : 0;
  }
  return median;
}

enum KeyColumn : std::size_t { settled_column, first_hit_column, work_column, final_ici_column, mean_ici_column };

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

Median SolverSummary::median_by(Criterion criterion) const {
  if (criterion == Criterion::mean_ici) return mean_ici ? *mean_ici : Median();
  Median time = median;
  for (double* part : {&time.value, &time.low, &time.high}) {
    if (!std::isnan(*part)) *part = time_by(criterion, *part) * static_cast<double>(batch_size);
  }
  return time;
}

void SolverTrials::reset(Judge judge, std::int64_t trials) {
  measures_ = &summarised_measures(judge);
  keys_.resize(measures_->size());
  missing_.clear();
  for (std::vector<std::uint32_t>& keys : keys_) {
    keys.clear();
    keys.reserve(trials);
  }
}

void SolverTrials::set(std::int64_t trial, const TrialSummary& summary) {
  for (std::size_t index = 0; const Measure& measure : *measures_) {
    std::vector<std::uint32_t>& keys = keys_[index++];
    const std::uint32_t key = key_of(measure.kind, summary.*measure.field);
    if (trial > std::ssize(keys)) keys.resize(trial);
    trial == std::ssize(keys) ? keys.push_back(key) : void(keys[trial] = key);
  }
  if (trial >= std::ssize(missing_)) missing_.resize(trial + 1);
  missing_[trial] = summary.final_missed > 0;
  if (summary.status == Status::diverged) keys_.front()[trial] = diverged_key;
}

SolverTrials SolverTrials::part(TrialRange trials) const {
  SolverTrials copy;
  copy.measures_ = measures_;
  copy.missing_.assign(missing_.begin() + trials.first, missing_.begin() + trials.end());
  for (const std::vector<std::uint32_t>& keys : keys_)
    copy.keys_.emplace_back(keys.begin() + trials.first, keys.begin() + trials.end());
  return copy;
}

const RankTable::Ranks& RankTable::of(std::int64_t trials) {
  const auto [entry, is_new] = known.try_emplace(trials);
  for (std::size_t level = 0; is_new && level < quantile_levels.size(); ++level)
    entry->second[level] = quantile_ranks(quantile_levels[level], trials, misses);
  return entry->second;
}

double SolverTrials::settled_at(std::int64_t trial) const {
  return value_of(Measure::Kind::time, keys_.front()[trial]);
}
double SolverTrials::mean_ici(std::int64_t trial) const {
  return value_of(Measure::Kind::error, keys_[mean_ici_column][trial]);
}
double SolverTrials::work(std::int64_t trial) const { return value_of(Measure::Kind::work, keys_[work_column][trial]); }
bool SolverTrials::diverged(std::int64_t trial) const { return keys_.front()[trial] == diverged_key; }

void SolverTrials::summarise(SolverSummary& summary, Criterion criterion, int curve_points, RankTable& table) {
  const std::int64_t trials = summary.trials = size();
  if (summary.details) summary.details->measures.resize(keys_.size());
  if (trials == 0) return;
  const RankTable::Ranks& ranks = table.of(trials);
  for (std::int64_t trial = 0; summary.before_jump == 0 && trial < trials; ++trial) {
    const double half = static_cast<double>(summary.iterations) / 2;
    summary.relapsed += keys_[first_hit_column][trial] <= half && keys_[settled_column][trial] > half ? 1 : 0;
  }
  if (summary.before_jump > 0)
    summary.late =
        std::ranges::count_if(keys_[first_hit_column], [&](std::uint32_t hit) { return hit > summary.before_jump; });
  summary.missing = std::count(missing_.begin(), missing_.end(), true);
  summary.diverged = std::ranges::count(keys_[settled_column], diverged_key);
  std::vector<std::uint32_t> copy;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    const Measure& measure = (*measures_)[index];
    const bool is_mean = measure.field == &TrialSummary::mean_ici;
    const bool decides = criterion == Criterion::mean_ici ? is_mean : index == settled_column;
    const bool compared = decides || index == settled_column || (index == work_column && summary.rereads_samples);
    if (!compared && !summary.details && !(is_mean && summary.noisy)) continue;
    // Trials are paired by their order.
    std::vector<std::uint32_t>& sorted = compared ? copy = keys_[index] : keys_[index];
    if (index == settled_column) std::ranges::replace(sorted, diverged_key, never_key);
    const QuantileEstimates quantiles = sort_for_quantiles(sorted, measure.kind, ranks);
    if (summary.details) summary.details->measures[index] = quantiles;
    if (summary.details && decides) summary.details->curve = curve_of(sorted, measure.kind, curve_points);
    if (!compared && !is_mean) continue;
    const Median median = median_of(sorted, quantiles, ranks[median_level]);
    if (index != settled_column) (is_mean ? summary.mean_ici : summary.work) = std::make_unique<Median>(median);
    if (index != settled_column) continue;
    summary.median = median;
    summary.settled = std::ranges::lower_bound(sorted, never_key) - sorted.begin();
  }
}

}  // namespace icasweep
