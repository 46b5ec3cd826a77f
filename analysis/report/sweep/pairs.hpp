#pragma once

#include <deque>

#include "analysis/summary/summary.hpp"

// A summary compares each challenger with the first solver, in one cell. The report offers other pairs too.
namespace icasweep {

// One solver's figures in a pair. They are of the trials that both have done.
struct PairSide {
  const CellSummary* cell = nullptr;
  int index = 0;

  const SolverSummary& summary() const { return cell->solvers[index]; }
};

// A sweep's only solver stands on both sides.
struct SolverPair {
  const CellSummary* comparison = nullptr;  // read its solvers through `sides`
  std::array<PairSide, 2> sides;            // the baseline and the challenger

  static SolverPair of(const CellSummary& cell);
  Place place(int side) const { return sides[side].summary().place; }
};
using PairList = std::vector<SolverPair>;

// Owns the figures of the pairs that it gives. Its work is bounded, so it may give fewer than there are.
class PairJudge {
 public:
  PairJudge(const ResultsReader& results, const SweepSummary& summary, int curve_points);

  // The summary's chosen pairs, then a list for each further baseline, taken in the order of the ranking. Verdicts are
  // those that a summary would give if the sweep named that baseline first.
  std::vector<PairList> by_baseline();

  // On each of the first problems, every two solvers at their own best settings, all judged together. Empty if there
  // are no settings to choose among.
  PairList at_best_settings(std::span<const Rank> ranking);

 private:
  class Trials;

  std::vector<int> further_baselines() const;
  CellSummary& add_pair(Trials& trials, std::array<Place, 2> places, std::optional<Criterion> criterion,
                        PairList* list);

  const ResultsReader& results_;
  const SweepSummary& summary_;
  const Sweep& sweep_;
  std::vector<CellSummariser> summarisers_;  // for each criterion
  std::deque<CellSummary> comparisons_, sides_;
};

}  // namespace icasweep
