// The summary for people.

#include <algorithm>
#include <sstream>

#include "analysis/summary/columns.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"

namespace icasweep {
namespace {

// A longer list is cut to half of this.
constexpr std::int64_t screenful = 40;

using TextRow = std::vector<std::string>;

std::string in_columns(const std::vector<TextRow>& rows) {
  const auto characters = [](const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  std::vector<std::ptrdiff_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], characters(row[at]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      text.append(row[at]).append(widths[at] - characters(row[at]) + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string wrapped(const std::string& sentence, const std::string& lead) {
  constexpr std::size_t width = 116;
  std::string text, line = lead;
  std::istringstream words(sentence);
  for (std::string word; words >> word; line += word + ' ') {
    if (line.size() + word.size() <= width || line.size() == lead.size()) continue;
    line.back() = '\n';
    text += std::exchange(line, std::string(lead.size(), ' '));
  }
  line.back() = '\n';
  return text + line;
}

std::string findings_text(const Sweep& sweep, const Findings& findings) {
  std::string text = wrapped(findings.headline, "");
  for (const Finding& finding : findings.details) text += wrapped(finding.with_place(sweep), "- ");
  for (const std::string& caution : findings.cautions) text += wrapped(caution, "! ");
  if (!findings.commands.empty()) text += "To separate the recording with the best cell's parameters:\n";
  for (const std::string& command : findings.commands) text += "  " + command + '\n';
  return text;
}

std::string verdict_with_notes(const CellSummary& cell) {
  std::string text(cell.solvers.size() > 1 ? verdict_names[static_cast<int>(cell.verdict)] : "");
  if (cell.solvers.size() > 1 && cell.doubt != Doubt::none)
    text += fmt::format(": {}", doubt_names[static_cast<int>(cell.doubt)]);
  if (cell.diverges_more && cell.doubt != Doubt::faster_but_fails) text += "; diverges more";
  if (cell.flag().flag != Flag::none) text += fmt::format(" [{}]", flag_names[static_cast<int>(cell.flag().flag)]);
  return text;
}

std::string cells_table(const Sweep& sweep, const CellList& cells) {
  std::vector<GridParameter> varying;
  std::string shared;
  for (const GridParameter& parameter : sweep.grid_parameters(sweep.solver_count() > 2)) {
    const std::string& first = parameter.value_in(cells.front()->place()).label;
    if (std::ranges::any_of(
            cells, [&](const CellSummary* cell) { return parameter.value_in(cell->place()).label != first; })) {
      varying.push_back(parameter);
    } else {
      shared += fmt::format("{} {}={}", shared.empty() ? "All at" : ",", parameter.name(), first);
    }
  }
  const bool partial =
      std::ranges::any_of(cells, [&](const CellSummary* cell) { return cell->trials < sweep.trials(); });
  const bool in_samples =
      std::ranges::any_of(cells, [size = cells.front()->baseline().batch_size](const CellSummary* cell) {
        return cell->baseline().batch_size != size || cell->challenger().batch_size != size;
      });
  const bool paired = sweep.solver_count() > 1;
  std::vector<TextRow> rows(1 + cells.size());
  const auto add = [&](const std::string& name, const auto& text_of) {
    rows.front().push_back(name);
    for (std::size_t at = 0; at < cells.size(); ++at) rows[at + 1].push_back(text_of(*cells[at]));
  };
  const auto add_each = [&](const std::string& name, const auto& text_of) {
    add(name, [&](const CellSummary& cell) {
      return text_of(cell.baseline()) + (paired ? " → " + text_of(cell.challenger()) : "");
    });
  };
  using Solver = const SolverSummary&;
  add("cell", [](const CellSummary& cell) { return std::to_string(cell.number); });
  for (const GridParameter& parameter : varying)
    add(parameter.name(), [&](const CellSummary& cell) { return parameter.value_in(cell.place()).label; });
  if (partial) add("trials", [](const CellSummary& cell) { return count_text(cell.trials); });
  if (sweep.judge() == Judge::held_out) {
    add_each("median rescaled contrast",
             [](Solver solver) { return phrase::measure(Measure::Kind::merit, solver.median_rescaled_contrast()); });
    add_each("agreement", [](Solver solver) { return phrase::quality(solver.details->agreement.mean()); });
  }
  add_each("settled", [](Solver solver) { return phrase::percent(solver.settled_share().value); });
  add_each("diverged", [](Solver solver) { return phrase::percent(solver.diverged_share().value); });
  const std::set<Criterion> criteria = criteria_of(cells);
  if (criteria.size() > 1)
    add("measure",
        [](const CellSummary& cell) { return std::string(criterion_names[static_cast<int>(cell.criterion)]); });
  const Criterion only = criteria.size() == 1 ? *criteria.begin() : Criterion::settled_at;
  const std::string heading = criteria.size() > 1 ? (in_samples ? "its median (times in samples)" : "its median")
                              : in_samples        ? phrase::cost_heading(only)
                                                  : fmt::format("median {}", criterion_names[static_cast<int>(only)]);
  add(heading, [&](const CellSummary& cell) {
    const auto text_of = [&](Solver solver) {
      const bool in_updates = !in_samples && cell.criterion != Criterion::mean_ici;
      return phrase::cost(cell.criterion,
                          solver.median_by(cell.criterion).value / (in_updates ? solver.batch_size : 1));
    };
    return text_of(cell.baseline()) + (paired ? " → " + text_of(cell.challenger()) : "");
  });
  if (paired) {
    add(criteria.contains(Criterion::mean_ici) ? "gain (95%)" : "speed-up (95%)",
        [](const CellSummary& cell) { return phrase::speed_up(cell.speed_up); });
  }
  if (std::ranges::any_of(
          cells, [](const CellSummary* cell) { return cell->in_work && cell->criterion == Criterion::settled_at; })) {
    add("in work (95%)", [](const CellSummary& cell) { return phrase::speed_up(cell.work_speed_up()); });
  }
  if (paired)
    add("won:lost", [](const CellSummary& cell) { return fmt::format("{}:{}", cell.sooner.wins, cell.sooner.losses); });
  add(paired ? "verdict" : "", verdict_with_notes);
  const std::string challenger =
      sweep.solver_count() > 2 ? "with the solver" : phrase::with_solver(sweep, cells.front()->place());
  return (shared.empty() ? "" : shared + ". ") +
         (paired ? fmt::format("Pairs read: {} → {}.", phrase::with_solver(sweep, 0), challenger) : "") + '\n' +
         in_columns(rows);
}

std::string cell_in_full(const Sweep& sweep, const CellSummary& cell) {
  const std::string place = sweep.describe_cell(cell.number);
  const std::int64_t pending = sweep.trials() - cell.trials - cell.skipped;
  std::string title =
      fmt::format("Cell {}{}: {}{}\n", cell.number, place.empty() ? "" : " (" + place + ")",
                  counted(cell.trials, "trial"), pending > 0 ? ", and " + count_text(pending) + " pending" : "");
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
  for (std::size_t cluster = 0; cluster < std::max(cell.baseline().details->agreement.quality.size(),
                                                   cell.challenger().details->agreement.quality.size());
       ++cluster) {
    if (cluster == 0)
      add("agreement", [](Solver solver) {
        return phrase::quality(solver.details->agreement.mean()) + " among " +
               counted(solver.details->agreement.trials, "trial");
      });
    add(fmt::format("  quality of cluster {}", cluster + 1), [&](Solver solver) {
      return phrase::quality(solver.details->agreement.quality.empty() ? unknown
                                                                       : solver.details->agreement.quality[cluster]);
    });
  }
  if (cell.solvers.size() == 1) return title + in_columns(rows);
  return title + in_columns(rows) +
         fmt::format(
             "  {} {}{}. Won {}, lost {}, tied {}; adjusted p {}. Verdict: {}.\n",
             std::array{"Speed-up", "Speed-up of recovery", "Gain in mean_ici"}[static_cast<int>(cell.criterion)],
             phrase::speed_up(cell.speed_up),
             cell.in_work && cell.criterion == Criterion::settled_at
                 ? ", and in work " + phrase::speed_up(*cell.in_work)
                 : "",
             count_text(cell.sooner.wins), count_text(cell.sooner.losses), count_text(cell.ties()),
             cell.adjusted_p_value < 1e-9 ? "< 1e-9" : fmt::format("= {:.2g}", cell.adjusted_p_value),
             verdict_with_notes(cell));
}

// Nothing where it would only repeat the cells.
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
                    rank.flagged() ? fmt::format("passed over, as in every cell {}", flag_reason(rank.flag))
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
  const std::string total = counted(std::ssize(cells), sweep.solver_count() > 2 ? "comparison" : "cell");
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

void write_summary_text(const SweepSummary& summary, TextStyle style, TextOutput& out) {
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
    for (const CellSummary* cell : cells) out.write(cell_in_full(sweep, *cell) + '\n');
    if (!cut.empty()) out.write(cut + '\n');
  }
  out.write(ranking_table(summary) + findings_text(sweep, summary.findings));
}

std::string brief_summary(const ResultsReader& results) {
  // Up to these sizes the whole analysis takes a fraction of a second.
  constexpr std::int64_t most_results = 4'000'000, most_places = 40'000;
  const Sweep& sweep = results.sweep();
  if (sweep.place_count() <= most_places && sweep.place_count() * sweep.trials() <= most_results) {
    return findings_text(sweep, SweepSummary(results).findings);
  }
  // The verdicts of a part could differ from those of the whole, so there are none.
  const std::int64_t trials = std::clamp<std::int64_t>(most_results / sweep.place_count(), 1, sweep.trials());
  std::string text = fmt::format("In the first {} of {}:\n", counted(trials, "trial"),
                                 sweep.cell_count() == 1 ? "the one cell" : "all cells together");
  for (int solver = 0; const auto& counts : results.count(trials).by_solver) {
    const auto share = [&](Status status) {
      const std::int64_t done = counts[static_cast<int>(Status::settled)] +
                                counts[static_cast<int>(Status::unsettled)] +
                                counts[static_cast<int>(Status::diverged)];
      return phrase::percent(share_of(counts[static_cast<int>(status)], done).value);
    };
    text += fmt::format("- {}: {} settled, {} diverged\n", sweep.solvers().values[solver++].label,
                        share(Status::settled), share(Status::diverged));
  }
  return text + "`icasweep summary` gives the verdicts, from all the trials.\n";
}

}  // namespace icasweep
