#include "analysis/report/sweep/pairs.hpp"

#include <algorithm>

#include "analysis/result_blocks.hpp"
#include "analysis/statistics/looks.hpp"

namespace icasweep {
namespace {

constexpr std::int64_t most_pairs_in_cells = 40'000;
constexpr std::int64_t most_pairs_at_best = 10'000;
// Work is counted in pairs of trials, of which this many take a few seconds. A comparison has a cost of its own too.
constexpr std::int64_t most_pair_work = 100'000'000;
constexpr std::int64_t work_of_a_comparison = 500;
constexpr std::int64_t most_results_held = 2'000'000;
constexpr std::int64_t most_cells_read = 2'000;

}  // namespace

// Every trial of some places.
class PairJudge::Trials {
 public:
  // Those that a place has done together with some other.
  struct Shared {
    SolverTrials trials;
    std::array<const CellSummary*, criterion_names.size()> figures{};  // by each criterion, once they are needed
  };

  Trials(const ResultsReader& results, const std::set<Place>& places) : sweep_(results.sweep()) {
    std::map<std::int64_t, std::vector<Place>> neighbours;
    for (const Place place : places) neighbours[sweep_.cell_of(place) / most_cells_read].push_back(place);
    for (const auto& [group, members] : neighbours) read(results, members);
  }

  std::array<Shared*, 2> shared_by(std::array<Place, 2> places) {
    const std::string &first = runs_.at(places[0]).done, &second = runs_.at(places[1]).done;
    std::string done(std::min(first.size(), second.size()), 0);
    for (std::size_t trial = 0; trial < done.size(); ++trial) done[trial] = first[trial] != 0 && second[trial] != 0;
    return {&part(runs_.at(places[0]), done), &part(runs_.at(places[1]), done)};
  }

 private:
  struct RunTrials {
    std::vector<TrialSummary> results;  // up to the last that is done
    std::string done;                   // a byte for each of them
    std::map<std::string, Shared> parts;
  };

  void read(const ResultsReader& results, const std::vector<Place>& places) {
    const auto cell_of = [&](Place place) { return sweep_.cell_of(place); };
    const auto [lowest, highest] = std::ranges::minmax(places, {}, cell_of);
    const CellRange cells{cell_of(lowest), cell_of(highest) - cell_of(lowest) + 1};
    const std::int64_t stride = sweep_.solver_count() * cells.count;
    read_in_blocks(results, cells, [&](std::int64_t first, const std::vector<TrialSummary>& block) {
      for (const Place place : places) {
        RunTrials& run = runs_[place];
        const std::int64_t start = sweep_.solver_of(place) * cells.count + cell_of(place) - cells.first;
        for (std::int64_t at = start, trial = first; at < std::ssize(block); at += stride, ++trial) {
          if (!has_result(block[at].status)) continue;
          run.results.resize(trial);
          run.results.push_back(block[at]);
          run.done.resize(trial);
          run.done.push_back(1);
        }
      }
    });
  }

  Shared& part(RunTrials& run, const std::string& done) const {
    const auto [entry, is_new] = run.parts.try_emplace(done);
    if (!is_new) return entry->second;
    entry->second.trials.reset(sweep_.judge(), std::ssize(done));
    for (std::size_t trial = 0; trial < done.size(); ++trial) {
      if (done[trial] != 0) entry->second.trials.add(run.results[trial]);
    }
    return entry->second;
  }

