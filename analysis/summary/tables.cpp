// The summary and the trials, for programs.

#include <fmt/ranges.h>

#include <charconv>
#include <set>

#include "analysis/summary/columns.hpp"
#include "analysis/summary/summary.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

// The shortest text that reads back as the same number; nothing for NaN.
void append_number(std::string& text, double number) {
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  if (std::isnan(number)) return;
  // Most are counts, which print faster as integers, and with no exponent.
  const bool whole = std::abs(number) < 1e15 && std::trunc(number) == number;
  text.append(digits.data(), whole ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(number)).ptr
                                   : std::to_chars(digits.data(), end, number, std::chars_format::general).ptr);
}

void append_field(std::string& line, const Json& value) {
  if (value.is_number()) append_number(line, value.get<double>());
  if (value.is_string()) line += csv_text(value.get_ref<const std::string&>());
  if (value.is_boolean()) line += value.get<bool>() ? "true" : "false";
  if (value.is_array()) line += fmt::format("{:.6f}", fmt::join(value.get<std::vector<double>>(), " "));
}

// The names before and after those of the grid are ours. An axis that has one of them gets a prefix.
std::vector<std::string> around_grid(const Sweep& sweep, std::vector<std::string> before,
                                     const std::vector<std::string>& after) {
  std::set<std::string> ours(before.begin(), before.end());
  ours.insert(after.begin(), after.end());
  std::set<std::string> taken = ours;
  for (const GridParameter& parameter : sweep.grid_parameters()) taken.insert(parameter.name());
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    std::string& name = before.emplace_back(parameter.name());
    while (ours.contains(parameter.name()) && !taken.insert(name).second) name.insert(0, "grid_");
  }
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

std::string csv_cell(const std::vector<GridParameter>& parameters, std::int64_t cell,
                     const std::vector<Setting>& own = {}) {
  std::string text = std::to_string(cell);
  for (const GridParameter& parameter : parameters) {
    const auto given =
        parameter.coordinate->role ? std::ranges::find(own, parameter.name(), &Setting::name) : own.end();
    append_field(text += ',', number_or_label(given == own.end() ? parameter.value_in(cell) : given->value));
  }
  return text;
}

// `separate` reads the solver's parameters, so they are given in full where a label is a mere name or is cut short.
Json parameter_json(const Sweep& sweep, std::optional<Role> role, const Value& value) {
  const bool hides_value = value.named || (value.json.starts_with('[') && value.json != value.label);
  const bool in_full = role && role != Role::problem && (hides_value || sweep.judge() == Judge::held_out);
  return in_full ? Json::parse(value.json) : number_or_label(value);
}

Json blank_entry() { return {{"cell", 0}, {"parameters", Json::object()}, {"labels", Json::object()}}; }

void set_cell(Json& entry, const Sweep& sweep, const std::vector<GridParameter>& parameters, std::int64_t cell) {
  entry["cell"] = cell;
  Json& values = entry["parameters"];
  for (const GridParameter& parameter : parameters) {
    values[parameter.name()] = parameter_json(sweep, parameter.coordinate->role, parameter.value_in(cell));
  }
  for (const GridParameter& parameter : parameters) {
    if (parameter.value_in(cell).named) entry["labels"][parameter.name()] = parameter.value_in(cell).label;
    if (!parameter.value_in(cell).named) entry["labels"].erase(parameter.name());
  }
}

// Items are written one by one, since a document of them all could take gigabytes.
void write_list(TextOutput& out, std::string_view key, const auto& items, const auto& json_of) {
  out.print(",\"{}\":[", key);
  for (const auto& item : items) out.write((&item == items.data() ? "\n" : ",\n") + json_text(json_of(item)));
  out.write("\n]");
}

}  // namespace

