#include "analysis/statistics/sweep_summary.hpp"

#include <algorithm>

#include "analysis/result_blocks.hpp"

namespace icasweep {
namespace {

// The trials of one cell that both the baseline and a challenger have done.
struct PairedTrials {
  SolverTrials baseline, challenger;
  std::int64_t skipped = 0;
};

// The first of these places, and those after it whose trials can be held at the same time: quantiles need them all.
std::span<const Place> first_group(const Sweep& sweep, std::span<const Place> places) {
  constexpr std::int64_t most_trials = 10'000'000, most_cells = 2'000;
  const int challengers = std::max(1, sweep.solver_count() - 1);
  const std::int64_t end_cell = sweep.cell_of(places.front()) +
                                std::clamp<std::int64_t>(most_trials / sweep.trials() / challengers, 1, most_cells);
  const auto last = std::ranges::adjacent_find(places, [&](Place place, Place next) {
    return sweep.cell_of(next) < sweep.cell_of(place) || sweep.cell_of(next) >= end_cell;
  });
  return last == places.end() ? places : std::span(places.begin(), last + 1);
}

void collect_trials(const ResultsReader& results, std::span<const Place> places, std::vector<PairedTrials>& pairs) {
  const Sweep& sweep = results.sweep();
  const std::int64_t first_cell = sweep.cell_of(places.front());
  const CellRange cells{first_cell, sweep.cell_of(places.back()) - first_cell + 1};
  const std::int64_t stride = sweep.solver_count() * cells.count;
  pairs.resize(places.size());
  for (PairedTrials& pair : pairs) {
    pair.baseline.reset(sweep.judge(), sweep.stop() ? 0 : sweep.trials());
    pair.challenger.reset(sweep.judge(), sweep.stop() ? 0 : sweep.trials());
    pair.skipped = 0;
  }
  read_in_blocks(results, cells, [&](std::int64_t /*first_trial*/, const std::vector<TrialSummary>& block) {
    for (std::size_t index = 0; index < places.size(); ++index) {
      PairedTrials& pair = pairs[index];
      const int solver = sweep.solver_of(places[index]);
      for (std::int64_t at = sweep.cell_of(places[index]) - first_cell; at < std::ssize(block); at += stride) {
        const TrialSummary &baseline = block[at], &challenger = block[at + solver * cells.count];
        pair.skipped += baseline.status == Status::skipped || challenger.status == Status::skipped;
        if (!has_result(baseline.status) || !has_result(challenger.status)) continue;
        pair.baseline.add(baseline);
        if (solver > 0) pair.challenger.add(challenger);
      }
    }
  });
}

}  // namespace

CellSummariser::CellSummariser(Sweep sweep, double misses, std::optional<Criterion> criterion, int curve_points)
    : sweep_(std::move(sweep)),
      ranks_{misses},
      z_(normal_limit_for(misses)),
      criterion_(criterion),
      curve_points_(curve_points) {}

void CellSummariser::add_solver(CellSummary& cell, Place place, const SolverTrials& trials, const SolverTrials& other,
                                bool in_detail) {
  const Run run = sweep_.run(place);
  if (cell.solvers.empty()) cell.criterion = criterion_ ? *criterion_ : criterion_for(run.problem, trials, other);
  SolverSummary& summary = cell.solvers.emplace_back();
  static_cast<RunFlag&>(summary) = flag_run_(run);
  summary.place = place;
  summary.batch_size = run.options.batch_size;
  summary.iterations = run.options.iterations;
  summary.dimension = run.problem.dimension();
  summary.before_jump = updates_before_jump(run);
  summary.budget = sweep_.budget(place);
  summary.rereads_samples = sweep_.rereads_samples(place);
  summary.noisy = run.problem.is_noisy() && !criterion_;
  summary.z = z_;
  if (in_detail) summary.details = std::make_unique<SolverDetails>();
  trials.summarise(summary, cell.criterion, curve_points_, ranks_);
  cell.number = sweep_.cell_of(place);
  cell.trials = summary.trials;
}

CellSummary CellSummariser::alone(Place place, const SolverTrials& trials, bool in_detail) {
  CellSummary cell;
  add_solver(cell, place, trials, trials, in_detail);
  return cell;
}

CellSummary CellSummariser::pair(Place place, const SolverTrials& baseline, const SolverTrials& challenger,
                                 bool in_detail) {
  CellSummary cell;
  cell.solvers.reserve(2);
  add_solver(cell, sweep_.cell_of(place), baseline, challenger, in_detail);
  add_solver(cell, place, challenger, baseline, in_detail);
  static_cast<Comparison&>(cell) =
      compare({baseline, cell.baseline()}, {challenger, cell.challenger()}, cell.criterion);
  return cell;
}

std::vector<Place> challenger_places(const Sweep& sweep) {
  std::vector<Place> places;
  for (std::int64_t cell = 0; cell < sweep.cell_count(); ++cell) {
    for (int solver = std::min(1, sweep.solver_count() - 1); solver < sweep.solver_count(); ++solver) {
      if (!sweep.excluded(cell)) places.push_back(sweep.place(cell, solver));
    }
  }
  return places;
}

void summarise_places(const ResultsReader& results, std::span<const Place> places, CellSummariser& summarise,
                      const std::function<bool(Place)>& in_detail, const std::function<void(CellSummary)>& take) {
  const Sweep& sweep = results.sweep();
  std::vector<PairedTrials> pairs;
  while (!places.empty()) {
    const std::span<const Place> group = first_group(sweep, places);
    collect_trials(results, group, pairs);
    for (std::size_t index = 0; const Place place : group) {
      const auto& [baseline, challenger, skipped] = pairs[index++];
      CellSummary cell = sweep.solver_count() == 1 ? summarise.alone(place, baseline, in_detail(place))
                                                   : summarise.pair(place, baseline, challenger, in_detail(place));
      cell.skipped = skipped;
      cell.pending = sweep.trials() - cell.trials - skipped;
      take(std::move(cell));
    }
    places = places.subspan(group.size());
  }
}

void measure_agreement(const ResultsReader& results, std::span<CellSummary> cells) {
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
    if (!cell.baseline().details) continue;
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

std::set<Criterion> criteria_of(const CellList& cells) {
  std::set<Criterion> criteria;
  for (const CellSummary* cell : cells) {
    if (cell->trials > 0) criteria.insert(cell->criterion);
  }
  return criteria;
}

}  // namespace icasweep
