#include "analysis/summary/summary.hpp"

#include "analysis/statistics/looks.hpp"
#include "analysis/statistics/stopping_rule.hpp"
#include "analysis/summary/columns.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

std::optional<Criterion> chosen_criterion(const Sweep& sweep, const std::string& measure) {
  if (measure.empty()) return sweep.criterion();
  const auto criterion = static_cast<Criterion>(choice_of("--measure", measure, criterion_names));
  if (criterion > Criterion::settled_at && sweep.judge() == Judge::held_out)
    throw InputError("--measure: observations have no known sources, so their only measure is settled_at");
  if (criterion == Criterion::time_to_recover && !sweep.gives("jump_at"))
    throw InputError("--measure: this sweep has no jump to recover from");
  if (criterion != sweep.criterion() && sweep.stop()) {
    throw InputError(
        "--measure: this sweep's trials were stopped by its own measure; put the new one in the sweep, and run it onto "
        "the file");
  }
  return criterion;
}

// Details are kept for the chosen cells where the findings, the order or the curves need them. Otherwise they are kept
// only to save reading the file twice, and only while they take little memory.
bool keeps_details(const Sweep& sweep, const SummaryOptions& options, std::int64_t chosen_count) {
  constexpr std::int64_t most_kept = 200'000;  // at 1 kB each
  constexpr std::int64_t most_read_singly = 1000;
  const bool sorts_by_solver = options.sort.empty() ? options.ranks() && sweep.solver_count() == 1
                                                    : sort_column(sweep, options.sort).side.has_value();
  if (sweep.judge() == Judge::held_out || options.curve_points > 0 || sorts_by_solver) return true;
  if (options.needs_few_details) return chosen_count == 1;
  if (options.top && *options.top <= most_read_singly) return chosen_count <= most_read_singly;
  return options.ranks() || chosen_count <= most_kept;
}

bool lacks_its_measure(const CellSummary* cell) {
  return cell->trials > 0 && std::isnan(cell->baseline().median_by(cell->criterion).value +
                                        cell->challenger().median_by(cell->criterion).value);
}

std::string usual_sort_column(const Sweep& sweep, const CellList& cells) {
  if (sweep.solver_count() > 1) return "speed_up";
  return criteria_of(cells).contains(Criterion::mean_ici) ? "median_mean_ici" : "median_settled_at_samples";
}

}  // namespace

SweepSummary::SweepSummary(const ResultsReader& results, const SummaryOptions& options)
    : sweep(results.sweep()),
      selection(sweep, options.where, true),
      criterion(chosen_criterion(sweep, options.measure)) {
  if (!options.verdict.empty()) choice_of("--verdict", options.verdict, verdict_names);
  require_within("--top", options.top.value_or(1), 1, std::numeric_limits<int>::max());
  if (options.cell) selection.require_cell(*options.cell);
  const auto is_chosen = [&](Place place) {
    return (!options.cell || sweep.cell_of(place) == options.cell) && selection.contains(place);
  };
  const std::vector<Place> places = challenger_places(sweep);
  const bool in_detail = keeps_details(sweep, options, std::ranges::count_if(places, is_chosen));

  all.reserve(places.size());
  CellSummariser summarise(sweep, misses_of_cells(sweep), criterion, options.curve_points);
  summarise_places(
      results, places, summarise, [&](Place place) { return in_detail && is_chosen(place); },
      [&](CellSummary cell) { all.push_back(std::move(cell)); });
  measure_agreement(results, all);
  std::vector<Comparison*> comparisons;
  for (CellSummary& cell : all) {
    if (cell.solvers.size() > 1) comparisons.push_back(&cell);
    if (is_chosen(cell.place())) chosen.push_back(&cell);
  }
  judge_together(comparisons, count_looks(sweep));
  if (std::ranges::any_of(chosen, lacks_its_measure)) {
    throw InputError(
        "an older icasweep ran some of these trials, and did not record mean_ici; run the sweep into a new file");
  }

  if (is_race()) winners = StoppingRule(results).winners();
  ranking = is_race() ? rank_winners(sweep, chosen, winners) : rank_solvers(sweep, chosen);
  findings = find_findings(results, *this);
  std::ranges::copy_if(chosen, std::back_inserter(listed), [&](const CellSummary* cell) {
    return options.verdict.empty() || name_of(cell->verdict) == options.verdict;
  });
  if (!options.ranks()) return;
  sort_cells(sweep, listed, options.sort.empty() ? usual_sort_column(sweep, chosen) : options.sort, options.reverse,
             options.top);
}

void SweepSummary::visit_in_detail(const ResultsReader& results, const CellList& cells,
                                   const std::function<void(const CellSummary&)>& visit) const {
  if (chosen.front()->baseline().details) {
    for (const CellSummary* cell : cells) visit(*cell);
    return;
  }
  std::vector<Place> places(cells.size());
  std::ranges::transform(cells, places.begin(), &CellSummary::place);
  CellSummariser summarise(sweep, misses_of_cells(sweep), criterion);
  auto judged = cells.begin();
  summarise_places(
      results, places, summarise, [](Place) { return true; },
      [&](CellSummary cell) {
        static_cast<Judgement&>(cell) = **judged++;
        visit(cell);
      });
}

}  // namespace icasweep
