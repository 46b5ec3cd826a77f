#include "analysis/statistics/ranking.hpp"

#include <algorithm>

namespace icasweep {
namespace {

// Takes each solver's best candidate on each problem. Those come with their problem's key.
std::vector<Rank> best_ranks(const Sweep& sweep, std::span<std::pair<RunKey, Rank>> candidates, const auto& flag_of) {
  // Under noise, a problem goes by mean_ici unless its median trial settles at some settings that are not passed over.
  std::map<RunKey, std::pair<std::int64_t, Criterion>> problems;
  for (auto& [key, rank] : candidates) {
    auto& [number, criterion] = problems.try_emplace(key, problems.size(), Criterion::mean_ici).first->second;
    if (!rank.solver->noisy || (flag_of(rank) == Flag::none && rank.solver->median.value < never))
      criterion = std::min(criterion, rank.criterion);
    rank.problem = number;
  }
  std::vector<Rank> ranks(problems.size() * sweep.solver_count());
  for (auto& [key, rank] : candidates) {
    rank.criterion = problems.at(key).second;
    rank.flag = flag_of(rank);
    Rank& best = ranks[rank.problem * sweep.solver_count() + sweep.solver_of(rank.solver->place)];
    if (best.solver == nullptr || rank.standing() < best.standing()) best = rank;
  }
  std::erase_if(ranks, [](const Rank& rank) { return rank.solver == nullptr; });
  std::ranges::stable_sort(ranks, {}, [](const Rank& rank) { return std::pair(rank.problem, rank.standing()); });
  return ranks;
}

}  // namespace

Flag ranking_flag(const SolverSummary& solver, Criterion criterion, bool by_evidence) {
  // mean_ici shows the other troubles itself.
  if (criterion == Criterion::mean_ici) return 2 * solver.missing > solver.trials ? Flag::missed_source : Flag::none;
  // A jump can carry a trial that was stuck onto the answer, which is no recovery.
  if (criterion == Criterion::time_to_recover && 2 * solver.late > solver.trials) return Flag::late;
  const bool relapses = static_cast<double>(solver.relapsed) > tolerated_relapses * static_cast<double>(solver.trials);
  return !by_evidence ? solver.flag : relapses ? Flag::noise_floor : Flag::none;
}

std::tuple<bool, bool, double, double> Rank::standing() const {
  return {flag != Flag::none, solver->settles_apart(), solver->median_by(criterion).value,
          -static_cast<double>(solver->settled) / static_cast<double>(solver->trials)};
}

std::vector<Rank> rank_solvers(const Sweep& sweep, const CellList& cells) {
  bool by_evidence = false;
  std::vector<std::pair<RunKey, Rank>> candidates;
  candidates.reserve(cells.size() * std::min(2, sweep.solver_count()));
  for (const CellSummary* cell : cells) {
    for (const SolverSummary& solver : cell->solvers) {
      by_evidence =
          by_evidence || (!sweep.dataset() && cell->criterion != Criterion::mean_ici && std::isnan(solver.noise_floor));
      if (cell->trials > 0)
        candidates.push_back({sweep.contest_key(solver.place), {0, cell, &solver, Flag::none, cell->criterion}});
    }
  }
  return best_ranks(sweep, candidates,
                    [&](const Rank& rank) { return ranking_flag(*rank.solver, rank.criterion, by_evidence); });
}

std::vector<Rank> rank_winners(const Sweep& sweep, const CellList& cells, std::span<const Winner> winners) {
  const auto key_of = [&](Place place) {
    return std::tuple(sweep.contest_key(place), sweep.solver_of(place), sweep.run_key(place));
  };
  std::map<decltype(key_of(0)), const Winner*> by_key;
  for (const Winner& winner : winners) by_key[key_of(winner.figures.place())] = &winner;
  std::vector<std::pair<RunKey, Rank>> candidates;
  for (const CellSummary* cell : cells) {
    for (const SolverSummary& solver : cell->solvers) {
      const auto found = by_key.find(key_of(solver.place));
      if (found == by_key.end()) continue;
      const auto& [figures, flag] = *found->second;
      candidates.push_back({std::get<0>(found->first), {0, cell, &figures.baseline(), flag, figures.criterion}});
    }
  }
  return best_ranks(sweep, candidates, std::mem_fn(&Rank::flag));
}

}  // namespace icasweep
