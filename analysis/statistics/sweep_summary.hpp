#pragma once

#include <vector>

#include "analysis/statistics/comparison.hpp"
#include "experiments/results/results_reader.hpp"

namespace icasweep {

// One challenger and the baseline in one cell, on the trials that both have done; or a sweep's only solver, in which
// case nothing is compared.
struct CellSummary : Comparison {
  std::int64_t number = 0;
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

// For every cell that is not excluded, in the grid's order, each challenger in turn. Each solver gets a curve of up to
// `curve_points` points. The details take most of the memory; on observations they cannot be left out.
std::vector<CellSummary> summarise_cells(const ResultsReader& results, int curve_points = 0, bool in_detail = true,
                                         std::optional<Criterion> criterion = {});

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
  double work() const { return flagged() ? unknown : solver->median_work().value; }
};

// Problem by problem, best first: by the median of the criterion, then by the share that settles.
std::vector<Rank> rank_solvers(const Sweep& sweep, const CellList& cells);

}  // namespace icasweep
