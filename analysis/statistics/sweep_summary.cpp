#include "analysis/statistics/sweep_summary.hpp"

#include <algorithm>

#include "analysis/statistics/looks.hpp"

namespace icasweep {
namespace {

// Quantiles need all of a cell's trials at once, so cells are taken in groups that hold about this many pairs.
constexpr std::int64_t trials_held = 10'000'000;
constexpr std::int64_t most_cells_held = 2'000;
// Few enough for a block to stay in the cache while it is dealt to its cells.
constexpr std::int64_t results_read = 32'000;

struct PairedTrials : std::array<SolverTrials, 2> {
  std::int64_t skipped = 0;
};

// The baseline, if it is alone.
int first_challenger(const Sweep& sweep) { return std::min(1, sweep.solver_count() - 1); }

// `collected` is [cell][challenger].
void collect_trials(const ResultsReader& results, CellRange cells, std::vector<PairedTrials>& collected) {
  const Sweep& sweep = results.sweep();
  const std::int64_t stride = sweep.solver_count() * cells.count;
  const std::int64_t step = std::max<std::int64_t>(1, results_read / stride);
  for (PairedTrials& pair : collected) {
    for (SolverTrials& trials : pair) trials.reset(sweep.judge(), sweep.stop() ? 0 : sweep.trials());
    pair.skipped = 0;
  }
  for (std::int64_t first = 0; first < sweep.trials(); first += step) {
    const std::vector<TrialSummary> block = results.read({first, std::min(step, sweep.trials() - first)}, cells);
    auto pair = collected.begin();
    for (std::int64_t cell = 0; cell < cells.count; ++cell) {
      for (int solver = first_challenger(sweep); solver < sweep.solver_count(); ++solver, ++pair) {
        for (std::int64_t at = cell; at < std::ssize(block); at += stride) {
          const TrialSummary &baseline = block[at], &challenger = block[at + solver * cells.count];
          if (!has_result(baseline.status) || !has_result(challenger.status)) {
            pair->skipped += baseline.status == Status::skipped || challenger.status == Status::skipped ? 1 : 0;
            continue;
          }
          (*pair)[0].add(baseline);
          if (solver > 0) (*pair)[1].add(challenger);
        }
      }
    }
  }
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

CellSummariser::CellSummariser(Sweep sweep, double misses, std::optional<Criterion> criterion, bool in_detail,
                               int curve_points)
    : sweep_(std::move(sweep)),
      ranks_{misses},
      z_(normal_limit_for(misses)),
      criterion_(criterion),
      in_detail_(in_detail),
      curve_points_(curve_points) {}

void CellSummariser::add_solver(CellSummary& cell, Place place, SolverTrials& trials, const SolverTrials& other) {
  const Run run = sweep_.run(place);
  if (cell.solvers.empty()) cell.criterion = criterion_ ? *criterion_ : criterion_for(run.problem, trials, other);
  SolverSummary& summary = cell.solvers.emplace_back();
  static_cast<RunFlag&>(summary) = flag_run_(run);
  summary.place = place;
  summary.batch_size = run.options.batch_size;
  summary.iterations = run.options.iterations;
  summary.dimension = run.problem.dimension();
  if (run.problem.jump_at != never)
    summary.before_jump = std::llround(run.problem.updates_before_jump(summary.batch_size));
  summary.budget = sweep_.budget(place);
  summary.rereads_samples = sweep_.rereads_samples(place);
  summary.noisy = run.problem.is_noisy() && !criterion_;
  summary.z = z_;
  if (in_detail_) summary.details = std::make_unique<SolverDetails>();
  trials.summarise(summary, cell.criterion, curve_points_, ranks_);
  cell.number = sweep_.cell_of(place);
  cell.trials = summary.trials;
}

CellSummary CellSummariser::alone(Place place, SolverTrials& trials) {
  CellSummary cell;
  add_solver(cell, place, trials, trials);
  return cell;
}

CellSummary CellSummariser::pair(Place place, SolverTrials& baseline, SolverTrials& challenger) {
  CellSummary cell;
  cell.solvers.reserve(2);
  add_solver(cell, sweep_.cell_of(place), baseline, challenger);
  add_solver(cell, place, challenger, baseline);
  static_cast<Comparison&>(cell) =
      compare({baseline, cell.baseline()}, {challenger, cell.challenger()}, cell.criterion);
  return cell;
}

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
  CellSummariser summarise(sweep, misses_of_cells(sweep), criterion, in_detail, curve_points);
  for (std::int64_t first = 0; first < sweep.cell_count(); first += group_size) {
    const CellRange range{first, std::min(group_size, sweep.cell_count() - first)};
    group.resize(range.count * challengers);
    collect_trials(results, range, group);
    for (std::int64_t index = 0; index < std::ssize(group); ++index) {
      const int solver = first_challenger(sweep) + static_cast<int>(index % challengers);
      const Place place = sweep.place(first + index / challengers, solver);
      if (sweep.excluded(place)) continue;
      PairedTrials& trials = group[index];
      cells.push_back(solver == 0 ? summarise.alone(place, trials[0]) : summarise.pair(place, trials[0], trials[1]));
      cells.back().skipped = trials.skipped;
      if (solver > 0) comparisons.push_back(&cells.back());
    }
  }
  measure_agreement(results, cells);
  judge_together(comparisons, count_looks(sweep));
  return cells;
}

std::set<Criterion> criteria_of(const CellList& cells) {
  std::set<Criterion> criteria;
  for (const CellSummary* cell : cells) {
    if (cell->trials > 0) criteria.insert(cell->criterion);
  }
  return criteria;
}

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
