#include "runner/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/statistics/looks.hpp"
#include "analysis/summary/phrases.hpp"
#include "analysis/text_layout.hpp"
#include "analysis/theory/flags.hpp"
#include "experiments/results/results_writer.hpp"
#include "experiments/text/wording.hpp"
#include "runner/run/launcher.hpp"

namespace icasweep {
namespace {

using PlanRows = std::vector<TextRow>;  // each has a name and a text

constexpr std::size_t most_listed = 10;

std::string plan_table(std::string_view title, PlanRows rows) {
  for (TextRow& row : rows) row.front().insert(0, "  ");
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, in_columns(rows));
}

std::string plan_list(std::string_view title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n  - {}\n", title, fmt::join(lines, "\n  - "));
}

std::string values_text(const Coordinate& coordinate) {
  std::vector<std::string> labels;
  for (const Value& value : coordinate.values) {
    labels.push_back(value.number ? fmt::format("{:g}", *value.number) : value.label);
  }
  return short_list(std::move(labels), most_listed, coordinate.numeric() ? ", " : "; ");
}

PlanRows grid_rows(const Sweep& sweep) {
  PlanRows rows;
  for (const Axis& axis : sweep.axes()) {
    const std::string name = fmt::format("{} ({})", axis.name, count_text(std::ssize(axis.values)));
    rows.push_back({name, axis.members.empty() ? values_text(axis) : "these, together:"});
    for (const Coordinate& member : axis.members) rows.push_back({"  " + member.name, values_text(member)});
  }
  return rows;
}

PlanRows fixed_rows(const Sweep& sweep) {
  PlanRows rows{{"seed", std::to_string(sweep.seed())}};
  for (const Setting& setting : sweep.fixed_settings()) rows.push_back({setting.name, setting.value.label});
  return rows;
}

PlanRows solver_rows(const Sweep& sweep) {
  PlanRows rows;
  for (int solver = 0; sweep.names_solvers() && solver < sweep.solver_count(); ++solver) {
    const Place place = sweep.place(0, solver);
    const std::string own = phrase::assignments(sweep.own_settings(place));
    rows.push_back({sweep.solver_name(place),
                    fmt::format("{}{}kicked{}{}", solver == 0 ? "the baseline: " : "",
                                sweep.run(place).options.kick ? "" : "not ", own.empty() ? "" : ", ", own)});
  }
  return rows;
}

std::vector<std::string> flag_notes(const Sweep& sweep) {
  RunFlagger flag_run;
  FlagCounts counts;
  for (std::int64_t cell = 0; cell < sweep.cell_count() && !sweep.dataset(); ++cell) {
    for (int solver = 0; solver < sweep.solver_count() && !sweep.excluded(cell); ++solver) {
      counts.add(flag_run(sweep.run(sweep.place(cell, solver))).flag, cell);
    }
  }
  return counts.notes();
}

PlanRows dataset_rows(const Dataset& dataset) {
  const SampleSet& samples = *dataset.samples;

  PlanRows rows{
      {"channels", short_list(dataset.channels, most_listed)},
      {"samples", fmt::format("{} of {}", count_text(samples.count),
                              counted(samples.dimension, dataset.observed() ? "whitened component" : "source"))}};
  if (dataset.observed()) rows.push_back({"held out", count_text(samples.held_out)});
  rows.push_back({"digest", dataset.digest});
  for (const std::string& note : dataset.notes) rows.push_back({"note", note});
  rows.push_back({"theory", std::string(no_theory_on_data)});
  return rows;
}

TextRow law_row(const Law& law) {
  if (!law.quantiles) return {fmt::format("kurtosis {:g}", law.kurtosis), law.description()};
  if (law.quantiles->moment_limit() < 4.01) return {"infinite kurtosis", law.description()};
  const double skewness = std::round(100 * law.quantiles->moment(3)) / 100 + 0.0;
  return {fmt::format("kurtosis {:.3g}", law.kurtosis), fmt::format("{}; skewness {}", law.description(), skewness)};
}

// Of many laws, the first ones and the last.
PlanRows source_rows(const std::set<Law>& laws) {
  PlanRows rows;
  for (const Law& law : laws) {
    if (laws.size() > most_listed && rows.size() == most_listed - 2) {
      rows.push_back({"...", counted(std::ssize(laws), "law") + " in all"});
      rows.push_back(law_row(*laws.rbegin()));
      break;
    }
    rows.push_back(law_row(law));
  }
  return rows;
}

std::string plan_headline(const Sweep& sweep, const DistinctRuns& runs) {
  const std::int64_t cells = std::ssize(runs.all_places) / sweep.solver_count();
  const std::int64_t excluded = sweep.cell_count() - cells;
  return fmt::format("{}: {}{} × {} × {}\n", sweep.name(), counted(cells, "cell"),
                     excluded > 0 ? fmt::format(" ({} more excluded)", count_text(excluded)) : "",
                     counted(sweep.solver_count(), "solver"), sweep.describe_trials());
}

// Three digits or more, and never an exponent.
std::string hours_text(double hours) {
  if (hours >= 100 || hours <= 0) return count_text(std::llround(hours));
  return fmt::format("{:.{}f}", hours, 2 - static_cast<int>(std::floor(std::log10(hours))));
}

PlanRows cost_rows(const Sweep& sweep, const DistinctRuns& runs, const Backend& backend) {
  const TimeForecast time = forecast_time(sweep, runs, backend);
  // This process holds what a rank does, and has just solved the sweep's tiles. A rank holds two more, and MPI.
  constexpr double mpi_bytes = 20e6;
  const auto file_bytes = static_cast<double>(forecast_file_size(sweep));
  const double worker_bytes =
      peak_resident_bytes() + mpi_bytes + std::min(file_bytes, 2.0 * static_cast<double>(backend.limits.result_bytes));
  // The results that the master collects between two writes, and those that are on their way in.
  constexpr double most_buffered_bytes = 100e6;
  // To decide when to stop, it also keeps 20 bytes of each result.
  const double deciding_bytes = sweep.stop() ? 20.0 * static_cast<double>(runs.size() * sweep.trials()) : 0;
  const double master_bytes = worker_bytes + std::min(3 * file_bytes, most_buffered_bytes) + deciding_bytes;

  const int cores = available_cores();
  const double wall_seconds = std::max(time.core_seconds / cores, time.longest_trial_seconds);
  PlanRows rows{{"work", fmt::format("{} of each trial, in {} samples", counted(runs.size(), "distinct run"),
                                     runs.families.size() == 1
                                         ? "1 family that shares"
                                         : count_text(std::ssize(runs.families)) + " families that each share")},
                {"time", fmt::format("{} core-hours: {} on one core, about {} on the {} here",
                                     hours_text(time.core_seconds / 3600), duration_text(time.core_seconds),
                                     duration_text(wall_seconds), counted(cores, "core"))},
                {"memory", fmt::format("up to about {} for the master, {} for each other rank",
                                       bytes_text(master_bytes), bytes_text(worker_bytes))},
                {"file size", bytes_text(file_bytes)}};
  if (sweep.stop()) {
    const double least = static_cast<double>(first_round(sweep)) / static_cast<double>(sweep.trials());
    rows[1].back() =
        fmt::format("{} to {} core-hours, as stop decides: {} to {} on the {} here",
                    hours_text(least * time.core_seconds / 3600), hours_text(time.core_seconds / 3600),
                    duration_text(least * wall_seconds), duration_text(wall_seconds), counted(cores, "core"));
  }
  constexpr double noticeable_loss = 10;
  if (time.longest_tile_seconds > noticeable_loss) {
    rows.push_back({"long trials", fmt::format("a job must last over {} to save any trial of the slowest runs",
                                               duration_text(time.longest_tile_seconds))});
  }
  return rows;
}

std::string output_section(const std::filesystem::path& output, const Sweep& sweep, const Fingerprints& fingerprints) {
  const Preparation preparation = preview_results(output, sweep, fingerprints);
  constexpr std::array<std::string_view, 3> verbs{"create", "resume", "extend"};
  const ResultCounts& counts = preparation.counts;
  std::vector<std::string> lines{fmt::format(
      "a run would {} {} and compute {}{} of its {}", verbs.at(static_cast<std::size_t>(preparation.action)),
      output.string(), sweep.stop() && counts.pending() > 0 ? "at most " : "", count_text(counts.pending()),
      counted(counts.pending() + counts.done(), "result"))};
  lines.insert(lines.end(), preparation.notes.begin(), preparation.notes.end());
  return plan_list("Output", lines);
}

}  // namespace

std::string plan_sweep(const Sweep& sweep, const std::filesystem::path& file) {
  const Backend backend;
  const DistinctRuns runs = distinct_runs(sweep);
  const std::string output =
      file.empty() ? "" : output_section(file, sweep, backend.fingerprints(sweep, runs.code_paths));
  return plan_headline(sweep, runs) + plan_table("Solvers", solver_rows(sweep)) + plan_table("Grid", grid_rows(sweep)) +
         plan_table("Fixed", fixed_rows(sweep)) +
         (sweep.dataset() ? plan_table("Data", dataset_rows(*sweep.dataset()))
                          : plan_table("Sources", source_rows(runs.laws()))) +
         plan_table("Forecast for the whole sweep", cost_rows(sweep, runs, backend)) + output +
         plan_list("Cells that cannot be expected to settle", flag_notes(sweep)) +
         plan_list("The convergence theorem (He and Xin, Theorem 2.2)", theorem_notes(sweep));
}

}  // namespace icasweep
