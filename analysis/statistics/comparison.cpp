#include "analysis/statistics/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace icasweep {
namespace {

// Pairs of trials, by whether each is above its solver's median: [baseline][challenger].
using MedianTable = std::array<std::array<double, 2>, 2>;

// Where many trials tie, a median moves in jumps, which the other solver's do not cancel. Its interval is then neither
// rescaled nor narrowed by the correlation.
bool moves_smoothly(const Median& median) { return median.distinct_values >= 8; }

// Two sample medians are correlated as the indicators of lying above them are. A positive value narrows the
// interval, so it is shrunk by Newcombe's continuity correction.
double correlation_of_medians(const MedianTable& pairs) {
  const double a = pairs[0][0], b = pairs[0][1], c = pairs[1][0], d = pairs[1][1];
  const double margins = (a + b) * (c + d) * (a + c) * (b + d);
  if (margins == 0) return 0;
  const double cross = a * d - b * c;
  return (cross > 0 ? std::max(0.0, cross - (a + b + c + d) / 2) : cross) / std::sqrt(margins);
}

// What is compared: a criterion or, for settling, the work.
struct Cost {
  Criterion criterion;
  bool in_work = false;

  Median median(const SolverSummary& solver) const {
    return in_work ? solver.median_work() : solver.median_by(criterion);
  }
  double of(const SummarisedTrials& solver, std::int64_t trial) const {
    return in_work && solver.summary.work ? solver.trials.work(trial) : cost_of(solver, criterion, trial);
  }
};

// A median, and the finite, positive value that stands for it in a ratio. "Never" becomes the latest time at which a
// trial can settle, and a diverged trial's ICI the worst possible one. A time of 0 becomes one update of either solver.
struct RatioTerm {
  Median median;
  Estimate finite;
  double margin_scale;

  RatioTerm(const SolverSummary& solver, const SolverSummary& other, Cost cost)
      : median(cost.median(solver)), margin_scale(moves_smoothly(median) ? solver.z / median.standard_errors : 1) {
    const bool is_time = cost.criterion != Criterion::mean_ici;
    const double latest = solver.time_by(cost.criterion, static_cast<double>(latest_settling(solver.iterations)));
    const double worst =
        is_time ? latest * static_cast<double>(solver.batch_size) : solver.dimension * (solver.dimension - 1.0);
    const double least = is_time ? static_cast<double>(std::max(solver.batch_size, other.batch_size)) : 1e-40;
    const auto term = [&](double value) { return std::max(value == never ? worst : value, least); };
    finite = {term(median.value), term(median.low), term(median.high)};
  }
};

// The lower limit of top / bottom. The margins of the two medians add as their standard errors would, in logarithms
// (Zou and Donner's recovery of variance estimates).
double lowest_ratio(const RatioTerm& top, const RatioTerm& bottom, double correlation) {
  if (bottom.median.high == never) return unknown;
  const Estimate &above = top.finite, &below = bottom.finite;
  // In work, a trial that settles may cost more than the least that one which does not has cost.
  const double down = top.margin_scale * std::max(0.0, std::log(above.value / above.low));
  const double up = bottom.margin_scale * std::log(below.high / below.value);
  return above.value / below.value * std::exp(-std::sqrt(down * down + up * up - 2 * correlation * down * up));
}

SpeedUp speed_up_of(const SummarisedTrials& first, const SummarisedTrials& second, Cost cost) {
  const RatioTerm baseline(first.summary, second.summary, cost), challenger(second.summary, first.summary, cost);
  const bool baseline_never = baseline.median.value == never, challenger_never = challenger.median.value == never;
  if ((baseline_never && challenger_never) || std::isnan(baseline.median.value + challenger.median.value)) return {};
  MedianTable pairs{};
  for (std::int64_t trial = 0; trial < first.summary.trials; ++trial)
    ++pairs[cost.of(first, trial) > baseline.median.value][cost.of(second, trial) > challenger.median.value];
  const bool smooth = moves_smoothly(baseline.median) && moves_smoothly(challenger.median);
  const double correlation = std::min(correlation_of_medians(pairs), smooth ? 1.0 : 0.0);
  // A median of 0 stands as one update, so the ratio is then a bound too.
  const bool first_higher = baseline.median.value > challenger.median.value;
  const bool is_bound =
      baseline_never || challenger_never || (baseline.median.value == 0) != (challenger.median.value == 0);
  return {{baseline.finite.value / challenger.finite.value, lowest_ratio(baseline, challenger, correlation),
           1 / lowest_ratio(challenger, baseline, correlation)},
          !is_bound      ? SpeedUpKind::estimate
          : first_higher ? SpeedUpKind::at_least
                         : SpeedUpKind::at_most};
}

// Lower costs are better.
void count_pair(PairCounts& pairs, double baseline, double challenger) {
  pairs.wins += challenger < baseline;
  pairs.losses += challenger > baseline;
}

// Whether the challenger, or else the baseline, diverges or stays unsettled more often. The test is not adjusted for
// the number of cells. With millions of trials any difference is significant, so it must also come to 1% of the trials.
bool fails_more(const Comparison& pairs, bool challenger) {
  return std::ranges::any_of(std::array{pairs.settling, pairs.surviving}, [&](PairCounts counts) {
    const std::int64_t more = challenger ? counts.losses - counts.wins : counts.wins - counts.losses;
    return 100 * more >= pairs.trials && sign_test(counts) <= error_rate;
  });
}

// Whether the medians bear out the pairs. They are a crude guide where the loser fails more often, so then it is enough
// that they do not point the other way. What is unknown compares false, and so does not object.
bool medians_agree(const Comparison& pairs, bool challenger_leads) {
  const SpeedUp& ratio = pairs.speed_up;
  const double gain = challenger_leads ? ratio.value : 1 / ratio.value;
  if (fails_more(pairs, !challenger_leads)) return !(gain < 1);
  return !(gain <= 1) && !((challenger_leads ? ratio.low : 1 / ratio.high) <= 1);
}

// "Helps" and "harms" need a significant adjusted p-value. The other conditions can only withhold such a verdict, so
// they add no false ones.
std::pair<Verdict, Doubt> judge(const Comparison& pairs) {
  constexpr double negligible = 0.05;
  const bool leads = pairs.sooner.wins > pairs.sooner.losses;
  if (pairs.speed_up.low >= 1 - negligible && pairs.speed_up.high <= 1 + negligible && !fails_more(pairs, true) &&
      !fails_more(pairs, false)) {
    return {Verdict::no_effect, Doubt::none};
  }
  const Doubt doubt = pairs.ties() == pairs.trials          ? Doubt::all_ties
                      : pairs.adjusted_p_value > error_rate ? Doubt::within_chance
                      : !medians_agree(pairs, leads)        ? Doubt::median_disagrees
                      : fails_more(pairs, leads) ? (leads ? Doubt::faster_but_fails : Doubt::slower_but_rescues)
                                                 : Doubt::none;
  return {doubt != Doubt::none ? Verdict::unclear : leads ? Verdict::helps : Verdict::harms, doubt};
}

}  // namespace

