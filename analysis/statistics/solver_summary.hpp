#pragma once

#include <map>
#include <memory>
#include <vector>

#include "analysis/statistics/agreement.hpp"
#include "analysis/statistics/binomial.hpp"
#include "analysis/theory/flags.hpp"

namespace icasweep {

inline constexpr std::array<double, 3> quantile_levels{0.1, 0.5, 0.9};
inline constexpr std::array<std::string_view, 3> quantile_names{"q10", "median", "q90"};
inline constexpr std::size_t median_level = 1;
using QuantileEstimates = std::array<Estimate, quantile_levels.size()>;

// The measures of a summary, in its order: settled_at, first_hit, work_to_settle, the errors and the merits.
const std::vector<Measure>& summarised_measures(Judge judge);

// 0 if there is no jump.
inline std::int64_t updates_before_jump(const Run& run) {
  return run.problem.jump_at == never ? 0 : std::llround(run.problem.updates_before_jump(run.options.batch_size));
}

// All in updates. A trial that stays separated through the jump recovers at once.
inline double time_to_recover(double settled_at, double before_jump) { return std::max(0.0, settled_at - before_jump); }

// So many trials have at most this value of the criterion, in updates if that is a time.
struct CurvePoint {
  double value = 0;
  std::uint32_t trials = 0;
};

// A median, and two facts about its interval: how many distinct values lie in it, and how many standard errors it
// reaches to each side. That is not quite 1.96, since ranks are whole numbers.
struct Median : Estimate {
  int distinct_values = 0;
  double standard_errors = 0;
};

// The statistics that no verdict needs. They take more memory than all the others.
struct SolverDetails {
  std::vector<QuantileEstimates> measures;  // as summarised_measures()
  std::vector<CurvePoint> curve;
  Agreement agreement;  // where the last W is kept
};

// What one solver's trials in one cell show. A sweep may have millions of these.
struct SolverSummary : RunFlag {
  Place place = 0;
  std::int64_t batch_size = 1;
  std::int64_t iterations = 0;
  std::int64_t budget = 0;       // in samples
  std::int64_t before_jump = 0;  // updates; 0 if there is no jump
  int dimension = 2;
  bool rereads_samples = false;
  bool noisy = false;
  double z = normal_limit;  // of its intervals, which are wider where the number of trials was not fixed

  Median median;                 // of settled_at
  Median mean_ici;               // unknown on observations
  std::unique_ptr<Median> work;  // if it rereads samples
  std::int64_t trials = 0;
  std::int64_t settled = 0;
  std::int64_t diverged = 0;
  std::int64_t relapsed = 0;               // separated in their first half, and lost that in their second, with no jump
  std::int64_t late = 0;                   // never separated before the jump
  std::int64_t missing = 0;                // that end with a source in no output
  std::unique_ptr<SolverDetails> details;  // if they were asked for

  // Of held-out samples.
  double median_rescaled_contrast() const;
  Estimate median_in_samples() const { return median.times(static_cast<double>(batch_size)); }
  // The criterion of a trial that has this settled_at, in updates.
  double time_by(Criterion criterion, double settled_at) const {
    return criterion == Criterion::time_to_recover ? time_to_recover(settled_at, static_cast<double>(before_jump))
                                                   : settled_at;
  }
  // Lower is better. A time is in samples.
  Median median_by(Criterion criterion) const;
  Median median_work() const { return work ? *work : median_by(Criterion::settled_at); }
  // On observations: most trials settle, but on different components. A noisy gradient is soon within its standard
  // error, wherever W is.
  bool settles_apart() const { return 2 * settled > trials && details && details->agreement.mean() < 0.65; }
  Estimate settled_share() const { return share_of(settled, trials, z); }
  Estimate diverged_share() const { return share_of(diverged, trials, z); }
};

// Remembers the ranks of the quantiles for each number of trials, since most cells have the same number.
struct RankTable {
  using Ranks = std::array<QuantileRanks, quantile_levels.size()>;

  double misses = error_rate;  // the chance that an interval misses, at a fixed number of trials
  std::map<std::int64_t, Ranks> known{};

  const Ranks& of(std::int64_t trials);
};

// Collects one solver's trials in one cell, in 4 bytes for each measure.
class SolverTrials {
 public:
  // Starts again, with room for that many.
  void reset(Judge judge, std::int64_t trials);
  void add(const TrialSummary& trial);
  // Trials may come in any order, but those that are used must all have come.
  void set(std::int64_t trial, const TrialSummary& summary);
  SolverTrials part(TrialRange trials) const;

  std::int64_t size() const { return std::ssize(keys_.front()); }
  double settled_at(std::int64_t trial) const;
  double mean_ici(std::int64_t trial) const;
  double work(std::int64_t trial) const;
  bool diverged(std::int64_t trial) const;
  bool misses_a_source(std::int64_t trial) const { return missing_[trial]; }
  // Fills in the statistics, and the details if the summary has any. Their curve gets up to `curve_points` points.
  void summarise(SolverSummary& summary, Criterion criterion, int curve_points, RankTable& ranks) const;

 private:
  std::uint32_t key_of(std::size_t column, const TrialSummary& trial) const;
  void count_outcomes(SolverSummary& summary) const;

  const std::vector<Measure>* measures_ = nullptr;
  // [measure][trial]. A count of updates is its own key. Any other measure is kept as the bits of a float, arranged to
  // sort as the number does.
  std::vector<std::vector<std::uint32_t>> keys_;
  std::vector<bool> missing_;
};

}  // namespace icasweep
