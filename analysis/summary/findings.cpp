#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/statistics/effects.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"

namespace icasweep {
namespace {

// Of the cells that pass the test, the one with the largest key; null if none passes.
const CellSummary* cell_with_most(const CellList& cells, const auto& passes, const auto& key) {
  const CellSummary* most = nullptr;
  for (const CellSummary* cell : cells) {
    if (passes(*cell) && (most == nullptr || key(*cell) > key(*most))) most = cell;
  }
  return most;
}

// Such as "3% with kicks and 0% without kicks".
std::string side_by_side(const Sweep& sweep, const CellSummary& cell, const auto& text_of) {
  const auto of = [&](const SolverSummary& solver) {
    return text_of(solver) + ' ' + phrase::with_solver(sweep, solver.place);
  };
  return cell.solvers.size() == 1 ? of(cell.baseline()) : of(cell.challenger()) + " and " + of(cell.baseline());
}

std::string shares_compared(const Sweep& sweep, const CellSummary& cell, Estimate (SolverSummary::*share)() const) {
  return side_by_side(sweep, cell,
                      [&](const SolverSummary& solver) { return phrase::percent((solver.*share)().value); });
}

// The two parts of "the median trial | recovers | after 500 samples".
std::string outcome_verb(Criterion criterion) {
  return std::array{"settles", "recovers", "has a mean_ici of"}[static_cast<int>(criterion)];
}
std::string outcome_text(Criterion criterion, double value, std::string_view unit = "sample") {
  if (criterion == Criterion::mean_ici) return value == never ? "infinity" : phrase::cost(criterion, value);
  return value == never ? "never" : "after " + counted(std::llround(value), unit);
}

// A clause with no capital or full stop.
std::string medians_compared(const Sweep& sweep, const CellSummary& cell) {
  const Criterion criterion = cell.criterion;
  const bool is_time = criterion != Criterion::mean_ici;
  const bool in_updates = is_time && cell.baseline().batch_size == cell.challenger().batch_size;
  const std::string medians = side_by_side(sweep, cell, [&](const SolverSummary& solver) {
    return in_updates ? outcome_text(criterion, solver.time_by(criterion, solver.median.value), "update")
                      : outcome_text(criterion, solver.median_by(criterion).value);
  });
  if (is_time && cell.baseline().median.value == never && cell.challenger().median.value == never) {
    return fmt::format("median trial never {}; the share that does is {}", outcome_verb(criterion),
                       shares_compared(sweep, cell, &SolverSummary::settled_share));
  }
  std::string text = fmt::format("median trial {} {}", outcome_verb(criterion), medians);
  if (!std::isnan(cell.speed_up.value))
    text += (is_time ? ", a speed-up of " : ", a gain of ") + phrase::speed_up(cell.speed_up);
  if (cell.in_work && !std::isnan(cell.in_work->value))
    text += ", and of " + phrase::speed_up(*cell.in_work) + " in work";
  return text;
}

// Names the measures, unless settled_at is the only one.
std::string criteria_text(const Sweep& sweep, const CellList& cells) {
  const std::set<Criterion> criteria = criteria_of(cells);
  if (criteria == std::set{Criterion::settled_at}) return "";
  std::vector<std::string> clauses;
  for (const Criterion criterion : criteria) {
    const std::string count = phrase::comparisons(sweep, std::ranges::count(cells, criterion, &CellSummary::criterion));
    clauses.push_back(std::string(name_of(criterion)) + (criteria.size() > 1 ? " in " + count : ""));
  }
  return fmt::format(" The measure is {}.", listed(clauses));
}

// With a clause for each challenger.
std::string verdicts_text(const Sweep& sweep, const CellList& cells) {
  constexpr std::array<std::string_view, verdict_names.size()> verbs{"helps", "harms", "has no effect", "is unclear"};
  std::map<int, std::map<Verdict, std::int64_t>> counts;
  for (const CellSummary* cell : cells) ++counts[sweep.solver_of(cell->place())][cell->verdict];
  const std::int64_t each = std::ssize(cells) / std::ssize(counts);
  std::vector<std::string> sentences;
  for (const auto& [solver, by_verdict] : counts) {
    std::vector<std::string> clauses;
    for (const auto& [verdict, count] : by_verdict) {
      clauses.push_back(std::string(verbs[static_cast<int>(verdict)]) + (each > 1 ? " in " + count_text(count) : ""));
    }
    sentences.push_back((sweep.names_solvers() ? sweep.solvers().values[solver].label
                         : each > 1            ? "kicking"
                                               : "Kicking") +
                        " " + listed(clauses));
  }
  std::string opening = each > 1 ? fmt::format("Of {}, ", counted(each, "cell")) : "";
  if (sweep.names_solvers()) opening += fmt::format("{} {}: ", each > 1 ? "against" : "Against", sweep.solver_name(0));
  return fmt::format("{}{}.", opening, fmt::join(sentences, "; "));
}

// Cells are ranked by the cautious end of the interval, since the best of many estimates is partly luck.
void add_extremes(const Sweep& sweep, const CellList& cells, std::vector<Finding>& details) {
  for (const bool helps : {true, false}) {
    const CellSummary* extreme = cell_with_most(
        cells, [&](const CellSummary& cell) { return cell.verdict == (helps ? Verdict::helps : Verdict::harms); },
        [&](const CellSummary& cell) {
          return std::pair(std::fmax(helps ? cell.speed_up.low : 1 / cell.speed_up.high, 1),
                           std::abs(cell.sooner.wins - cell.sooner.losses));
        });
    if (extreme == nullptr) continue;
    details.push_back(
        {fmt::format("At the largest {}, the {}.", helps ? "gain" : "loss", medians_compared(sweep, *extreme)),
         extreme});
  }
  const CellSummary* worst =
      cell_with_most(cells, std::mem_fn(&CellSummary::diverges_more), [](const CellSummary& cell) {
        return cell.challenger().diverged_share().value - cell.baseline().diverged_share().value;
      });
  if (worst == nullptr) return;
  details.push_back({fmt::format("More trials diverge in {}: at worst, {}.",
                                 counted(std::ranges::count(cells, true, &CellSummary::diverges_more), "comparison"),
                                 shares_compared(sweep, *worst, &SolverSummary::diverged_share)),
                     worst});
}

// Of a single problem: the first few of its ranking. Empty if nothing settles.
std::string costs_ranked(const Sweep& sweep, std::span<const Rank> ranking) {
  if (ranking.size() < 2 || !std::isfinite(ranking.front().cost())) return "";
  std::vector<std::string> clauses;
  for (const Rank& rank : ranking.first(std::min<std::size_t>(ranking.size(), 4))) {
    if (rank.flagged()) continue;
    clauses.push_back(outcome_text(rank.criterion, rank.cost()) + ' ' + phrase::with_solver(sweep, rank.solver->place));
  }
  return outcome_verb(ranking.front().criterion) + ' ' + listed(clauses);
}

// Of several problems: on how many each solver leads by more than the intervals. Empty if none does.
std::string clear_leads(const Sweep& sweep, std::span<const Rank> ranking) {
  std::map<int, std::int64_t> leads;
  for (std::size_t at = 0; at + 1 < ranking.size(); ++at) {
    const Rank &first = ranking[at], &second = ranking[at + 1];
    if ((at > 0 && ranking[at - 1].problem == first.problem) || second.problem != first.problem) continue;
    const double rival = second.flagged() ? never : second.solver->median_by(second.criterion).low;
    const bool is_negligible = !second.flagged() && second.cost() <= 1.05 * first.cost();
    if (!first.flagged() && !is_negligible && first.solver->median_by(first.criterion).high < rival)
      ++leads[sweep.solver_of(first.solver->place)];
  }
  if (leads.empty()) return "";
  std::vector<std::string> clauses;
  clauses.reserve(leads.size());
  for (const auto& [solver, count] : leads)
    clauses.push_back(phrase::with_solver(sweep, sweep.place(0, solver)) + " on " + count_text(count));
  const bool by_settling = std::ranges::count(ranking, Criterion::settled_at, &Rank::criterion) == std::ssize(ranking);
  return fmt::format("{} {} of {}", by_settling ? "settles clearly first" : "does clearly best", listed(clauses),
                     counted(ranking.back().problem + 1, "problem"));
}

// Compares the solvers, each at its own best settings. Empty if there is nothing to say.
std::string ranking_text(const SweepSummary& summary) {
  const bool several = !summary.ranking.empty() && summary.ranking.back().problem > 0;
  const std::string text = (several ? clear_leads : costs_ranked)(summary.sweep, summary.ranking);
  return text.empty() ? "" : "With each solver at its own best settings, the median trial " + text + ".";
}

std::string winner_text(const Sweep& sweep, const Rank& rank) {
  const std::string solver = phrase::with_solver(sweep, rank.solver->place),
                    settings = phrase::settings(sweep, rank.solver->place);
  if (rank.flagged()) return fmt::format("The race {} has no winner, since {}.", solver, rank.reason());
  if (rank.cost() == never) {
    return fmt::format("The race {} found no settings at which the median trial {}. Try longer runs or other steps.",
                       solver, rank.criterion == Criterion::mean_ici ? "stays finite" : outcome_verb(rank.criterion));
  }
  const bool is_time = rank.criterion != Criterion::mean_ici;
  return fmt::format("At the best settings {}{}, the median trial {} {}{}{}.", solver,
                     settings.empty() ? "" : " (" + settings + ")", outcome_verb(rank.criterion),
                     is_time ? "after " : "", phrase::cost(rank, true), is_time ? " samples" : "");
}

std::string race_headline(const SweepSummary& summary) {
  const std::vector<Rank>& ranking = summary.ranking;
  if (ranking.size() < summary.winners.size()) {
    return fmt::format("These cells hold {} of the {}.", count_text(std::ssize(ranking)),
                       counted(std::ssize(summary.winners), "winner"));
  }
  if (std::string text = ranking_text(summary); !text.empty()) return text;
  if (std::ranges::none_of(ranking, [](const Rank& rank) { return std::isfinite(rank.cost()); }))
    return "No race has found settings that work.";
  return std::ssize(ranking) > ranking.back().problem + 1
             ? "With each solver at its own best settings, none is clearly first."
             : "The race has found the best settings.";
}

void add_main_effects(const Sweep& sweep, const CellList& cells, std::vector<Finding>& details) {
  const std::vector<Effect> effects = effects_on_speed_up(sweep, cells);
  std::vector<std::string> shares;
  for (const Effect& effect : std::span(effects).first(std::min<std::size_t>(effects.size(), 6))) {
    shares.push_back(
        fmt::format("{} {:.0f}% ({:.0f}%)", effect.parameter, 100 * effect.total_share, 100 * effect.own_share));
  }
  if (effects.size() < 2) return;
  details.push_back(
      {fmt::format("Each parameter's total share of the variance of the log {}, and in brackets its own: {}.",
                   criteria_of(cells).contains(Criterion::mean_ici) ? "gain" : "speed-up", fmt::join(shares, ", "))});
}

std::string separate_command(const Sweep& sweep, Place place, const std::string& parameters) {
  const auto& [file, choice] = sweep.dataset()->recordings.front();
  std::string command = fmt::format("icasweep separate {} -o {} --parameters {}", shell_word(file.string()),
                                    shell_word(file.stem().string() + "-separated.h5"), parameters);
  if (!choice.channels.empty()) command += " --channels " + shell_word(fmt::to_string(fmt::join(choice.channels, ",")));
  if (!choice.dataset.empty()) command += " --dataset " + shell_word(choice.dataset);
  if (choice.decimal_mark) command += fmt::format(" --decimal {}", *choice.decimal_mark);
  if (const auto components = sweep.dataset()->components) command += fmt::format(" --components {}", *components);
  if (sweep.names_solvers()) return command + " --solver " + shell_word(sweep.solver_name(place));
  return sweep.run(place).options.kick ? command : command + " --kick-size 0";
}

// On observations: the run of the highest median contrast at the best scale.
void add_best_run(const ResultsReader& results, const CellList& cells, Findings& findings) {
  const Sweep& sweep = results.sweep();
  double highest = -never;
  Finding finding;
  for (const CellSummary* cell : cells) {
    for (const SolverSummary& solver : cell->solvers) {
      const double contrast = solver.median_rescaled_contrast();
      if (!(contrast > highest)) continue;
      highest = contrast;
      findings.best = solver.place;
      finding = {
          fmt::format("The best cell has a median rescaled contrast of {}, {}; {} of its trials settle, and their "
                      "agreement is {}.",
                      phrase::measure(Measure::Kind::merit, contrast), phrase::with_solver(sweep, solver.place),
                      phrase::percent(solver.settled_share().value), phrase::quality(solver.details->agreement.mean())),
          cell};
    }
  }
  if (!findings.best) return;
  findings.details.insert(findings.details.begin(), finding);
  if (sweep.run(*findings.best).options.plug_in) return;  // `separate` takes none
  const std::string parameters = fmt::format("cell-{}.json", finding.cell->number);
  findings.commands = {fmt::format("icasweep summary {} --json --cell {} > {}", shell_word(results.path().string()),
                                   finding.cell->number, parameters),
                       separate_command(sweep, *findings.best, parameters)};
}

}  // namespace

std::string Finding::with_place(const Sweep& sweep) const {
  if (cell == nullptr || sweep.axes().empty()) return text;
  return fmt::format("{} See cell {}: {}.", text, cell->number, sweep.describe_cell(cell->number));
}

Findings find_findings(const ResultsReader& results, const SweepSummary& summary) {
  const Sweep& sweep = summary.sweep;
  const CellList& cells = summary.chosen;
  Findings findings;
  findings.cautions = cautions_on(results, summary);
  std::int64_t trials = 0, settled = 0, diverged = 0;
  for (const CellSummary* cell : cells) {
    for (const SolverSummary& solver : cell->solvers)
      trials += solver.trials, settled += solver.settled, diverged += solver.diverged;
  }
  if (!summary.winners.empty()) {
    constexpr std::size_t most_named = 6;
    findings.headline = race_headline(summary);
    for (const Rank& rank : summary.ranking) {
      if (summary.ranking.size() <= most_named) findings.details.push_back({winner_text(sweep, rank)});
    }
    return findings;
  }
  if (diverged == trials || summary.is_race()) {
    findings.headline = trials == 0         ? "No trial is done yet."
                        : summary.is_race() ? "No race has finished a round yet."
                                            : "Every trial diverged.";
    return findings;
  }
  findings.headline = sweep.solver_count() > 1
                          ? verdicts_text(sweep, cells)
                          : fmt::format("{} of the trials settle.", phrase::percent(share_of(settled, trials).value));
  findings.headline += criteria_text(sweep, cells);
  if (const CellSummary& cell = *cells.front(); cells.size() == 1) {
    findings.details = {{fmt::format("The {}.", medians_compared(sweep, cell))},
                        {fmt::format("Settled: {}.", shares_compared(sweep, cell, &SolverSummary::settled_share))},
                        {fmt::format("Diverged: {}.", shares_compared(sweep, cell, &SolverSummary::diverged_share))}};
  } else {
    add_extremes(sweep, cells, findings.details);
    if (const std::string text = ranking_text(summary); !text.empty()) findings.details.push_back({text});
    add_main_effects(sweep, cells, findings.details);
  }
  if (sweep.judge() == Judge::held_out) add_best_run(results, cells, findings);
  return findings;
}

}  // namespace icasweep
