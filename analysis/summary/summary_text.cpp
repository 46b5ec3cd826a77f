// The summary for people.

#include <algorithm>

#include "analysis/summary/columns.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"
#include "analysis/text_layout.hpp"

namespace icasweep {
namespace {

// A longer list is cut to half of this.
constexpr std::int64_t screenful = 40;

std::string findings_text(const Sweep& sweep, const Findings& findings) {
  std::string text = wrapped(findings.headline, "");
  for (const Finding& finding : findings.details) text += wrapped(finding.with_place(sweep), "- ");
  for (const std::string& caution : findings.cautions) text += wrapped(caution, "! ");
  if (!findings.commands.empty()) text += "To separate the recording with the best cell's parameters:\n";
  for (const std::string& command : findings.commands) text += "  " + command + '\n';
  return text;
}

std::string verdict_with_notes(const CellSummary& cell) {
  std::string text(cell.solvers.size() > 1 ? name_of(cell.verdict) : "");
  if (cell.solvers.size() > 1 && cell.doubt != Doubt::none) text += fmt::format(": {}", name_of(cell.doubt));
  if (cell.diverges_more && cell.doubt != Doubt::faster_but_fails) text += "; diverges more";
  if (cell.flag().flag != Flag::none) text += fmt::format(" [{}]", name_of(cell.flag().flag));
  return text;
}

// A line for each cell and challenger.
std::string cells_table(const Sweep& sweep, const CellList& cells) {
  using Cell = const CellSummary&;
  using Solver = const SolverSummary&;
  const bool paired = sweep.solver_count() > 1;
  const auto any_cell = [&](const auto& test) {
    return std::ranges::any_of(cells, [&](const CellSummary* cell) { return test(*cell); });
  };
  const auto both = [&](Cell cell, const auto& text_of) {
    return text_of(cell.baseline()) + (paired ? " → " + text_of(cell.challenger()) : "");
  };
  std::vector<TextRow> rows(1 + cells.size());
  const auto add = [&](const std::string& heading, const auto& text_of) {
    rows.front().push_back(heading);
    for (std::size_t at = 0; at < cells.size(); ++at) rows[at + 1].emplace_back(text_of(*cells[at]));
  };
  const auto add_both = [&](const std::string& heading, const auto& text_of) {
    add(heading, [&](Cell cell) { return both(cell, text_of); });
  };

  add("cell", [](Cell cell) { return std::to_string(cell.number); });
  std::string caption;
  for (const GridParameter& parameter : sweep.grid_parameters(sweep.solver_count() > 2)) {
    const auto label_in = [&](Cell cell) { return parameter.value_in(cell.place()).label; };
    if (any_cell([&](Cell cell) { return label_in(cell) != label_in(*cells.front()); })) {
      add(parameter.name(), label_in);
    } else {
      caption += fmt::format("{} {}={}", caption.empty() ? "All at" : ",", parameter.name(), label_in(*cells.front()));
    }
  }
  if (!caption.empty()) caption += ". ";
  if (any_cell([&](Cell cell) { return cell.trials < sweep.trials(); }))
    add("trials", [](Cell cell) { return count_text(cell.trials); });
  if (sweep.judge() == Judge::held_out) {
    add_both("median rescaled contrast",
             [](Solver solver) { return phrase::measure(Measure::Kind::merit, solver.median_rescaled_contrast()); });
    add_both("agreement", [](Solver solver) { return phrase::quality(solver.details->agreement.mean()); });
  }
  add_both("settled", [](Solver solver) { return phrase::percent(solver.settled_share().value); });
  add_both("diverged", [](Solver solver) { return phrase::percent(solver.diverged_share().value); });

  // Times are in updates, unless the batch sizes differ.
  const bool in_samples = any_cell([size = cells.front()->baseline().batch_size](Cell cell) {
    return cell.baseline().batch_size != size || cell.challenger().batch_size != size;
  });
  const std::set<Criterion> criteria = criteria_of(cells);
  if (criteria.size() > 1) add("measure", [](Cell cell) { return name_of(cell.criterion); });
  const Criterion only = criteria.size() == 1 ? *criteria.begin() : Criterion::settled_at;
  const std::string heading = criteria.size() > 1 ? (in_samples ? "its median (times in samples)" : "its median")
                              : in_samples        ? phrase::cost_heading(only)
                                                  : fmt::format("median {}", name_of(only));
  add(heading, [&](Cell cell) {
    const bool in_updates = !in_samples && cell.criterion != Criterion::mean_ici;
    return both(cell, [&](Solver solver) {
      return phrase::cost(cell.criterion,
                          solver.median_by(cell.criterion).value / (in_updates ? solver.batch_size : 1));
    });
  });

  if (paired) {
    add(criteria.contains(Criterion::mean_ici) ? "gain (95%)" : "speed-up (95%)",
        [](Cell cell) { return phrase::speed_up(cell.speed_up); });
    if (any_cell([](Cell cell) { return cell.in_work && cell.criterion == Criterion::settled_at; }))
      add("in work (95%)", [](Cell cell) { return phrase::speed_up(cell.work_speed_up()); });
    add("won:lost", [](Cell cell) { return fmt::format("{}:{}", cell.sooner.wins, cell.sooner.losses); });
    caption +=
        fmt::format("Pairs read: {} → {}.", phrase::with_solver(sweep, 0),
                    sweep.solver_count() > 2 ? "with the solver" : phrase::with_solver(sweep, cells.front()->place()));
  }
  add(paired ? "verdict" : "", verdict_with_notes);
  return caption + '\n' + in_columns(rows);
}

std::string comparison_in_full(const CellSummary& cell) {
  constexpr std::array headings{"Speed-up", "Speed-up of recovery", "Gain in mean_ici"};
  const bool shows_work = cell.in_work && cell.criterion == Criterion::settled_at;
  return fmt::format("  {} {}{}. Won {}, lost {}, tied {}; adjusted p {}. Verdict: {}.\n",
                     headings[static_cast<int>(cell.criterion)], phrase::speed_up(cell.speed_up),
                     shows_work ? ", and in work " + phrase::speed_up(*cell.in_work) : "", count_text(cell.sooner.wins),
                     count_text(cell.sooner.losses), count_text(cell.ties()),
                     cell.adjusted_p_value < 1e-9 ? "< 1e-9" : fmt::format("= {:.2g}", cell.adjusted_p_value),
                     verdict_with_notes(cell));
}

// A line for each statistic of one cell, and a column for each of its solvers.
std::string cell_in_full(const Sweep& sweep, const CellSummary& cell) {
  const std::string place = sweep.describe_cell(cell.number);

  std::string title = fmt::format("Cell {}{}: {}{}\n", cell.number, place.empty() ? "" : " (" + place + ")",
                                  counted(cell.trials, "trial"),
                                  cell.pending > 0 ? ", and " + count_text(cell.pending) + " pending" : "");
  if (cell.trials == 0) return title;
  using Solver = const SolverSummary&;
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& name, const auto& text_of) {
    rows.push_back({"  " + name});
    for (Solver solver : cell.solvers) rows.back().push_back(text_of(solver));
  };
  const auto with_limits = [](const Estimate& estimate, const auto& text_of) {
    const bool has_limits = estimate.low != never && estimate.high != -never;
    return text_of(estimate.value) +
           (has_limits ? " (" + text_of(estimate.low) + " to " + text_of(estimate.high) + ")" : "");
  };
  add("(95% intervals)", [&](Solver solver) { return sweep.solver_name(solver.place); });
  add("settled", [&](Solver solver) { return with_limits(solver.settled_share(), phrase::percent); });
  add("diverged", [&](Solver solver) { return with_limits(solver.diverged_share(), phrase::percent); });
  for (std::size_t index = 0; const Measure& measure : summarised_measures(sweep.judge())) {
    const auto text_of = [&](double value) { return phrase::measure(measure.kind, value); };
    const bool is_time = measure.kind == Measure::Kind::time;
    for (std::size_t level = 0; level < quantile_names.size(); ++level) {
      if (!is_time && level != median_level) continue;
      add(fmt::format("{} {}{}", quantile_names[level], measure.name, is_time ? ", updates" : ""),
          [&](Solver solver) { return with_limits(solver.details->measures[index][level], text_of); });
    }
    if (is_time) {
      add(fmt::format("median {}, samples", measure.name), [&](Solver solver) {
        return with_limits(solver.details->measures[index][median_level].times(solver.batch_size), text_of);
      });
    }
    ++index;
  }
  if (cell.criterion == Criterion::time_to_recover) {
    add("median time_to_recover, samples",
        [&](Solver solver) { return with_limits(solver.median_by(cell.criterion), phrase::count); });
  }
  const std::size_t clusters =
      std::max(cell.baseline().details->agreement.quality.size(), cell.challenger().details->agreement.quality.size());
  if (clusters > 0) {
    add("agreement", [](Solver solver) {
      const Agreement& agreement = solver.details->agreement;
      return phrase::quality(agreement.mean()) + " among " + counted(agreement.trials, "trial");
    });
  }
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    add(fmt::format("  quality of cluster {}", cluster + 1), [&](Solver solver) {
      const std::vector<double>& quality = solver.details->agreement.quality;
      return phrase::quality(quality.empty() ? unknown : quality[cluster]);
    });
  }
  return title + in_columns(rows) + (cell.solvers.size() > 1 ? comparison_in_full(cell) : "");
}

