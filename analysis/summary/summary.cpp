#include "analysis/summary/summary.hpp"

#include "analysis/statistics/stopping_rule.hpp"
#include "analysis/summary/columns.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

namespace {

// A cell that is listed alone is shown in full.
bool needs_details(const Sweep& sweep, const SummaryOptions& options) {
  const bool lists_all = options.where.empty() && !options.cell && options.verdict.empty() && !options.ranks();
  if (!options.for_table || !lists_all || sweep.judge() == Judge::held_out) return true;
  int cells = 0;
  for (std::int64_t cell = 0; cell < sweep.cell_count() && cells < 2; ++cell) cells += sweep.excluded(cell) ? 0 : 1;
  return cells < 2;
}

bool lacks_its_measure(const CellSummary* cell) {
  return cell->trials > 0 && std::isnan(cell->baseline().median_by(cell->criterion).value +
                                        cell->challenger().median_by(cell->criterion).value);
}

std::optional<Criterion> chosen_criterion(const ResultsReader& results, const SummaryOptions& options) {
  if (options.measure.empty()) return results.sweep().criterion();
  const auto criterion = static_cast<Criterion>(choice_of("--measure", options.measure, criterion_names));
  if (criterion > Criterion::settled_at && results.sweep().judge() == Judge::held_out)
    throw InputError("--measure: observations have no known sources, and go by settled_at");
  if (criterion == Criterion::time_to_recover && !results.sweep().gives("jump_at"))
    throw InputError("--measure: this sweep has no jump to recover from");
  if (criterion != results.sweep().criterion() && results.sweep().stop())
    throw InputError(
        "--measure: this sweep's trials were stopped by its own measure; put the new one in the sweep, and run it onto "
        "the file");
  return criterion;
}

}  // namespace

SweepSummary::SweepSummary(const ResultsReader& results, const SummaryOptions& options)
    : sweep(results.sweep()),
      selection(sweep, options.where, true),
      all(summarise_cells(results, options.curve_points, needs_details(sweep, options),
                          chosen_criterion(results, options))),
      chosen(selection.among(all)) {
  if (!options.verdict.empty()) choice_of("--verdict", options.verdict, verdict_names);
  require_within("--top", options.top.value_or(1), 1, std::numeric_limits<int>::max());
  std::erase_if(chosen, [&](const CellSummary* cell) { return options.cell.value_or(cell->number) != cell->number; });
  if (chosen.empty()) {
    throw InputError(fmt::format("--cell is {}; use one from 0 to {} that is not excluded", options.cell.value(),
                                 sweep.cell_count() - 1));
  }
  if (std::ranges::any_of(chosen, lacks_its_measure))
    throw InputError(
        "an older icasweep ran some of these trials, and did not record mean_ici; run the sweep into a new file");
  if (is_race()) winners = StoppingRule(results).winners();
  ranking = is_race() ? rank_winners(sweep, chosen, winners) : rank_solvers(sweep, chosen);
  findings = find_findings(results, *this);
  std::ranges::copy_if(chosen, std::back_inserter(listed), [&](const CellSummary* cell) {
    return options.verdict.empty() || verdict_names[static_cast<int>(cell->verdict)] == options.verdict;
  });
  const std::string usual = sweep.solver_count() > 1                            ? "speed_up"
                            : criteria_of(chosen).contains(Criterion::mean_ici) ? "median_mean_ici"
                                                                                : "median_settled_at_samples";
  if (options.ranks())
    sort_cells(sweep, listed, options.sort.empty() ? usual : options.sort, options.reverse, options.top);
}

}  // namespace icasweep
