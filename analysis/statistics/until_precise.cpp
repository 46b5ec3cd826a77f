#include <algorithm>

#include "analysis/statistics/contest.hpp"
#include "analysis/statistics/looks.hpp"

namespace icasweep {
namespace {

// Also true of a median that is clearly never.
bool is_tight(const Estimate& estimate, double within) {
  return estimate.high <= estimate.value * (1 + within) && estimate.low >= estimate.value / (1 + within);
}

class UntilPrecise final : public Contest {
 public:
  explicit UntilPrecise(Referee& referee) : referee_(referee) {}

  bool decide() override {
    const Sweep& sweep = referee_.sweep;
    const std::int64_t trials = entrants.front().wanted;
    if (trials == sweep.trials() || (trials > 0 && is_precise(summary_of(trials), sweep.stop()->within))) return false;
    for (Entrant& entrant : entrants)
      entrant.wanted = trials == 0 ? first_round(sweep) : std::min(round_after(trials), sweep.trials());
    return true;
  }

 private:
  CellSummary summary_of(std::int64_t trials) {
    SolverTrials baseline = entrants.front().trials->part({0, trials});
    if (entrants.size() == 1) return referee_.summarise.alone(entrants.front().place, baseline);
    SolverTrials challenger = entrants.back().trials->part({0, trials});
    CellSummary cell = referee_.summarise.pair(entrants.back().place, baseline, challenger);
    // Holm's method will ask no more than this, whatever the other cells show.
    judge_together({&cell}, static_cast<double>(count_looks(referee_.sweep) * referee_.comparisons));
    return cell;
  }

  Referee& referee_;
};

}  // namespace

bool has_tight_figures(const CellSummary& cell, double within) {
  if (cell.speed_up.kind == SpeedUpKind::estimate) return is_tight(cell.speed_up, within);
  return std::ranges::all_of(
      cell.solvers, [&](const SolverSummary& solver) { return is_tight(solver.median_by(cell.criterion), within); });
}

bool is_precise(const CellSummary& cell, double within) {
  if (!has_tight_figures(cell, within)) return false;
  const bool may_clear = cell.doubt == Doubt::within_chance || cell.doubt == Doubt::median_disagrees;
  if (cell.verdict != Verdict::unclear) return true;
  const auto never_settles = [&](const SolverSummary& solver) {
    return solver.median_by(cell.criterion).value == never;
  };
  if (!std::ranges::all_of(cell.solvers, never_settles)) return !may_clear || has_tight_figures(cell, within / 2);
  return std::ranges::all_of(cell.solvers, [&](const SolverSummary& solver) {
    const Estimate share = solver.settled_share();
    return share.high - share.value <= within && share.value - share.low <= within;
  });
}

std::unique_ptr<Contest> until_precise(Referee& referee, std::vector<Entrant> entrants) {
  auto contest = std::make_unique<UntilPrecise>(referee);
  contest->entrants = std::move(entrants);
  return contest;
}

}  // namespace icasweep
