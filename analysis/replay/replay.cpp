#include "analysis/replay/replay.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/summary/phrases.hpp"
#include "analysis/summary/selection.hpp"
#include "analysis/text_layout.hpp"
#include "experiments/sweep/plug_ins.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/fingerprint.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

// A line for each axis on which the selection still has several values.
std::string open_choices(const Sweep& sweep, const Selection& selection) {
  std::string lines;
  for (std::size_t number = 0; const Axis& axis : sweep.axes()) {
    std::vector<std::string> labels;
    for (const std::size_t index : selection.along(number++)) labels.push_back(axis.values[index].label);
    if (labels.size() > 1) lines += fmt::format("\n  {} may be {}", axis.name, abridged(short_list(labels, 10), 200));
  }
  return lines;
}

std::string outcome_text(const ReplayedTrial& trial, const TrialSummary& summary) {
  if (summary.status == Status::diverged) return "diverged";
  const Measure& measure = trial.measures.front();
  return fmt::format(
      "{}, with a {} of {}",
      summary.status == Status::settled ? "settled at " + phrase::count(summary.settled_at) : "unsettled", measure.name,
      summary.*measure.field);
}

}  // namespace

std::int64_t chosen_cell(const Sweep& sweep, const ReplayOptions& options) {
  const Selection selection(sweep, options.conditions);
  if (options.cell) selection.require_cell(*options.cell);
  const std::vector<std::int64_t> cells = options.cell ? std::vector{*options.cell} : selection.cells();
  if (cells.size() == 1) return cells.front();
  throw InputError(fmt::format("one cell is needed, and {} are left; choose it with --where or --cell:{}",
                               count_text(std::ssize(cells)), open_choices(sweep, selection)));
}

ChosenTrial::ChosenTrial(const ResultsReader& results, const ReplayOptions& options)
    : sweep(results.runnable_sweep()), id{sweep.seed(), options.trial} {
  if (options.trial < 0 || options.trial >= sweep.trials()) {
    throw InputError(fmt::format("--trial is {}; this sweep's trials are 0 to {}", options.trial, sweep.trials() - 1));
  }
  const Selection selection(sweep, options.conditions);
  std::vector<std::string> names;
  for (const std::size_t solver : selection.solvers()) names.push_back(sweep.solvers().values[solver].label);
  const bool all = options.solver.empty() || (options.solver == "both" && !sweep.names_solvers());
  for (Place place = chosen_cell(sweep, options); place < sweep.place_count(); place += sweep.cell_count()) {
    if (!selection.contains(place) || (!all && sweep.solver_name(place) != options.solver)) continue;
    places.push_back(place);
    runs.push_back(results.stored_run(sweep, place));
  }
  if (runs.empty())
    throw InputError(fmt::format("--solver is {}; {}", options.solver, suggest_word(options.solver, names)));
}

ReplayedTrial::ReplayedTrial(const ResultsReader& results, const ReplayOptions& options)
    : ChosenTrial(results, options),
      measures(measures_of(sweep.judge())),
      permissions(Permissions().no_wider_than(results.path())) {
  Fingerprints fingerprints;
  compile_plug_ins(sweep, options.plug_ins);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (const auto& plug_in = runs[run].options.plug_in; plug_in && plug_in->libraries().empty()) {
      throw InputError(
          fmt::format("the solver {} runs the plug-in {}, and {}. Code in a results file is never run: name your own "
                      "copy of its file with --algorithm, or choose another solver with --solver",
                      sweep.solver_name(places[run]), plug_in->facts().name,
                      options.plug_ins.empty() ? "no file is named for it"
                                               : "no file that is named has the text that it had then"));
    }
    const CodePath path(runs[run]);
    fingerprints[path.name()] = path.fingerprint();
  }
  std::erase_if(measures, [](const Measure& measure) { return measure.path.empty(); });
  dimension = runs.front().problem.dimension();
  same_fingerprints = results.why_other_numbers(fingerprints, true).empty();
}

std::vector<std::string> replay(const ResultsReader& results, const ReplayedTrial& trial, TraceWriter& trace,
                                const std::function<void()>& check_stop) {
  const std::vector<TrialSummary> stored =
      results.read({trial.id.trial, 1}, {trial.sweep.cell_of(trial.places.front()), 1});
  std::vector<std::string> endings;
  for (std::size_t run = 0; run < trial.runs.size(); ++run) {
    std::int64_t last_iteration = 0;
    const TrialSummary summary =
        solve(trial.runs[run].problem, trial.runs[run].options, trial.id, [&](const Iterate& iterate) {
          if (check_stop) check_stop();
          last_iteration = iterate.iteration;
          trace.add(run, iterate);
        });
    trace.end_run(run, summary);
    const std::string& name = trial.sweep.solver_name(trial.places[run]);
    const TrialSummary& expected = stored[trial.sweep.solver_of(trial.places[run])];
    const auto differs = [&](const Measure& measure) {
      return summary.*measure.field != expected.*measure.field &&
             !(measure.since_format > 1 && std::isnan(expected.*measure.field));
    };
    if (has_result(expected.status) &&
        (summary.status != expected.status || std::ranges::any_of(results.stored_measures(), differs))) {
      throw std::runtime_error(fmt::format("the {} replay is not the file's trial: here it is {}, and there {}. {}",
                                           name, outcome_text(trial, summary), outcome_text(trial, expected),
                                           trial.same_fingerprints
                                               ? "Was the file edited?"
                                               : "Use the build that wrote the file, which `icasweep status` names."));
    }
    endings.push_back(
        fmt::format("{}: {}{}; {}.", name, outcome_text(trial, summary),
                    summary.status == Status::diverged ? " at " + count_text(last_iteration) : "",
                    has_result(expected.status) ? "the file's result, bit for bit" : "the file has no result for it"));
  }
  trace.publish();
  return endings;
}

}  // namespace icasweep
