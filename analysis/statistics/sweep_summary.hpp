#pragma once

#include <functional>
#include <set>
#include <vector>

#include "analysis/statistics/comparison.hpp"
#include "experiments/results/results_reader.hpp"

namespace icasweep {

// One challenger and the baseline in one cell, on the trials that both have done; or a sweep's only solver, in which
// case nothing is compared.
struct CellSummary : Comparison {
  std::int64_t number = 0;
  std::int64_t pending = 0;  // trials that one of the solvers has still to do
  std::int64_t skipped = 0;  // trials that the sweep's `stop` has found needless
  std::vector<SolverSummary> solvers;

  const SolverSummary& baseline() const { return solvers.front(); }
  const SolverSummary& challenger() const { return solvers.back(); }
  Place place() const { return challenger().place; }
  const RunFlag& flag() const {
    return challenger().flag != Flag::none ? challenger() : baseline().flag != Flag::none ? baseline() : challenger();
  }
};

using CellList = std::vector<const CellSummary*>;
// The criteria by which these cells are judged. Cells with no trials do not count.
std::set<Criterion> criteria_of(const CellList& cells);

// Summarises the trials of a sweep's runs.
class CellSummariser {
 public:
  // Intervals are made to miss with the chance `misses`. Without a criterion, each cell gets the one that suits it.
  CellSummariser(Sweep sweep, double misses, std::optional<Criterion> criterion, int curve_points = 0);

  // The challenger in this place against the baseline, with all but the verdict; or the run in this place alone.
  CellSummary pair(Place place, const SolverTrials& baseline, const SolverTrials& challenger, bool in_detail = false);
  CellSummary alone(Place place, const SolverTrials& trials, bool in_detail = false);

 private:
  void add_solver(CellSummary& cell, Place place, const SolverTrials& trials, const SolverTrials& other,
                  bool in_detail);

  Sweep sweep_;
  RankTable ranks_;
  double z_;
  std::optional<Criterion> criterion_;

  int curve_points_;
  RunFlagger flag_run_;
};

// The places of the challengers, cell by cell, in every cell that is not excluded. A solver that is alone counts as
// one.
std::vector<Place> challenger_places(const Sweep& sweep);

// Gives `take` the summary of each of these challengers in turn, with all but its verdict. Cells that follow one
// another are read together, which is much faster.
void summarise_places(const ResultsReader& results, std::span<const Place> places, CellSummariser& summarise,
                      const std::function<bool(Place)>& in_detail, const std::function<void(CellSummary)>& take);

// Adds the agreement of the trials to the cells that have details, if the file keeps each trial's last W.
void measure_agreement(const ResultsReader& results, std::span<CellSummary> cells);

}  // namespace icasweep
