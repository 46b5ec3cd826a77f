// The calls that read a results file.

#include "analysis/replay/replay.hpp"
#include "analysis/report/page.hpp"
#include "analysis/summary/columns.hpp"
#include "icasweep/observations.hpp"
#include "python/bindings/bindings.hpp"

namespace icasweep::python {
namespace {

using std::filesystem::path;

// Not through JSON's text, which has no infinity.
py::object object_of(const Json& json) {
  if (json.is_number_float()) return py::float_(json.get<double>());
  if (json.is_number()) return py::int_(json.get<std::int64_t>());
  if (json.is_boolean()) return py::bool_(json.get<bool>());
  if (json.is_string()) return text_of(json.get_ref<const std::string&>());
  if (json.is_null()) return py::none();
  if (json.is_array()) {
    py::list items;
    for (const Json& item : json) items.append(object_of(item));
    return items;
  }
  py::dict entries;
  for (const auto& [key, value] : json.items()) entries[text_of(key)] = object_of(value);
  return entries;
}

// A column stays a plain array for as long as it has only numbers. The cells are visited once, in the order of memory.
py::dict table_of(const SweepSummary& summary) {
  const std::vector<Column> columns = table_columns(summary.sweep);
  const auto rows = std::ssize(summary.listed);
  std::vector<py::array_t<double>> numbers;
  std::vector<py::list> others(columns.size());
  std::vector<char> whole(columns.size(), 1);
  while (numbers.size() < columns.size()) numbers.emplace_back(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Json value = columns[index].read(*summary.listed[row]);
      double* const stored = numbers[index].mutable_data();
      if (value.is_number() && others[index].empty()) {
        stored[row] = value.get<double>();
        if (value.is_number_float()) whole[index] = 0;
        continue;
      }
      for (auto earlier = std::ssize(others[index]); earlier < row; ++earlier)
        others[index].append(object_of(compact_number(stored[earlier])));
      others[index].append(object_of(value));
    }
  }
  py::dict table;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const py::object values = std::move(numbers[index]);
    table[text_of(columns[index].name)] = !others[index].empty() ? py::object(others[index])
                                          : whole[index] != 0    ? values.attr("astype")("int64")
                                                                 : values;
  }
  return table;
}

py::object ranking_of(const SweepSummary& summary) {
  Json entries = Json::array();
  for (const Rank& rank : summary.ranking) entries.push_back(rank_json(summary.sweep, rank));
  return object_of(entries);
}

// `axes` has the table's columns that move along each axis of the grid, and `prefixes` those of a pair's solvers.
py::object facts_of(const SweepSummary& summary) {
  const Sweep& sweep = summary.sweep;
  Json facts{{"headline", summary.findings.headline},
             {"cautions", summary.findings.cautions},
             {"axes", Json::array()},
             {"prefixes", Json::array()}};
  const std::vector<Column> columns = table_columns(sweep);
  for (std::size_t index = 1; const GridParameter& parameter : sweep.grid_parameters())
    facts["axes"][parameter.axis].push_back(columns[index++].name);
  for (int side = 0; side < std::min(2, sweep.solver_count()); ++side)
    facts["prefixes"].push_back(Column{side, "", {}}.full_name(sweep));
  return object_of(facts);
}

// What the report draws for each solver of one cell.
py::object curves_of(const path& file, const ReplayOptions& choice, const std::string& measure) {
  Json found;
  {
    const py::gil_scoped_release released;
    const ResultsReader results(latest_files(file));
    const Sweep& sweep = results.sweep();
    SummaryOptions options;
    options.where = choice.conditions;
    options.cell = chosen_cell(sweep, choice);
    options.measure = measure;
    options.curve_points = static_cast<int>(std::clamp<std::int64_t>(2'000'000 / sweep.place_count(), 20, 1000));
    const SweepSummary summary(results, options);
    found["cautions"] = summary.findings.cautions;
    Json traces = traces_json(results, summary.chosen, std::numeric_limits<std::size_t>::max());
    for (const CellSummary* pair : summary.chosen) {
      Json& entry = traces["cells"][std::to_string(pair->place())];
      for (std::size_t side = pair == summary.chosen.front() ? 0 : 1; side < pair->solvers.size(); ++side) {
        found["solvers"]
            .emplace_back(traces["parts"][entry["solvers"][side].get<std::size_t>()])
            .update({{"solver", sweep.solver_name(pair->solvers[side].place)},
                     {"measure", criterion_names[static_cast<int>(pair->criterion)]},
                     {"threshold", entry["threshold"]},
                     {"checkpoints", traces["checkpoints"]}});
      }
    }
  }
  return object_of(found);
}

// The variables of each trial as today's format has them, flat.
py::dict current_variables(const path& file) {
  const ResultsReader results(file);
  const Sweep& sweep = results.sweep();
  const std::vector<TrialSummary> trials = results.read({0, sweep.trials()}, {0, sweep.cell_count()});
  const auto gathered = [&](const auto& read) {
    py::array_t<decltype(read(trials.front()))> values(std::ssize(trials));
    std::ranges::transform(trials, values.mutable_data(), read);
    return values;
  };
  py::dict variables("status"_a = gathered([](const TrialSummary& trial) { return std::uint8_t(trial.status); }));
  for (const Measure& measure : measures_of(sweep.judge()))
    variables[text_of(measure.name)] = gathered([&](const TrialSummary& trial) { return trial.*measure.field; });
  return variables;
}

void write_replay(const path& file, const ReplayOptions& choice, const path& output) {
  const ResultsReader results(file);
  const ReplayedTrial trial(results, choice);
  replay(results, trial, *make_hdf5_trace(output, trial), SignalCheck());
}

auto observed(const path& file, const ReplayOptions& choice, std::optional<std::int64_t> samples,
              const std::vector<std::int64_t>& mixing_at) {
  const ChosenTrial trial(ResultsReader(file), choice);
  const std::int64_t count = samples.value_or(trial.sweep.budget(trial.places.front()));
  Observations seen = observations(trial.runs.front(), trial.id, count, mixing_at);
  return std::pair(std::move(seen.samples), std::move(seen.mixing));
}

}  // namespace

void bind_results(py::module_& module) {
  const auto summarise = [](const path& file, std::vector<std::string> where, std::optional<std::int64_t> cell,
                            std::string measure, std::string verdict, std::string sort, bool reverse,
                            std::optional<std::int64_t> top) {
    return SweepSummary(ResultsReader(latest_files(file)), {std::move(where), cell, std::move(verdict), std::move(sort),
                                                            reverse, top, std::move(measure)});
  };
  py::class_<SweepSummary>(module, "Summary").def("table", table_of).def("ranking", ranking_of).def("facts", facts_of);
  py::class_<ReplayOptions>(module, "TrialChoice")
      .def(py::init<std::vector<std::string>, std::optional<std::int64_t>, std::int64_t, std::string,
                    std::vector<path>>());
  module.def("summarise", summarise, WithoutGil());
  module.def("curves", curves_of);
  module.def(
      "check_results", [](const path& file) { return ResultsReader(file).cautions(); }, WithoutGil());
  module.def("current_variables", current_variables);
  module.def("write_replay", write_replay, WithoutGil());
  module.def("observations", observed, WithoutGil());
}

}  // namespace icasweep::python
