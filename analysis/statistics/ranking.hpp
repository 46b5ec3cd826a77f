#pragma once

#include "analysis/statistics/sweep_summary.hpp"

// Each solver at its own best settings.
namespace icasweep {

// The flag for which a ranking passes a run over. The theory can flag only the solvers that it describes, which would
// handicap them. So if a sweep has other solvers too, all are flagged `by_evidence`: by how often their trials relapse.
Flag ranking_flag(const SolverSummary& solver, Criterion criterion, bool by_evidence);
inline constexpr double tolerated_relapses = 0.05;  // as a share of the trials

// One solver at its own best settings, among the runs that have one Sweep::contest_key().
struct Rank {
  std::int64_t problem = 0;
  const CellSummary* cell = nullptr;
  const SolverSummary* solver = nullptr;
  Flag flag = Flag::none;
  Criterion criterion = Criterion::settled_at;  // of the problem

  // If so, it has no settings at which settling means separation, and its times mean nothing.
  bool flagged() const { return flag != Flag::none || solver->settles_apart(); }
  // Why, as a clause.
  std::string_view reason() const {
    return flag != Flag::none ? flag_reason(flag) : "most trials settle but find different components";
  }
  double median_by(Criterion which) const { return flagged() ? unknown : solver->median_by(which).value; }
  double cost() const { return median_by(criterion); }
  // The key by which ranks are sorted, best first.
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
