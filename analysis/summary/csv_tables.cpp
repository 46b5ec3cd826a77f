// The summary and the trials as CSV.

#include <fmt/ranges.h>

#include "analysis/result_blocks.hpp"
#include "analysis/summary/columns.hpp"
#include "analysis/summary/summary.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

void append_field(std::string& line, const Json& value) {
  if (value.is_number()) append_number(line, value.get<double>());
  if (value.is_string()) line += csv_text(value.get_ref<const std::string&>());
  if (value.is_boolean()) line += value.get<bool>() ? "true" : "false";
  if (value.is_array()) line += fmt::format("{:.6f}", fmt::join(value.get<std::vector<double>>(), " "));
}

// What the rows of one solver in one cell have in common.
struct ExportedPlace {
  std::int64_t slot;   // among the results of one trial
  std::string fields;  // from the solver's name to the last parameter
  double before_jump;  // updates
};

std::vector<ExportedPlace> exported_places(const Sweep& sweep, const Selection& selection, CellRange cells) {
  const std::vector<GridParameter> parameters = sweep.grid_parameters();
  const bool jumps = sweep.gives("jump_at");
  std::vector<ExportedPlace> places;
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    const std::vector<Setting> own = sweep.own_settings(sweep.place(0, solver));
    const std::string name = ',' + csv_text(sweep.solver_name(sweep.place(0, solver))) + ',';
    for (std::int64_t cell = cells.first; cell < cells.first + cells.count; ++cell) {
      const Place place = sweep.place(cell, solver);
      if (!selection.contains(place)) continue;
      std::string fields = name + std::to_string(cell) + ',';
      for (const GridParameter& parameter : parameters) {
        const auto given =
            parameter.coordinate->role ? std::ranges::find(own, parameter.name(), &Setting::name) : own.end();
        append_field(fields, number_or_label(given == own.end() ? parameter.value_in(cell) : given->value));
        fields += ',';
      }
      places.push_back({solver * cells.count + cell - cells.first, std::move(fields),
                        jumps ? static_cast<double>(updates_before_jump(sweep.run(place))) : 0});
    }
  }
  return places;
}

}  // namespace

void write_summary_csv(const ResultsReader& results, const SweepSummary& summary, TextOutput& out) {
  const std::vector<Column> columns = table_columns(summary.sweep);
  std::string line;
  const auto end_line = [&] {
    line.back() = '\n';
    out.write(line);
    line.clear();
  };
  for (const Column& column : columns) line += column.name + ',';
  end_line();
  summary.visit_in_detail(results, summary.listed, [&](const CellSummary& cell) {
    for (const Column& column : columns) {
      append_field(line, column.read(cell));
      line += ',';
    }
    end_line();
  });
}

std::string trials_csv_header(const Sweep& sweep) {
  std::vector<std::string> names{"status"};
  for (const Measure& measure : measures_of(sweep.judge())) names.emplace_back(measure.name);
  if (sweep.gives("jump_at")) names.emplace_back("time_to_recover");
  return fmt::format("{}\n", fmt::join(around_grid(sweep, {"trial", "solver", "cell"}, names), ","));
}

std::int64_t write_trials_csv(const ResultsReader& results, const Selection& selection, TextOutput& out) {
  constexpr std::size_t bytes_at_once = 1 << 16;
  const Sweep& sweep = results.sweep();
  const std::vector<Measure> measures = measures_of(sweep.judge());
  const bool jumps = sweep.gives("jump_at");
  const std::vector<std::int64_t> chosen = selection.cells();
  const CellRange cells{chosen.front(), chosen.back() - chosen.front() + 1};
  const std::vector<ExportedPlace> places = exported_places(sweep, selection, cells);
  const std::int64_t stride = sweep.solver_count() * cells.count;

  std::string text = trials_csv_header(sweep);
  std::int64_t pending = 0;
  read_in_blocks(results, cells, [&](std::int64_t first_trial, const std::vector<TrialSummary>& block) {
    for (std::int64_t row = 0; row * stride < std::ssize(block); ++row) {
      const std::string trial_number = std::to_string(first_trial + row);
      for (const auto& [slot, fields, before_jump] : places) {
        const TrialSummary& trial = block[row * stride + slot];
        pending += trial.status == Status::pending;
        if (!has_result(trial.status)) continue;
        text.append(trial_number).append(fields).append(status_names[static_cast<int>(trial.status)]);
        for (const Measure& measure : measures) append_number(text += ',', trial.*measure.field);
        if (jumps) append_number(text += ',', time_to_recover(trial.settled_at, before_jump));
        text += '\n';
        if (text.size() < bytes_at_once) continue;
        out.write(text);
        text.clear();
      }
    }
  });
  out.write(text);
  return pending;
}

}  // namespace icasweep
