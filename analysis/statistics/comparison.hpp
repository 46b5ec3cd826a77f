#pragma once

#include "analysis/statistics/solver_summary.hpp"

// A challenger against the baseline, on the same trials. Nothing else knows of pairs.
namespace icasweep {

enum class SpeedUpKind : std::uint8_t {
  undefined,  // both medians are never
  estimate,
  at_least,  // the baseline's median is never, and the latest time at which it could have settled stands for it;
             // or the challenger's is 0, and one update stands for it
  at_most,   // the reverse
};
inline constexpr std::array<std::string_view, 4> speed_up_kind_names{"undefined", "estimate", "at_least", "at_most"};

// The baseline's median of the criterion over the challenger's; times are in samples. A limit that the trials cannot
// give is unknown.
struct SpeedUp : Estimate {
  SpeedUpKind kind = SpeedUpKind::undefined;
};

enum class Verdict : std::uint8_t { helps, harms, no_effect, unclear };
inline constexpr std::array<std::string_view, 4> verdict_names{"helps", "harms", "no effect", "unclear"};

// The reason for an unclear verdict.
enum class Doubt : std::uint8_t {
  none,
  no_trials,
  unequal_budgets,
  nothing_settles,
  all_ties,
  within_chance,
  median_disagrees,    // one solver wins most pairs, but the speed-up does not show it
  faster_but_fails,    // the challenger wins most pairs, but more of its trials diverge or stay unsettled
  slower_but_rescues,  // the reverse
};
inline constexpr auto doubt_names = std::to_array<std::string_view>(
    {"", "no trials yet", "unequal budgets", "nothing settles", "all pairs tie", "no clear winner",
     "not borne out by the medians", "faster but fails more often", "slower but fails less often"});

inline std::string_view name_of(SpeedUpKind kind) { return speed_up_kind_names[static_cast<int>(kind)]; }
inline std::string_view name_of(Verdict verdict) { return verdict_names[static_cast<int>(verdict)]; }
inline std::string_view name_of(Doubt doubt) { return doubt_names[static_cast<int>(doubt)]; }
inline std::string_view name_of(Criterion criterion) { return criterion_names[static_cast<int>(criterion)]; }

// The part of a comparison that depends on all the others of its sweep.
struct Judgement {
  double adjusted_p_value = unknown;
  bool diverges_more = false;  // the challenger, beyond chance
  Verdict verdict = Verdict::unclear;
  Doubt doubt = Doubt::no_trials;
};

struct Comparison : Judgement {
  Criterion criterion = Criterion::settled_at;
  std::int64_t trials = 0;
  SpeedUp speed_up;
  std::unique_ptr<SpeedUp> in_work;  // if a solver rereads samples
  PairCounts sooner;                 // one solver was better by the criterion
  PairCounts settling;               // one alone settled or, under mean_ici, missed no source
  PairCounts surviving;              // one alone did not diverge
  double p_value = unknown;

  SpeedUp work_speed_up() const { return in_work ? *in_work : criterion == Criterion::mean_ici ? SpeedUp() : speed_up; }
  std::int64_t ties() const { return trials - sooner.wins - sooner.losses; }
};

// One solver's trials, and their summary.
struct SummarisedTrials {
  const SolverTrials& trials;
  const SolverSummary& summary;
};

// One trial's value of the criterion. Lower is better, and a time is in samples.
double cost_of(const SummarisedTrials& solver, Criterion criterion, std::int64_t trial);

// The criterion that suits a problem and these trials of it. Give a solver that is alone as both.
Criterion criterion_for(const Problem& problem, const SolverTrials& baseline, const SolverTrials& challenger);

// Fills in all but the verdict, which depends on the other comparisons of the sweep.
Comparison compare(const SummarisedTrials& baseline, const SummarisedTrials& challenger,
                   Criterion criterion = Criterion::settled_at);
// Gives the verdicts, allowing for how many comparisons there are, and for the looks at which each could have ended.
void judge_together(const std::vector<Comparison*>& comparisons, double looks = 1);

}  // namespace icasweep