double cost_of(const SummarisedTrials& solver, Criterion criterion, std::int64_t trial) {
  if (criterion == Criterion::mean_ici) return solver.trials.mean_ici(trial);
  return solver.summary.time_by(criterion, solver.trials.settled_at(trial)) *
         static_cast<double>(solver.summary.batch_size);
}

Criterion criterion_for(const Problem& problem, const SolverTrials& baseline, const SolverTrials& challenger) {
  // Swapping the two trials of a pair changes nothing here, so the choice cannot bias the sign test.
  std::int64_t settling = 0;
  for (std::int64_t trial = 0; problem.is_noisy() && trial < baseline.size(); ++trial)
    settling += std::min(baseline.settled_at(trial), challenger.settled_at(trial)) < never ? 1 : 0;
  if (problem.drift != 0 || (problem.is_noisy() && 2 * settling <= baseline.size())) return Criterion::mean_ici;
  return problem.jump_at != never ? Criterion::time_to_recover : Criterion::settled_at;
}

Comparison compare(const SummarisedTrials& baseline, const SummarisedTrials& challenger, Criterion criterion) {
  const SolverSummary &first = baseline.summary, &second = challenger.summary;
  Comparison pairs;
  pairs.criterion = criterion;
  pairs.trials = first.trials;
  if (pairs.trials == 0) return pairs;

  const Cost cost{criterion};
  const bool is_time = criterion != Criterion::mean_ici;
  for (std::int64_t trial = 0; trial < pairs.trials; ++trial) {
    const double before = cost.of(baseline, trial), after = cost.of(challenger, trial);
    // Rounding alone moves a mean_ici by less than this.
    if (is_time || std::max(before, after) > (1 + 1e-4) * std::min(before, after))
      count_pair(pairs.sooner, before, after);
    count_pair(pairs.settling, is_time ? before == never : baseline.trials.misses_a_source(trial),
               is_time ? after == never : challenger.trials.misses_a_source(trial));
    count_pair(pairs.surviving, baseline.trials.diverged(trial), challenger.trials.diverged(trial));
  }
  pairs.p_value = sign_test(pairs.sooner);
  if (first.budget == second.budget) {
    pairs.speed_up = speed_up_of(baseline, challenger, cost);
    // Work is counted only from the start to settling.
    if (first.work || second.work)
      pairs.in_work = std::make_unique<SpeedUp>(
          criterion == Criterion::settled_at ? speed_up_of(baseline, challenger, {criterion, true}) : SpeedUp());
  }
  pairs.doubt = first.budget != second.budget                    ? Doubt::unequal_budgets
                : is_time && first.settled + second.settled == 0 ? Doubt::nothing_settles
                                                                 : Doubt::none;
  return pairs;
}

void judge_together(const std::vector<Comparison*>& comparisons, double looks) {
  std::vector<double> sooner, surviving;
  for (const Comparison* pairs : comparisons) {
    if (pairs->trials == 0) continue;
    sooner.push_back(looks * pairs->p_value);
    surviving.push_back(looks * sign_test(pairs->surviving));
  }
  sooner = holm_adjusted(sooner);
  surviving = holm_adjusted(surviving);
  for (std::size_t test = 0; Comparison* pairs : comparisons) {
    if (pairs->trials == 0) continue;
    pairs->adjusted_p_value = sooner[test];
    pairs->diverges_more = surviving[test++] <= error_rate && pairs->surviving.losses > pairs->surviving.wins &&
                           pairs->doubt != Doubt::unequal_budgets;
    if (pairs->doubt == Doubt::none) std::tie(pairs->verdict, pairs->doubt) = judge(*pairs);
  }
}

}  // namespace icasweep