// Empty where it would only repeat the cells.
std::string ranking_table(const SweepSummary& summary) {
  const Sweep& sweep = summary.sweep;
  const std::vector<Rank>& ranking = summary.ranking;
  if (ranking.empty() || (!summary.is_race() && sweep.solver_count() <= 2 &&
                          ranking.size() == summary.chosen.size() * sweep.solver_count()))
    return "";
  std::vector<TextRow> rows;
  std::size_t shown = 0;
  for (const Rank& rank : ranking) {
    if (std::ssize(rows) > screenful / 2 && std::to_string(rank.problem) != rows.back().front()) break;
    if (shown++ == 0 || rank.criterion != (&rank - 1)->criterion)
      rows.push_back({"problem", "solver", phrase::cost_heading(rank.criterion), "median work", "cell", ""});
    rows.push_back({std::to_string(rank.problem), sweep.solver_name(rank.solver->place),
                    phrase::cost(rank, summary.is_race()), phrase::count(rank.work()),
                    rank.flagged() ? "-" : std::to_string(rank.cell->number),
                    rank.flagged() ? fmt::format("not ranked, since in every cell {}", rank.reason())
                                   : phrase::settings(sweep, rank.solver->place)});
  }
  if (!summary.shows_work()) std::ranges::for_each(rows, [](TextRow& row) { row.erase(row.begin() + 3); });
  return (summary.is_race() ? "The winner of each solver's race, on trials that did not choose it (95% intervals):\n"
                            : "Each solver at its own best settings, best first:\n") +
         in_columns(rows) + (shown < ranking.size() ? "--json has the other problems.\n\n" : "\n");
}