  const Sweep& sweep_;
  std::map<Place, RunTrials> runs_;
};

SolverPair SolverPair::of(const CellSummary& cell) {
  return {&cell, {PairSide{&cell, 0}, PairSide{&cell, static_cast<int>(cell.solvers.size()) - 1}}};
}

PairJudge::PairJudge(const ResultsReader& results, const SweepSummary& summary, int curve_points)
    : results_(results), summary_(summary), sweep_(summary.sweep) {
  for (std::size_t criterion = 0; criterion < criterion_names.size(); ++criterion)
    summarisers_.emplace_back(sweep_, misses_of_cells(sweep_), static_cast<Criterion>(criterion), curve_points);
}

// The pair is yet to be given its verdict. Without a list, it only counts towards the verdicts of others.
CellSummary& PairJudge::add_pair(Trials& trials, std::array<Place, 2> places, std::optional<Criterion> criterion,
                                 PairList* list) {
  const auto shared = trials.shared_by(places);
  if (!criterion) criterion = criterion_for(sweep_.run(places[0]).problem, shared[0]->trials, shared[1]->trials);
  SolverPair pair;
  for (const int side : {0, 1}) {
    const CellSummary*& figures = shared[side]->figures[static_cast<int>(*criterion)];
    if (figures == nullptr) {
      sides_.push_back(summarisers_[static_cast<int>(*criterion)].alone(places[side], shared[side]->trials, true));
      // Agreement comes from the last W, and so is the same in every pair.
      const auto known = std::ranges::lower_bound(summary_.all, sides_.back().number, {}, &CellSummary::number);
      for (const CellSummary& listed : std::span(known, sweep_.solver_count() - 1)) {
        for (const SolverSummary& run : listed.solvers) {
          if (run.place == places[side] && run.details)
            sides_.back().solvers[0].details->agreement = run.details->agreement;
        }
      }
      figures = &sides_.back();
    }
    pair.sides[side] = {figures, 0};
  }
  CellSummary& comparison = comparisons_.emplace_back();
  static_cast<Comparison&>(comparison) =
      compare({shared[0]->trials, pair.sides[0].summary()}, {shared[1]->trials, pair.sides[1].summary()}, *criterion);
  pair.comparison = &comparison;
  if (list != nullptr) list->push_back(pair);
  return comparison;
}

std::vector<int> PairJudge::further_baselines() const {
  if (sweep_.solver_count() <= 2 || sweep_.solver_count() * sweep_.trials() > most_results_held) return {};
  std::vector<int> solvers(summary_.selection.solvers().begin(), summary_.selection.solvers().end());
  std::ranges::stable_sort(solvers, {}, [&](int solver) {
    return std::ranges::find(summary_.ranking, solver,
                             [&](const Rank& rank) { return sweep_.solver_of(rank.solver->place); });
  });
  // However large the sweep, --where can ask for any two solvers.
  const std::int64_t in_time =
      std::max<std::int64_t>(2, most_pair_work / std::ssize(summary_.all) / (sweep_.trials() + work_of_a_comparison));
  const std::int64_t in_room = std::max<std::int64_t>(0, most_pairs_in_cells / std::ssize(summary_.chosen) - 1);
  solvers.resize(std::min({std::ssize(solvers), in_time, in_room}));
  return solvers;
}

std::vector<PairList> PairJudge::by_baseline() {
  const std::vector<int> baselines = further_baselines();
  std::vector<PairList> lists(1 + baselines.size());
  for (const CellSummary* cell : summary_.chosen) lists[0].push_back(SolverPair::of(*cell));
  if (baselines.empty()) return lists;

  const int solvers = sweep_.solver_count();
  const std::int64_t cells_held = std::min(most_cells_read, most_results_held / (solvers * sweep_.trials()));
  std::vector<std::vector<Comparison*>> families(baselines.size());
  for (std::int64_t first = 0; first < sweep_.cell_count(); first += cells_held) {
    const std::int64_t end = std::min(first + cells_held, sweep_.cell_count());
    std::set<Place> places;
    for (std::int64_t at = first * solvers; at < end * solvers; ++at)
      places.insert(sweep_.place(at / solvers, static_cast<int>(at % solvers)));
    Trials trials(results_, places);
    for (std::int64_t cell = first; cell < end; ++cell) {
      if (sweep_.excluded(cell)) continue;
      const bool is_chosen = summary_.selection.has_cell(cell);
      const std::size_t earlier_sides = sides_.size();
      for (std::size_t family = 0; family < baselines.size(); ++family) {
        for (int solver = 0; solver < solvers; ++solver) {
          if (solver == baselines[family]) continue;
          const std::array pair{sweep_.place(cell, baselines[family]), sweep_.place(cell, solver)};
          const bool is_listed = solver == 0 ? is_chosen : summary_.selection.contains(pair[1]);
          families[family].push_back(
              &add_pair(trials, pair, summary_.criterion, is_listed ? &lists[1 + family] : nullptr));
        }
      }
      if (!is_chosen) sides_.resize(earlier_sides);
    }
  }
  for (const std::vector<Comparison*>& family : families) judge_together(family, count_looks(sweep_));
  return lists;
}

PairList PairJudge::at_best_settings(std::span<const Rank> ranking) {
  const auto cells = std::ssize(summary_.chosen) / std::ssize(summary_.selection.solvers());
  if (sweep_.solver_count() < 2 || ranking.empty() || cells <= summary_.ranking.back().problem + 1) return {};
  const std::int64_t solvers = std::ssize(summary_.selection.solvers()) + 1;
  const std::int64_t problems =
      std::min(most_pairs_at_best / (solvers * (solvers - 1)), most_results_held / (solvers * sweep_.trials()));
  const auto place_of = [&](const Rank& rank) {
    return sweep_.place(rank.cell->number, sweep_.solver_of(rank.solver->place));
  };
  std::vector<const Rank*> entrants;
  std::set<Place> places;
  for (const Rank& rank : ranking) {
    if (rank.problem >= problems || rank.flagged()) continue;
    entrants.push_back(&rank);
    places.insert(place_of(rank));
  }
  Trials trials(results_, places);
  PairList list;
  std::vector<Comparison*> family;
  for (const Rank* baseline : entrants) {
    for (const Rank* challenger : entrants) {
      if (challenger != baseline && challenger->problem == baseline->problem)
        family.push_back(&add_pair(trials, {place_of(*baseline), place_of(*challenger)}, baseline->criterion, &list));
    }
  }
  judge_together(family, count_looks(sweep_));
  return list;
}

}  // namespace icasweep
