// What a reader must know before trusting a summary.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/statistics/sequential_test.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"

namespace icasweep {
namespace {

using Cautions = std::vector<std::string>;

// Trials that are missing or too few.
void caution_on_trials(const SweepSummary& summary, Cautions& cautions) {
  const Sweep& sweep = summary.sweep;
  std::int64_t pending = 0, most_trials = 0, imprecise = 0;
  const auto is_imprecise = [&](const CellSummary& cell) { return !has_tight_figures(cell, sweep.stop()->within); };
  for (const CellSummary* cell : summary.chosen) {
    pending += cell->pending;
    most_trials = std::max(most_trials, cell->trials);
    imprecise += sweep.stop() && cell->trials == sweep.trials() && is_imprecise(*cell);
  }
  if (summary.is_race())
    imprecise = pending > 0 ? 0 : std::ranges::count_if(summary.winners, is_imprecise, &Winner::figures);

  if (pending > 0) {
    cautions.push_back(fmt::format(
        "The sweep is unfinished: {}{} of {} are pending and left out.", sweep.stop() ? "up to " : "",
        count_text(pending),
        counted(sweep.trials() * std::ssize(summary.chosen), sweep.solver_count() > 2 ? "paired trial" : "trial")));
  }
  if (pending > 0 && summary.is_race())
    cautions.emplace_back(
        "Until a race ends, its leader is shown in place of the winner, with figures that are partly luck.");
  if (summary.is_race() && sweep.solver_count() > 1) {
    cautions.emplace_back(
        "A cell's own figures use only the trials that both its solvers have, which in a race are few. Compare the "
        "winners instead.");
  }
  if (imprecise > 0) {
    cautions.push_back(
        fmt::format("{} reached the ceiling of {} with a wider interval than stop asks for. Raise trials and run again "
                    "to narrow it.",
                    summary.is_race() ? counted(imprecise, "winner") : phrase::comparisons(sweep, imprecise),
                    counted(sweep.trials(), "trial")));
  }
  const auto compared = std::ranges::count_if(summary.all, [](const CellSummary& cell) { return cell.trials > 0; });
  if (sweep.solver_count() > 1 && most_trials > 0 && !summary.is_race() &&
      compared * sign_test({most_trials, 0}) > error_rate) {
    cautions.push_back(fmt::format("With {} in each cell, no solver can be shown to help or harm. Run more trials.",
                                   counted(most_trials, "trial")));
  }
}

// Runs whose figures do not mean what they seem to.
void caution_on_runs(const CellList& cells, Cautions& cautions) {
  using Solver = const SolverSummary&;
  const auto add_where = [&](const auto& holds, std::string_view sentence) {
    std::set<std::int64_t> numbers;
    for (const CellSummary* cell : cells) {
      for (Solver solver : cell->solvers) {
        if (holds(cell->criterion, solver)) numbers.insert(numbers.end(), cell->number);
      }
    }
    if (!numbers.empty()) cautions.push_back(fmt::format("In {}, {}", counted(std::ssize(numbers), "cell"), sentence));
  };
  add_where(
      [](Criterion, Solver solver) { return solver.noisy && 2 * solver.diverged > solver.trials; },
      "most trials of a solver diverge. Under noise or outliers, use a bounded score such as tanh, or a smaller step.");
  add_where(
      [](Criterion criterion, Solver solver) {
        return criterion == Criterion::mean_ici && 2 * (solver.missing - solver.diverged) > solver.trials;
      },
      "most trials of a solver end with two outputs on one source, so a low mean_ici there does not mean separation.");
  add_where(
      [](Criterion criterion, Solver solver) {
        return criterion == Criterion::time_to_recover && 10 * (solver.late - solver.diverged) > solver.trials;
      },
      R"(over a tenth of a solver's trials had not separated before the jump, so their times are not of )"
      R"(recovery alone. Use a later jump, or "initial": {"angle": 0}.)");
  add_where([](Criterion, Solver solver) { return solver.settles_apart(); },
            "most trials of a solver settle but find different components, so settling there does not mean "
            "separation. Go by the contrast and the agreement.");
  FlagCounts flags;
  for (const CellSummary* cell : cells) {
    for (Solver solver : cell->solvers) flags.add(solver.flag, cell->number);
  }
  std::ranges::copy(flags.notes(), std::back_inserter(cautions));
}

// What the sweep's own settings hide.
void caution_on_settings(const SweepSummary& summary, Cautions& cautions) {
  const Sweep& sweep = summary.sweep;
  std::set<std::int64_t> budgets, batch_sizes;
  for (const CellSummary* cell : summary.chosen) {
    for (const SolverSummary& solver : cell->solvers) {
      budgets.insert(solver.budget);
      batch_sizes.insert(solver.batch_size);
    }
  }
  if (budgets.size() > 1 && batch_sizes.size() > 1 && !sweep.counts_samples()) {
    cautions.push_back(
        fmt::format("The runs have {} different budgets of samples, and are ranked only against those of the same "
                    "budget. To compare batch sizes, give samples in place of iterations.",
                    count_text(std::ssize(budgets))));
  }
  if (summary.shows_work()) {
    cautions.emplace_back(
        "Batch methods and the guided kick read their samples several times. Verdicts and the ranking go by samples, "
        "which understate their cost; their work counts every reading.");
  }
  if (sweep.judge() == Judge::held_out && !sweep.gives("sample_order")) {
    cautions.emplace_back(R"(Samples are drawn in random order, which hides any change in the recording; )"
                          R"("sample_order": "time" keeps their order.)");
  }
  if (sweep.dataset()) cautions.push_back(fmt::format("No cell is flagged, since {}.", no_theory_on_data));
}

}  // namespace

std::vector<std::string> cautions_on(const ResultsReader& results, const SweepSummary& summary) {
  Cautions cautions = results.cautions();
  caution_on_trials(summary, cautions);
  if (!results.shard().empty())
    cautions.push_back(
        fmt::format("This file is shard {}; `icasweep merge` joins it with the others.", results.shard()));
  caution_on_runs(summary.chosen, cautions);
  caution_on_settings(summary, cautions);
  return cautions;
}

}  // namespace icasweep