// Cuts a long list, and says how.
std::string shorten(const Sweep& sweep, CellList& cells, TextStyle style) {
  if (style.all || std::ssize(cells) <= screenful) return "";
  constexpr std::int64_t kept = screenful / 2;
  const std::string total = phrase::comparisons(sweep, std::ssize(cells));
  std::string_view which = "the first";
  if (!style.own_order && sweep.judge() == Judge::held_out) {
    sort_cells(sweep, cells, "median_final_rescaled_contrast");
    which = "those of the highest contrast";
  } else if (!style.own_order && sweep.solver_count() > 1) {
    sort_cells(sweep, cells, "speed_up");
    const auto ranked =
        std::ranges::count_if(cells, [](const CellSummary* cell) { return !std::isnan(cell->speed_up.value); });
    if (ranked > kept) cells.erase(cells.begin() + kept / 2, cells.begin() + ranked - kept / 2);
    which = "those of the highest and lowest speed-up";
  }
  cells.resize(kept);
  return fmt::format("These are {} of {}: {}. Choose others with --where, --verdict, --sort, --top or --all.\n", kept,
                     total, which);
}

}  // namespace

void write_summary_text(const ResultsReader& results, const SweepSummary& summary, TextStyle style, TextOutput& out) {
  const Sweep& sweep = summary.sweep;
  out.print("{}: {}, seed {}\n\n", sweep.name(), sweep.describe_trials(), sweep.seed());
  CellList cells = summary.listed;
  const std::string cut = shorten(sweep, cells, style);
  // Most of a race's cells have too few trials to show anything.
  if (summary.is_race() && !style.all && !style.own_order && !style.full &&
      summary.listed.size() == summary.all.size() && cells.size() > 1)
    return out.write(ranking_table(summary) + findings_text(sweep, summary.findings) + "--all lists the cells.\n");
  if (cells.empty()) out.write("No cell has that verdict.\n\n");
  if (cells.size() > 1 && !style.full) {
    out.write(cells_table(sweep, cells) + cut + '\n');
  } else {
    summary.visit_in_detail(results, cells,
                            [&](const CellSummary& cell) { out.write(cell_in_full(sweep, cell) + '\n'); });
    if (!cut.empty()) out.write(cut + '\n');
  }
  out.write(ranking_table(summary) + findings_text(sweep, summary.findings));
}

std::string brief_summary(const ResultsReader& results) {
  // Up to these sizes the whole analysis takes a fraction of a second.
  constexpr std::int64_t most_results = 4'000'000, most_places = 40'000;
  const Sweep& sweep = results.sweep();
  if (sweep.place_count() <= most_places && sweep.place_count() * sweep.trials() <= most_results) {
    SummaryOptions options;
    options.needs_few_details = true;
    return findings_text(sweep, SweepSummary(results, options).findings);
  }
  // The verdicts of a part could differ from those of the whole, so there are none.
  const std::int64_t trials = std::clamp<std::int64_t>(most_results / sweep.place_count(), 1, sweep.trials());
  std::string text = fmt::format("In the first {} of {}:\n", counted(trials, "trial"),
                                 sweep.cell_count() == 1 ? "the one cell" : "all cells together");
  for (int solver = 0; const auto& counts : results.count(trials).by_solver) {
    const auto count = [&](Status status) { return counts[static_cast<int>(status)]; };
    const std::int64_t done = count(Status::settled) + count(Status::unsettled) + count(Status::diverged);
    const auto share = [&](Status status) { return phrase::percent(share_of(count(status), done).value); };
    text += fmt::format("- {}: {} settled, {} diverged\n", sweep.solvers().values[solver++].label,
                        share(Status::settled), share(Status::diverged));
  }
  return text + "`icasweep summary` gives the verdicts, from all the trials.\n";
}

}  // namespace icasweep
