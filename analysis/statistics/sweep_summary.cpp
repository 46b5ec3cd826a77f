#include "analysis/statistics/sweep_summary.hpp"

#include <algorithm>

namespace icasweep {
namespace {

// Quantiles need all of a cell's trials at once, so cells are taken in groups that hold about this many pairs.
constexpr std::int64_t trials_held = 10'000'000;
constexpr std::int64_t most_cells_held = 2'000;
// Few enough for a block to stay in the cache while it is dealt to its cells.
constexpr std::int64_t results_read = 32'000;

using PairedTrials = std::array<SolverTrials, 2>;

// The baseline, if it is alone.
int first_challenger(const Sweep& sweep) { return std::min(1, sweep.solver_count() - 1); }

// `collected` is [cell][challenger].
void collect_trials(const ResultsReader& results, CellRange cells, std::vector<PairedTrials>& collected) {
  const Sweep& sweep = results.sweep();
  const std::int64_t stride = sweep.solver_count() * cells.count;
  const std::int64_t step = std::max<std::int64_t>(1, results_read / stride);
  for (PairedTrials& pair : collected) {
    for (SolverTrials& trials : pair) trials.reset(sweep.judge(), sweep.trials());
  }
  for (std::int64_t first = 0; first < sweep.trials(); first += step) {
    const std::vector<TrialSummary> block = results.read({first, std::min(step, sweep.trials() - first)}, cells);
    auto pair = collected.begin();
    for (std::int64_t cell = 0; cell < cells.count; ++cell) {
      for (int solver = first_challenger(sweep); solver < sweep.solver_count(); ++solver, ++pair) {
        for (std::int64_t at = cell; at < std::ssize(block); at += stride) {
          const TrialSummary &baseline = block[at], &challenger = block[at + solver * cells.count];
          if (!has_result(baseline.status) || !has_result(challenger.status)) continue;
          (*pair)[0].add(baseline);
          if (solver > 0) (*pair)[1].add(challenger);
        }
      }
    }
  }
}

SolverSummary describe_run(const Sweep& sweep, Place place, const Run& run, RunFlagger& flag_run) {
  SolverSummary summary;
  static_cast<RunFlag&>(summary) = flag_run(run);
  summary.place = place;
  summary.batch_size = run.options.batch_size;
  summary.iterations = run.options.iterations;
  summary.dimension = run.problem.dimension();
  if (run.problem.jump_at != never)
    summary.before_jump = std::llround(run.problem.updates_before_jump(summary.batch_size));
  summary.budget = sweep.budget(place);
  summary.rereads_samples = sweep.rereads_samples(place);
  return summary;
}

void measure_agreement(const ResultsReader& results, std::vector<CellSummary>& cells) {
  constexpr std::int64_t values_held = 16'000'000;
  const Sweep& sweep = results.sweep();
  const std::int64_t trials = sweep.trace_options().final_unmixing_trials;
  if (trials == 0) return;
  const int d = sweep.max_dimension();
  const std::int64_t cells_held = std::max<std::int64_t>(1, values_held / (sweep.solver_count() * trials * d * d));
  CellRange held;
  std::vector<float> finals;
  std::map<RunKey, Agreement> known;  // many places share a run
  for (CellSummary& cell : cells) {
    if (cell.number >= held.first + held.count) {
      held = {cell.number, std::min(cells_held, sweep.cell_count() - cell.number)};
      finals = results.read_trace("final_unmixing", held);
    }
    for (SolverSummary& solver : cell.solvers) {
      const auto [entry, is_new] = known.try_emplace(sweep.run_key(solver.place));
      std::vector<const float*> unmixings(trials);
      for (std::int64_t trial = 0; trial < trials; ++trial) {
        const std::int64_t row = trial * sweep.solver_count() + sweep.solver_of(solver.place);
        unmixings[trial] = &finals[(row * held.count + cell.number - held.first) * d * d];
      }
      if (is_new) entry->second = agreement_of(unmixings, d);
      solver.details->agreement = entry->second;
    }
  }
}

// Lower is better.
auto standing(const Rank& rank) {
  const SolverSummary& solver = *rank.solver;
  return std::tuple(rank.flag != Flag::none, solver.settles_apart(), solver.median_by(rank.criterion).value,
                    -static_cast<double>(solver.settled) / static_cast<double>(solver.trials));
}

}  // namespace

std::vector<CellSummary> summarise_cells(const ResultsReader& results, int curve_points, bool in_detail,
                                         std::optional<Criterion> criterion) {
  const Sweep& sweep = results.sweep();
  const int challengers = sweep.solver_count() - first_challenger(sweep);
  const std::int64_t group_size =
      std::clamp<std::int64_t>(trials_held / sweep.trials() / challengers, 1, most_cells_held);
  std::vector<CellSummary> cells;
  cells.reserve(sweep.cell_count() * challengers);
  std::vector<PairedTrials> group;
  std::vector<Comparison*> comparisons;
  RankTable ranks;
  RunFlagger flag_run;
  for (std::int64_t first = 0; first < sweep.cell_count(); first += group_size) {
    const CellRange range{first, std::min(group_size, sweep.cell_count() - first)};
    group.resize(range.count * challengers);
    collect_trials(results, range, group);
    for (std::int64_t index = 0; index < std::ssize(group); ++index) {
      const std::int64_t number = first + index / challengers;
      if (sweep.excluded(number)) continue;
      const int solver = first_challenger(sweep) + static_cast<int>(index % challengers);
      CellSummary& cell = cells.emplace_back();
      cell.number = number;
      cell.solvers.resize(solver > 0 ? 2 : 1);
      for (int side = 0; side < std::ssize(cell.solvers); ++side) {
        const Place place = sweep.place(number, side * solver);
        const Run run = sweep.run(place);
        if (side == 0)
          cell.criterion =
              criterion ? *criterion : criterion_for(run.problem, group[index][0], group[index][solver > 0]);
        cell.solvers[side] = describe_run(sweep, place, run, flag_run);
        if (in_detail) cell.solvers[side].details = std::make_unique<SolverDetails>();
        group[index][side].summarise(cell.solvers[side], cell.criterion, curve_points, ranks);
      }
      cell.trials = cell.baseline().trials;
      if (solver == 0) continue;
      *comparisons.emplace_back(&cell) =
          compare({group[index][0], cell.baseline()}, {group[index][1], cell.challenger()}, cell.criterion);
    }
  }
  measure_agreement(results, cells);
  judge_together(comparisons);
  return cells;
}

std::set<Criterion> criteria_of(const CellList& cells) {
  std::set<Criterion> criteria;
  for (const CellSummary* cell : cells) {
    if (cell->trials > 0) criteria.insert(cell->criterion);
  }
  return criteria;
}

std::vector<Rank> rank_solvers(const Sweep& sweep, const CellList& cells) {
  // Theory's flags would handicap the solvers that it describes. Beside others, all are held to what their trials show.
  const bool by_evidence = !sweep.dataset() && std::ranges::any_of(cells, [](const CellSummary* cell) {
    return std::ranges::any_of(cell->solvers,
                               [](const SolverSummary& solver) { return std::isnan(solver.noise_floor); });
  });
  // Under noise, a problem goes by mean_ici only if its trials settle at none of its settings.
  std::map<RunKey, Criterion> times;
  for (const bool mixed = criteria_of(cells).size() > 1; const CellSummary* cell : cells) {
    if (mixed && cell->criterion != Criterion::mean_ici) times[sweep.contest_key(cell->place())] = cell->criterion;
  }
  std::map<RunKey, std::int64_t> problems;
  std::vector<Rank> ranks;
  for (const CellSummary* cell : cells) {
    for (const SolverSummary& solver : cell->solvers) {
      if (cell->trials == 0) continue;
      const RunKey key = sweep.contest_key(solver.place);
      const std::int64_t problem = problems.try_emplace(key, problems.size()).first->second;
      const Criterion criterion = times.contains(key) ? times.at(key) : cell->criterion;
      ranks.resize(problems.size() * sweep.solver_count());
      Rank& best = ranks[problem * sweep.solver_count() + sweep.solver_of(solver.place)];
      const Rank rank{problem, cell, &solver,
                      criterion == Criterion::mean_ici ? Flag::none  // it shows such troubles itself
                      : !by_evidence                   ? solver.flag
                      : solver.relapses                ? Flag::noise_floor
                                                       : Flag::none,
                      criterion};
      if (best.solver == nullptr || standing(rank) < standing(best)) best = rank;
    }
  }
  std::erase_if(ranks, [](const Rank& rank) { return rank.solver == nullptr; });
  std::ranges::stable_sort(ranks, {}, [](const Rank& rank) { return std::pair(rank.problem, standing(rank)); });
  return ranks;
}

}  // namespace icasweep
