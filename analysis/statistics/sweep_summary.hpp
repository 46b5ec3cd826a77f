#pragma once

#include <vector>

#include "analysis/statistics/comparison.hpp"
#include "experiments/results/results_reader.hpp"

namespace icasweep {

// One challenger and the baseline in one cell, on the trials that both have done; or a sweep's only solver, in which
// case nothing is compared.
struct CellSummary : Comparison {
  std::int64_t number = 0;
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
// Those that some cell with trials goes by.
std::set<Criterion> criteria_of(const CellList& cells);

// Works out what some trials of a sweep's runs show.
class CellSummariser {
 public:
  // Intervals are made to miss with the chance `misses`. Without a criterion, each cell gets the one that suits it.
  CellSummariser(Sweep sweep, double misses, std::optional<Criterion> criterion, bool in_detail, int curve_points = 0);

  // Of the challenger in this place and the baseline, all but the verdict; or of the run there alone.
  CellSummary pair(Place place, SolverTrials& baseline, SolverTrials& challenger);
  CellSummary alone(Place place, SolverTrials& trials);

 private:
  void add_solver(CellSummary& cell, Place place, SolverTrials& trials, const SolverTrials& other);

  Sweep sweep_;
  RankTable ranks_;
  double z_;
  std::optional<Criterion> criterion_;
  bool in_detail_;
  int curve_points_;
  RunFlagger flag_run_;
};

// For every cell that is not excluded, in the grid's order, each challenger in turn. Each solver gets a curve of up to
// `curve_points` points. The details take most of the memory; on observations they cannot be left out.
std::vector<CellSummary> summarise_cells(const ResultsReader& results, int curve_points = 0, bool in_detail = true,
                                         std::optional<Criterion> criterion = {});

// The flag for which a ranking passes a run over. Theory's flags would handicap the solvers that it describes, so
// beside others all are held to the evidence of their trials.
Flag ranking_flag(const SolverSummary& solver, Criterion criterion, bool by_evidence);
inline constexpr double tolerated_relapses = 0.05;

// One solver at its own best settings, among the runs that have one Sweep::contest_key().
struct Rank {
  std::int64_t problem = 0;
  const CellSummary* cell = nullptr;
  const SolverSummary* solver = nullptr;
  Flag flag = Flag::none;
  Criterion criterion = Criterion::settled_at;  // of the problem

  // If so, it has no settings at which settling means separation, and its times mean nothing.
  bool flagged() const { return flag != Flag::none || solver->settles_apart(); }
  double median_by(Criterion which) const { return flagged() ? unknown : solver->median_by(which).value; }
  double cost() const { return median_by(criterion); }
  // Lower is better.
  std::tuple<bool, bool, double, double> standing() const;
  double work() const { return flagged() ? unknown : solver->median_work().value; }
};

// Problem by problem, best first: by the median of the criterion, then by the share that settles.
std::vector<Rank> rank_solvers(const Sweep& sweep, const CellList& cells);

// The settings that have won a solver's race on one problem, or that lead it.
struct Winner {
  CellSummary figures;  // once it has won, of trials that did not choose it
  Flag flag = Flag::none;
};
// The same ranking, of the winners that are in these cells.
std::vector<Rank> rank_winners(const Sweep& sweep, const CellList& cells, std::span<const Winner> winners);

}  // namespace icasweep