std::vector<Column> table_columns(const Sweep& sweep) {
  std::vector<Column> table{{{}, "", [](const CellSummary& cell) { return cell.number; }}};
  for (const GridParameter& parameter : sweep.grid_parameters())
    table.push_back(
        {{}, "", [=](const CellSummary& cell) { return number_or_label(parameter.value_in(cell.number)); }});
  std::vector<std::string> names{"baseline", "challenger"};
  names.resize(sweep.names_solvers() ? std::min(2, sweep.solver_count()) : 0);
  for (std::size_t side = 0; side < names.size(); ++side)
    table.push_back({{}, "", [=](const CellSummary& cell) { return sweep.solver_name(cell.solvers[side].place); }});
  for (const Column& column : summary_columns(sweep)) names.push_back(table.emplace_back(column).full_name(sweep));
  names = around_grid(sweep, {"cell"}, names);
  for (std::size_t index = 0; index < table.size(); ++index) table[index].name = names[index];
  return table;
}

Json rank_json(const Sweep& sweep, const Rank& rank) {
  Json entry = blank_entry();
  set_cell(entry, sweep, sweep.grid_parameters(), rank.cell->number);
  for (const auto& [name, value, role] : sweep.own_settings(rank.solver->place))
    entry["parameters"][name] = parameter_json(sweep, role, value);
  entry.update({{"problem", rank.problem},
                {"solver", sweep.solver_name(rank.solver->place)},
                {"budget", rank.solver->budget},
                {"flag", flag_names[static_cast<int>(rank.flag)]},
                {"measure", criterion_names[static_cast<int>(rank.criterion)]},
                {"median_settled_at_samples", compact_number(rank.median_by(Criterion::settled_at))},
                {"median_work_to_settle", compact_number(rank.work())}});
  if (sweep.gives("jump_at"))
    entry["median_time_to_recover_samples"] = compact_number(rank.median_by(Criterion::time_to_recover));
  if (sweep.judge() == Judge::known_sources)
    entry["median_mean_ici"] = single_precision(rank.median_by(Criterion::mean_ici));
  const Estimate cost = rank.flagged() ? Estimate() : Estimate(rank.solver->median_by(rank.criterion));
  entry.update(
      {{"trials", rank.solver->trials}, {"median", cost.value}, {"median_low", cost.low}, {"median_high", cost.high}});
  if (rank.flagged()) entry["cell"] = nullptr;
  return entry;
}

void write_summary_csv(const SweepSummary& summary, TextOutput& out) {
  const std::vector<Column> columns = table_columns(summary.sweep);
  const auto write_line = [&](const auto& add_field) {
    std::string line;
    for (const Column& column : columns) add_field(line, column), line += ',';
    line.back() = '\n';
    out.write(line);
  };
  write_line([](std::string& line, const Column& column) { line += column.name; });
  for (const CellSummary* cell : summary.listed)
    write_line([&](std::string& line, const Column& column) { append_field(line, column.read(*cell)); });
}

void write_summary_json(const SweepSummary& summary, TextOutput& out) {
  const Sweep& sweep = summary.sweep;
  const Findings& findings = summary.findings;
  Json head = describe_sweep(sweep);
  for (const auto& [name, value, role] : sweep.fixed_settings()) {
    if (role != Role::judging) head["fixed"][name] = parameter_json(sweep, role, value);
  }
  for (int solver = 0; sweep.names_solvers() && solver < sweep.solver_count(); ++solver) {
    const Place place = sweep.place(0, solver);
    Json& own = head["solvers"][sweep.solver_name(place)] = {{"kicks", sweep.run(place).options.kick.has_value()}};
    for (const Setting& setting : sweep.own_settings(place)) own[setting.name] = Json::parse(setting.value.json);
  }
  if (findings.best) {
    head["best"] = {{"cell", sweep.cell_of(*findings.best)},
                    {"solver", sweep.solver_name(*findings.best)},
                    {"commands", findings.commands}};
  }
  head["findings"] = {findings.headline};
  for (const Finding& finding : findings.details) head["findings"].push_back(finding.with_place(sweep));
  head["cautions"] = findings.cautions;
  const std::string opening = json_text(head);
  out.write(std::string_view(opening).substr(0, opening.size() - 1));

  const std::vector<GridParameter> parameters = sweep.grid_parameters();
  write_list(out, "ranking", summary.ranking, [&](const Rank& rank) { return rank_json(sweep, rank); });

  // Each challenger has one entry, whose values are overwritten: looking up their keys would take most of the time.
  const std::vector<Column> columns = summary_columns(sweep);
  std::vector<std::pair<Json, std::vector<Json*>>> entries(sweep.solver_count());
  write_list(out, "cells", summary.listed, [&](const CellSummary* cell) -> const Json& {
    auto& [entry, values] = entries[sweep.solver_of(cell->place())];
    const auto value_of = [&, &whole = entry](const Column& column) {
      return &(column.side ? whole[sweep.solver_name(cell->solvers[*column.side].place)] : whole)[column.name];
    };
    if (values.empty()) {
      entry = blank_entry();
      entry["baseline"] = sweep.solver_name(0);
      entry["challenger"] = cell->solvers.size() > 1 ? Json(sweep.solver_name(cell->place())) : Json();
      std::ranges::for_each(columns, value_of);
      std::ranges::transform(columns, std::back_inserter(values), value_of);
    }
    set_cell(entry, sweep, parameters, cell->number);
    for (std::size_t index = 0; index < columns.size(); ++index) *values[index] = columns[index].read(*cell);
    return entry;
  });
  out.write("}\n");
}

