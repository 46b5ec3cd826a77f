// What a reader must know before trusting a summary.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/statistics/contest.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"

namespace icasweep {

std::vector<std::string> cautions_on(const ResultsReader& results, const SweepSummary& summary) {
  const Sweep& sweep = summary.sweep;
  std::int64_t pending = 0, most_trials = 0;
  std::set<std::int64_t> budgets, batch_sizes;
  FlagCounts flags;
  for (const CellSummary* cell : summary.chosen) {
    pending += sweep.trials() - cell->trials - cell->skipped;
    most_trials = std::max(most_trials, cell->trials);
    for (const SolverSummary& solver : cell->solvers) {
      flags.add(solver.flag, cell->number);
      budgets.insert(solver.budget);
      batch_sizes.insert(solver.batch_size);
    }
  }
  const auto compared = std::ranges::count_if(summary.all, [](const CellSummary& cell) { return cell.trials > 0; });
  std::vector<std::string> cautions = results.cautions();
  const auto add_if = [&](bool holds, const std::string& sentence) {
    if (holds) cautions.push_back(sentence);
  };
  add_if(pending > 0, fmt::format("The sweep is unfinished: {}{} of {} are pending and left out.",
                                  sweep.stop() ? "up to " : "", count_text(pending),
                                  counted(sweep.trials() * std::ssize(summary.chosen),
                                          sweep.solver_count() > 2 ? "paired trial" : "trial")));
  add_if(pending > 0 && summary.is_race(),
         "Until a race ends, its leader stands for the winner, with figures that are partly luck.");
  add_if(summary.is_race() && sweep.solver_count() > 1,
         "A cell's own figures use only the trials that both its solvers have, which in a race are few. Go by the "
         "winners'.");
  const auto is_loose = [&](const CellSummary& cell) { return !has_tight_figures(cell, sweep.stop()->within); };
  const auto at_ceiling = summary.is_race()
                              ? (pending > 0 ? 0 : std::ranges::count_if(summary.winners, is_loose, &Winner::figures))
                              : std::ranges::count_if(summary.chosen, [&](const CellSummary* cell) {
                                  return sweep.stop() && cell->trials == sweep.trials() && is_loose(*cell);
                                });
  add_if(
      at_ceiling > 0,
      fmt::format("{} reached the ceiling of {} with a wider interval than stop asks for. More trials continue them.",
                  counted(at_ceiling, summary.is_race()          ? "winner"
                                      : sweep.solver_count() > 2 ? "comparison"
                                                                 : "cell"),
                  counted(sweep.trials(), "trial")));
  const auto add_for_cells = [&](const auto& is_true_of, std::string_view sentence) {
    std::set<std::int64_t> cells;
    for (const CellSummary* cell : summary.chosen) {
      for (const SolverSummary& solver : cell->solvers) {
        if (is_true_of(cell->criterion, solver)) cells.insert(cell->number);
      }
    }
    add_if(!cells.empty(), fmt::format("In {}, {}", counted(std::ssize(cells), "cell"), sentence));
  };
  using Solver = const SolverSummary&;
  add_for_cells(
      [](Criterion, Solver solver) { return solver.noisy && 2 * solver.diverged > solver.trials; },
      "most trials of a solver diverge. Under noise or outliers, use a bounded score such as tanh, or a smaller step.");
  add_for_cells(
      [](Criterion criterion, Solver solver) {
        return criterion == Criterion::mean_ici && 2 * (solver.missing - solver.diverged) > solver.trials;
      },
      "most trials of a solver end with two outputs on one source, so a low mean_ici there does not mean separation.");
  add_for_cells(
      [](Criterion criterion, Solver solver) {
        return criterion == Criterion::time_to_recover && 10 * (solver.late - solver.diverged) > solver.trials;
      },
      R"(over a tenth of a solver's trials had not separated before the jump, so their times are not of )"
      R"(recovery alone. Use a later jump, or "initial": {"angle": 0}.)");
  add_if(!results.shard().empty(),
         fmt::format("This file is shard {}; `icasweep merge` joins it with the others.", results.shard()));
  add_if(sweep.solver_count() > 1 && most_trials > 0 && !summary.is_race() &&
             compared * sign_test({most_trials, 0}) > error_rate,
         fmt::format("With {} to a cell, no solver can be shown to help or harm. Run more trials.",
                     counted(most_trials, "trial")));
  add_if(
      budgets.size() > 1 && batch_sizes.size() > 1 && !sweep.counts_samples(),
      fmt::format("The runs have {} different budgets of samples, and are ranked only against those of their own. To "
                  "compare batch sizes, give samples in place of iterations.",
                  count_text(std::ssize(budgets))));
  add_if(summary.shows_work(),
         "Batch methods and the guided kick read their samples several times. Verdicts and the ranking go by samples, "
         "which understate their "
         "cost; their work counts every reading.");
  for (const std::string& note : flags.notes()) cautions.push_back(note);
  add_for_cells([](Criterion, Solver solver) { return solver.settles_apart(); },
                "most trials of a solver settle but find different components, so settling there does not mean "
                "separation. Go by the contrast and the agreement.");
  add_if(sweep.judge() == Judge::held_out && !sweep.gives("sample_order"),
         R"(Samples are drawn in random order, which hides any change in the recording; )"
         R"("sample_order": "time" plays it.)");
  add_if(sweep.dataset().has_value(), fmt::format("No cell is flagged, since {}.", no_theory_on_data));
  return cautions;
}

}  // namespace icasweep
