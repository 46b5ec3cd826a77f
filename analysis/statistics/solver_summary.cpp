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

std::uint32_t sort_key(Measure::Kind kind, double value) {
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
  const std::int64_t finite = std::ranges::lower_bound(sorted, sort_key(kind, never)) - sorted.begin();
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

// As in summarised_measures(). The last two are those of known sources.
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
  if (criterion == Criterion::mean_ici) return mean_ici;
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

std::uint32_t SolverTrials::key_of(std::size_t column, const TrialSummary& trial) const {
  const Measure& measure = (*measures_)[column];
  return column == settled_column && trial.status == Status::diverged ? diverged_key
                                                                      : sort_key(measure.kind, trial.*measure.field);
}

void SolverTrials::add(const TrialSummary& trial) {
  for (std::size_t column = 0; column < keys_.size(); ++column) keys_[column].push_back(key_of(column, trial));
  missing_.push_back(trial.final_missed > 0);
}

void SolverTrials::set(std::int64_t trial, const TrialSummary& summary) {
  while (size() <= trial) add(summary);  // it also holds the places of the trials that are still to come
  for (std::size_t column = 0; column < keys_.size(); ++column) keys_[column][trial] = key_of(column, summary);
  missing_[trial] = summary.final_missed > 0;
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

void SolverTrials::count_outcomes(SolverSummary& summary) const {
  const double half = static_cast<double>(summary.iterations) / 2;
  for (std::int64_t trial = 0; trial < size(); ++trial) {
    const std::uint32_t first_hit = keys_[first_hit_column][trial], settled_at = keys_[settled_column][trial];
    summary.settled += settled_at < never_key;
    summary.diverged += settled_at == diverged_key;
    summary.missing += missing_[trial];
    summary.relapsed += summary.before_jump == 0 && first_hit <= half && settled_at > half;
    summary.late += summary.before_jump > 0 && first_hit > summary.before_jump;
  }
}

void SolverTrials::summarise(SolverSummary& summary, Criterion criterion, int curve_points, RankTable& table) const {
  summary.trials = size();
  if (summary.details) summary.details->measures.resize(keys_.size());
  if (size() == 0) return;
  count_outcomes(summary);
  if (summary.rereads_samples) summary.work = std::make_unique<Median>();

  const RankTable::Ranks& ranks = table.of(size());
  const std::size_t curve_column = criterion == Criterion::mean_ici ? mean_ici_column : settled_column;
  std::vector<std::uint32_t> sorted;
  for (std::size_t column = 0; column < keys_.size(); ++column) {
    const Measure& measure = (*measures_)[column];
    Median* const median = column == settled_column                   ? &summary.median
                           : column == work_column                    ? summary.work.get()
                           : measure.field == &TrialSummary::mean_ici ? &summary.mean_ici
                                                                      : nullptr;
    if (median == nullptr && !summary.details) continue;
    sorted = keys_[column];
    if (column == settled_column) std::ranges::replace(sorted, diverged_key, never_key);
    const QuantileEstimates quantiles = sort_for_quantiles(sorted, measure.kind, ranks);
    if (median != nullptr) *median = median_of(sorted, quantiles, ranks[median_level]);
    if (!summary.details) continue;
    summary.details->measures[column] = quantiles;
    if (column == curve_column) summary.details->curve = curve_of(sorted, measure.kind, curve_points);
  }
}

}  // namespace icasweep
