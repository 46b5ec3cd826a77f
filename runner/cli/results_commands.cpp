// The commands that read a results file.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <memory>

#include "analysis/replay/replay.hpp"
#include "analysis/report/report.hpp"
#include "analysis/summary/summary.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "runner/cli/commands.hpp"
#include "runner/console/progress.hpp"
#include "runner/merge.hpp"
#include "runner/status.hpp"

namespace icasweep {
namespace {

// Only one command is parsed, so they can share these.
struct ResultsArguments : SummaryOptions {
  std::filesystem::path results;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  TextStyle style;
  ReplayOptions replay;

  Permissions permissions() const { return Permissions().no_wider_than(latest_files(results).front()); }
};
using SharedResultsArguments = std::shared_ptr<ResultsArguments>;

CLI::App* add_reader(CLI::App& app, const std::string& name, const std::string& purpose, ResultsArguments& given) {
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_option("results", given.results, "A results file, finished or not")->type_name("FILE")->required();
  command
      ->add_option("-w,--where", given.where,
                   "Only the cells where NAME=A[,B...], NAME!=A, or NAME<X (also <=, >, >=); may be repeated")
      ->type_name("CONDITION")
      ->allow_extra_args(false);
  return command;
}

void add_measure_option(CLI::App& command, ResultsArguments& given) {
  command.add_option("--measure", given.measure, "What verdicts go by; by default, what suits each problem")
      ->type_name(fmt::format("{}", fmt::join(criterion_names, "|")));
}

void add_status(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command = app.add_subcommand("status", "Shows how far a sweep has got, also during a run");
  command->add_option("results", given->results, "The HDF5 file of results")->required();
  CLI::Option* json = command->add_flag("--json")->description("Print JSON");
  CLI::Option* count =
      command->add_flag("--count")->description("Print only the number of results that are done")->excludes(json);
  const CLI::Option* sweep =
      command->add_flag("--sweep")->description("Print only the file's sweep")->excludes(json, count);
  command->footer("Example:\n  icasweep status results.h5");
  command->callback([=] {
    if (*sweep) return fmt::print("{}\n", ResultsReader(latest_files(given->results)).sweep().resolved_json());
    const FileStatus status = read_status(given->results);
    fmt::print("{}", *json ? status.json() : *count ? fmt::format("{}\n", status.counts.done()) : status.text());
  });
}

void add_summary(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command =
      add_reader(app, "summary", "Prints each cell's statistics, and which solver is better where", *given);
  add_measure_option(*command, *given);
  command->add_option("--cell", given->cell, "Only the cell with this number")->type_name("N")->excludes("--where");
  command->add_option("--verdict", given->verdict, "Only the cells with this verdict")
      ->type_name(fmt::format("{}", fmt::join(verdict_names, "|")));
  command->add_option("--sort", given->sort, "Rank by a column of --csv: shortest times first, otherwise largest")
      ->type_name("COLUMN");
  command->add_flag("--reverse", given->reverse, "Rank the other way");
  CLI::Option* top = command->add_option("--top", given->top, "Only the first N of the ranking, by default by speed_up")
                         ->type_name("N");
  command->add_flag("--all", given->style.all, "Every cell, however many")->excludes(top);
  command->add_flag("--full", given->style.full, "Every statistic of each cell, with its interval");
  CLI::Option* csv = command->add_flag("--csv")->description("Print CSV, one row for each cell and challenger");
  const CLI::Option* json = command->add_flag("--json")->description("Print JSON")->excludes(csv);
  command->footer(
      "Examples:\n  icasweep summary results.h5\n"
      "  icasweep summary results.h5 --where batch_size=10 --sort median_settled_at_samples --top 5");
  command->callback([=] {
    given->needs_few_details = !*csv && !*json && !given->style.full;
    const ResultsReader results(latest_files(given->results));
    const SweepSummary summary(results, *given);
    TextOutput out;
    if (*csv) {
      write_summary_csv(results, summary, out);
      for (const std::string& caution : summary.findings.cautions) tell(caution);
    } else if (*json) {
      write_summary_json(results, summary, out);
    } else {
      write_summary_text(results, summary, {given->style.full, given->style.all || given->top, given->ranks()}, out);
    }
    out.finish();
  });
}

void add_report(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command =
      add_reader(app, "report", "Writes the findings and figures as one HTML page that works offline", *given);
  command->add_option("-o,--output", given->output, "The page; by default, the results' name with .html")
      ->type_name("FILE");
  add_measure_option(*command, *given);
  command->footer("Example:\n  icasweep report results.h5 -o report.html");
  command->callback([given] {
    if (given->output.empty()) (given->output = given->results).replace_extension(".html");
    const std::string page = report_page(given->results, *given);
    TextOutput out(given->output, "report", page_signature, given->permissions());
    out.write(page);
    out.finish();
    if (given->output != "-") tell(fmt::format("Wrote {}; open it in a browser.", given->output.string()));
  });
}

void add_export(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command = add_reader(app, "export", "Writes a CSV with one row for each trial of each solver", *given);
  command->add_option("-o,--output", given->output, "The CSV file; by default, standard output")->type_name("FILE");
  command->footer("Example:\n  icasweep export results.h5 --where step_size=0.001 -o trials.csv");
  command->callback([given] {
    const ResultsReader results(latest_files(given->results));
    const Selection selection(results.sweep(), given->where);
    TextOutput out(given->output, "export with these columns", trials_csv_header(results.sweep()),
                   given->permissions());
    const std::int64_t pending = write_trials_csv(results, selection, out);
    out.finish();
    for (const std::string& caution : results.cautions()) tell(caution);
    if (pending > 0) tell(fmt::format("The sweep is unfinished: left out {}.", counted(pending, "pending row")));
  });
}

void add_merge(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command =
      app.add_subcommand("merge", "Joins results files of one seed: shards, other cells or other solvers");
  command->add_option("files", given->inputs, "The results files, which are left as they are")
      ->type_name("FILE")
      ->required();
  command->add_option("-o,--output", given->output, "The joined file; any results that it has are kept")
      ->type_name("FILE")
      ->required();
  command->footer("Example:\n  icasweep merge shard-*.h5 -o results.h5");
  command->callback([given] { std::ranges::for_each(merge_results(given->inputs, given->output), tell); });
}

std::unique_ptr<TraceWriter> open_trace(const std::filesystem::path& file, const ReplayedTrial& trial) {
  const std::string ending = boost::to_lower_copy(file.extension().string());
  if (file.empty() || file == "-" || ending == ".csv") return make_csv_trace(file, trial);
  if (ending == ".h5" || ending == ".hdf5" || ending == ".nc") return make_hdf5_trace(file, trial);
  throw InputError(fmt::format("the output is \"{}\"; end its name with .h5 or .csv", file.string()));
}

void add_replay(CLI::App& app, const SharedResultsArguments& given) {
  CLI::App* command = add_reader(app, "replay", "Runs one trial again, and writes every iteration and kick", *given);
  command->add_option("--cell", given->replay.cell, "Chooses the cell by its number, from 0")->excludes("--where");
  command->add_option("--trial", given->replay.trial, "The trial's number, from 0")->capture_default_str();
  command->add_option("--solver", given->replay.solver, "One solver's name [all of them]");
  command
      ->add_option("--algorithm", given->replay.plug_ins, "The file of a plug-in that the trial runs; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->check(CLI::ExistingFile.description(""));
  command->add_option("-o,--output", given->output, "A .h5 or .csv file; by default, CSV on standard output");
  command->footer("Example:\n  icasweep replay results.h5 --where step_size=0.001 --trial 7 -o trial.h5");
  command->callback([given] {
    const ResultsReader results(given->results);
    given->replay.conditions = given->where;
    const ReplayedTrial trial(results, given->replay);
    const std::unique_ptr<TraceWriter> trace = open_trace(given->output, trial);
    const std::string cell = trial.sweep.describe_cell(trial.places.front());
    tell(fmt::format("Trial {} of cell {}{}. This build's solver {} the file's fingerprint.", trial.id.trial,
                     trial.sweep.cell_of(trial.places.front()), cell.empty() ? "" : " (" + cell + ")",
                     trial.same_fingerprints ? "has" : "does NOT have"));
    for (const std::string& line : replay(results, trial, *trace)) tell("  " + line);
  });
}

}  // namespace

void add_results_commands(CLI::App& app) {
  const auto given = std::make_shared<ResultsArguments>();
  for (const auto add : {add_status, add_summary, add_report, add_export, add_merge, add_replay}) add(app, given);
}

}  // namespace icasweep
