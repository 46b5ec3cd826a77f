// The summary as JSON. The lists are written entry by entry, since a document of them all could take gigabytes.

#include "analysis/summary/columns.hpp"
#include "analysis/summary/summary.hpp"

namespace icasweep {
namespace {

// `separate` reads the solver's parameters, so they are given in full where a label is a mere name or is cut short.
Json parameter_json(const Sweep& sweep, std::optional<Role> role, const Value& value) {
  const bool hides_value = value.named || (value.json.starts_with('[') && value.json != value.label);
  const bool in_full = role && role != Role::problem && (hides_value || sweep.judge() == Judge::held_out);
  return in_full ? Json::parse(value.json) : number_or_label(value);
}

// The keys with which an entry of either list begins.
Json cell_json(const Sweep& sweep, const std::vector<GridParameter>& parameters, std::int64_t cell) {
  Json values = Json::object(), labels = Json::object(), entry;
  for (const GridParameter& parameter : parameters) {
    const Value& value = parameter.value_in(cell);
    values[parameter.name()] = parameter_json(sweep, parameter.coordinate->role, value);
    if (value.named) labels[parameter.name()] = value.label;
  }
  entry["cell"] = cell;
  entry["parameters"] = std::move(values);
  entry["labels"] = std::move(labels);
  return entry;
}

// An object without its closing brace, so that more keys can follow.
std::string left_open(const Json& object) {
  std::string text = json_text(object);
  text.pop_back();
  return text;
}

Json head_json(const Sweep& sweep, const Findings& findings) {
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
  return head;
}

// The text that comes before each column's value in the entries of one challenger. It is made once, since escaping the
// keys of every entry would take most of the time.
std::vector<std::string> texts_before(const Sweep& sweep, const std::vector<Column>& columns, int challenger) {
  const std::array names{json_text(sweep.solver_name(0)), json_text(sweep.solver_name(sweep.place(0, challenger)))};
  std::vector<std::string> texts;
  for (std::optional<int> side; const Column& column : columns) {
    const std::string opening =
        column.side == side ? "," : fmt::format("{},{}:{{", side ? "}" : "", names[*column.side]);
    texts.push_back(opening + json_text(column.name) + ':');
    side = column.side;
  }
  texts.front().insert(0,
                       fmt::format(R"(,"baseline":{},"challenger":{})", names[0], challenger > 0 ? names[1] : "null"));
  return texts;
}

void append_json(std::string& text, const Json& value) {
  if (!value.is_number()) {
    text += json_text(value);
  } else if (const auto number = value.get<double>(); std::isfinite(number)) {
    append_number(text, number);
  } else {
    text += "null";
  }
}

}  // namespace

Json rank_json(const Sweep& sweep, const Rank& rank) {
  Json entry = cell_json(sweep, sweep.grid_parameters(), rank.cell->number);
  const std::vector<Setting> used = sweep.settings(rank.solver->place);
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    if (!parameter.coordinate->role || std::ranges::contains(used, parameter.name(), &Setting::name)) continue;
    entry["parameters"][parameter.name()] = nullptr;
    entry["labels"].erase(parameter.name());
  }
  for (const auto& [name, value, role] : sweep.own_settings(rank.solver->place))
    entry["parameters"][name] = parameter_json(sweep, role, value);
  if (rank.flagged()) entry["cell"] = nullptr;
  entry["problem"] = rank.problem;
  entry["solver"] = sweep.solver_name(rank.solver->place);
  entry["budget"] = rank.solver->budget;
  entry["flag"] = name_of(rank.flag);
  entry["measure"] = name_of(rank.criterion);
  entry["median_settled_at_samples"] = compact_number(rank.median_by(Criterion::settled_at));
  entry["median_work_to_settle"] = compact_number(rank.work());
  if (sweep.gives("jump_at"))
    entry["median_time_to_recover_samples"] = compact_number(rank.median_by(Criterion::time_to_recover));
  if (sweep.judge() == Judge::known_sources)
    entry["median_mean_ici"] = single_precision(rank.median_by(Criterion::mean_ici));
  const Estimate cost = rank.flagged() ? Estimate() : Estimate(rank.solver->median_by(rank.criterion));
  entry["trials"] = rank.solver->trials;
  entry["median"] = cost.value;
  entry["median_low"] = cost.low;
  entry["median_high"] = cost.high;
  return entry;
}

void write_summary_json(const ResultsReader& results, const SweepSummary& summary, TextOutput& out) {
  const Sweep& sweep = summary.sweep;
  out.write(left_open(head_json(sweep, summary.findings)) + R"(,"ranking":[)");
  const char* separator = "\n";
  for (const Rank& rank : summary.ranking)
    out.write(std::exchange(separator, ",\n") + json_text(rank_json(sweep, rank)));

  out.write("\n],\"cells\":[");
  separator = "\n";
  const std::vector<GridParameter> parameters = sweep.grid_parameters();
  const std::vector<Column> columns = summary_columns(sweep);
  std::vector<std::vector<std::string>> before(sweep.solver_count());
  for (int solver = 0; solver < sweep.solver_count(); ++solver) before[solver] = texts_before(sweep, columns, solver);
  summary.visit_in_detail(results, summary.listed, [&](const CellSummary& cell) {
    std::string entry = std::exchange(separator, ",\n") + left_open(cell_json(sweep, parameters, cell.number));
    for (std::size_t index = 0; const std::string& text : before[sweep.solver_of(cell.place())])
      append_json(entry += text, columns[index++].read(cell));
    out.write(entry += "}}");
  });
  out.write("\n]}\n");
}

}  // namespace icasweep