std::string trials_csv_header(const Sweep& sweep) {
  std::vector<std::string> names{"status"};
  for (const Measure& measure : measures_of(sweep.judge())) names.emplace_back(measure.name);
  return fmt::format("{}\n", fmt::join(around_grid(sweep, {"trial", "solver", "cell"}, names), ","));
}

std::int64_t write_trials_csv(const ResultsReader& results, const Selection& selection, TextOutput& out) {
  constexpr std::int64_t results_at_once = 32'000;
  const Sweep& sweep = results.sweep();
  const std::vector<GridParameter> parameters = sweep.grid_parameters();
  const std::vector<Measure> measures = measures_of(sweep.judge());
  const std::vector<std::size_t>& solvers = selection.solvers();
  std::vector<std::pair<std::int64_t, std::string>> cells;
  for (std::int64_t cell = 0; cell < sweep.cell_count(); ++cell) {
    if (selection.has_cell(cell)) cells.emplace_back(cell, csv_cell(parameters, cell) + ',');
  }
  std::vector<std::pair<std::string, std::vector<Setting>>> names_and_own;
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    const Place place = sweep.place(0, solver);
    names_and_own.emplace_back(',' + csv_text(sweep.solver_name(place)) + ',', sweep.own_settings(place));
  }
  out.write(trials_csv_header(sweep));
  const CellRange span{cells.front().first, cells.back().first - cells.front().first + 1};
  const std::int64_t step = std::max<std::int64_t>(1, results_at_once / (sweep.solver_count() * span.count));
  std::int64_t pending = 0;
  for (std::int64_t first = 0; first < sweep.trials(); first += step) {
    const std::vector<TrialSummary> block = results.read({first, std::min(step, sweep.trials() - first)}, span);
    std::string text;
    for (std::int64_t row = 0; row < std::ssize(block) / span.count; ++row) {
      if (!std::ranges::binary_search(solvers, row % sweep.solver_count())) continue;
      const auto& [name, own] = names_and_own[row % sweep.solver_count()];
      const std::string lead = std::to_string(first + row / sweep.solver_count()) + name;
      for (const auto& [cell, fields] : cells) {
        const TrialSummary& trial = block[row * span.count + cell - span.first];
        pending += trial.status == Status::pending ? 1 : 0;
        if (!has_result(trial.status)) continue;
        text += lead;
        text += own.empty() ? std::string_view(fields) : std::string_view(csv_cell(parameters, cell, own) + ',');
        text.append(status_names[static_cast<int>(trial.status)]);
        for (const Measure& measure : measures) append_number(text += ',', trial.*measure.field);
        text += '\n';
      }
    }
    out.write(text);
  }
  return pending;
}

}  // namespace icasweep
