// The calls that read a results file.

#include <deque>
#include <ranges>

#include "analysis/replay/replay.hpp"
#include "analysis/report/sweep/run_traces.hpp"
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

// One column of a table. It is a plain array for as long as it has only numbers.
class TableColumn {
 public:
  explicit TableColumn(std::int64_t rows) : numbers_(rows) {}

  void set(std::int64_t row, const Json& value) {
    double* const stored = numbers_.mutable_data();
    if (value.is_number() && objects_.empty()) {
      stored[row] = value.get<double>();
      has_fractions_ = has_fractions_ || value.is_number_float();
      return;
    }
    for (auto earlier = std::ssize(objects_); earlier < row; ++earlier)
      objects_.append(object_of(compact_number(stored[earlier])));
    objects_.append(object_of(value));
  }

  py::object values() const {
    if (!objects_.empty()) return objects_;
    return has_fractions_ ? py::object(numbers_) : numbers_.attr("astype")("int64");
  }

 private:
  py::array_t<double> numbers_;
  py::list objects_;
  bool has_fractions_ = false;
};

// A summary, with the file that has its details.
struct OpenSummary {
  OpenSummary(const path& file, const SummaryOptions& options)
      : results(latest_files(file)), summary(results, options) {}

  ResultsReader results;
  SweepSummary summary;
};

std::unique_ptr<OpenSummary> summarise(const path& file, const std::vector<std::string>& where,
                                       const std::string& measure, std::optional<std::int64_t> cell,
                                       const std::string& verdict, const std::string& sort, bool reverse,
                                       std::optional<std::int64_t> top, bool needs_few_details) {
  return std::make_unique<OpenSummary>(
      file, SummaryOptions{where, cell, verdict, sort, reverse, top, measure, 0, needs_few_details});
}

// All the columns, or those of these names. The cells are visited once, in the order of memory.
py::dict table_of(const OpenSummary& open, const std::optional<std::set<std::string>>& names) {
  const auto& [results, summary] = open;
  std::vector<Column> columns = table_columns(summary.sweep);
  std::erase_if(columns, [&](const Column& column) { return names && !names->contains(column.name); });
  std::deque<TableColumn> values;
  while (values.size() < columns.size()) values.emplace_back(std::ssize(summary.listed));
  std::int64_t row = 0;
  SignalCheck check_signals;
  const auto add_row = [&](const CellSummary& cell) {
    for (std::size_t index = 0; TableColumn& column : values) column.set(row, columns[index++].read(cell));
    ++row;
    check_signals();
  };
  if (std::ranges::any_of(columns, [](const Column& column) { return column.side.has_value(); })) {
    summary.visit_in_detail(results, summary.listed, add_row);
  } else {
    for (const CellSummary* cell : summary.listed) add_row(*cell);
  }
  py::dict table;
  for (const Column& column : columns) {
    table[text_of(column.name)] = values.front().values();
    values.pop_front();
  }
  return table;
}

py::list ranking_of(const OpenSummary& open) {
  py::list entries;
  for (const Rank& rank : open.summary.ranking) entries.append(object_of(rank_json(open.summary.sweep, rank)));
  return entries;
}

// `axes` has the table's columns that move along each axis of the grid, and `prefixes` those of a pair's solvers.
py::object facts_of(const OpenSummary& open) {
  const SweepSummary& summary = open.summary;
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
    options.curve_points = 1000;
    const SweepSummary summary(results, options);
    found["cautions"] = summary.findings.cautions;
    std::vector<PairSide> runs{{summary.chosen.front(), 0}};
    for (const CellSummary* pair : summary.chosen) {
      if (pair->solvers.size() > 1) runs.emplace_back(pair, 1);
    }
    const auto order = std::ranges::to<std::vector>(std::views::iota(0UZ, runs.size()));
    const Json traces = traces_json(results, runs, order, std::numeric_limits<std::size_t>::max());
    found["solvers"] = Json::array();
    for (const auto& [number, curves] : traces["runs"].items()) {
      const PairSide& run = runs[std::stoi(number)];
      found["solvers"].emplace_back(curves).update({{"solver", sweep.solver_name(run.summary().place)},
                                                    {"measure", name_of(run.cell->criterion)},
                                                    {"batchSize", run.summary().batch_size},
                                                    {"checkpoints", traces["checkpoints"]}});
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
  py::class_<OpenSummary>(module, "Summary").def("table", table_of).def("ranking", ranking_of).def("facts", facts_of);
  py::class_<ReplayOptions>(module, "TrialChoice")
      .def(py::init<std::vector<std::string>, std::optional<std::int64_t>, std::int64_t, std::string,
                    std::vector<path>>());
  module.def("summarise", summarise, WithoutGil(), "file"_a, "where"_a, "measure"_a, "cell"_a = py::none(),
             "verdict"_a = "", "sort"_a = "", "reverse"_a = false, "top"_a = py::none(), "needs_few_details"_a = false);
  module.def("curves", curves_of);
  module.def("check_results", [](const path& file) { return ResultsReader(file).cautions(); }, WithoutGil());
  module.def("current_variables", current_variables);
  module.def("write_replay", write_replay, WithoutGil());
  module.def("observations", observed, WithoutGil());
}

}  // namespace icasweep::python
