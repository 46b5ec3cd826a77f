#include "runner/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "experiments/storage/writer_lock.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

std::optional<double> FileStatus::seconds_left() const {
  if (counts.pending() == 0 || !(results_per_second > 0) || !shard.empty()) return std::nullopt;
  return static_cast<double>(counts.pending()) / results_per_second;
}

std::string FileStatus::text() const {
  std::vector trial_outcomes{Status::settled, Status::unsettled, Status::diverged, Status::pending};
  if (sweep.stop()) trial_outcomes.push_back(Status::skipped);
  std::string text;
  const std::int64_t excluded = counts.with(Status::excluded) / (sweep.solver_count() * sweep.trials());
  text += fmt::format("{}: {}{} × {}{}\n", sweep.name(), counted(sweep.cell_count() - excluded, "cell"),
                      excluded > 0 ? fmt::format(" ({} more excluded)", count_text(excluded)) : "",
                      sweep.stop() ? "at most " : "", counted(sweep.trials(), "trial"));
  if (!shard.empty())
    text += fmt::format("It is shard {}, so the results of the other shards count as pending.\n", shard);
  if (shards_read > 0)
    text += fmt::format("This is read from {} of its job array, which have not been merged.\n",
                        counted(shards_read, "shard"));
  text += fmt::format("{}: {}{} done, {} of {}\n", state(), sweep.stop() && counts.pending() > 0 ? "at least " : "",
                      percent_text(static_cast<double>(counts.done()) / std::max<std::int64_t>(1, total())),
                      count_text(counts.done()), counted(total(), "result"));
  if (counts.pending() > 0) {
    if (counts.complete_trials > 0) {
      text += fmt::format("Every cell has at least {}.\n", counted(counts.complete_trials, "trial"));
    }
    if (const std::optional<double> left = seconds_left()) {
      text += fmt::format("{} {} left, at the pace of the {}.\n", sweep.stop() ? "At most" : "About",
                          duration_text(*left), shards_read > 0 ? "running shards" : "latest run");
    }
    text += fmt::format(
        "{}\n", holder ? "It is being written by " + *holder + "."
                : shard.empty()
                    ? "No run is writing it. The same run or submit command continues it."
                    : "No run is writing it. The same command finishes its own share, or says that it is complete.");
  }

  std::size_t width = 0;
  for (const Value& solver : sweep.solvers().values) width = std::max(width, solver.label.size());
  text += fmt::format("\n{:<{}}", "", width);
  for (const Status outcome : trial_outcomes) text += fmt::format(" {:>14}", status_names[static_cast<int>(outcome)]);
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    text += fmt::format("\n{:<{}}", sweep.solvers().values[solver].label, width);
    for (const Status outcome : trial_outcomes) {
      text += fmt::format(" {:>14}", count_text(counts.by_solver[solver][static_cast<int>(outcome)]));
    }
  }
  text += fmt::format("\n{}", writers.empty() ? "" : "\nRuns:\n");
  for (const WriterRecord& writer : std::span(writers).last(std::min<std::size_t>(writers.size(), 64))) {
    text += fmt::format("  {} on {}: {} in {} with {}; {}\n", writer.started, writer.host,
                        counted(writer.results, "result"), duration_text(writer.wall_seconds),
                        counted(writer.workers, "worker"), writer.build);
  }
  return text;
}

std::string FileStatus::json() const {
  using nlohmann::ordered_json;
  const std::optional<double> left = seconds_left();
  ordered_json report{{"name", sweep.name()},
                      {"state", state()},
                      {"cells", sweep.cell_count()},
                      {"trials", sweep.trials()},
                      {"complete_trials", counts.complete_trials},
                      {"done", counts.done()},
                      {"total", total()},
                      {"seconds_left", left ? ordered_json(*left) : ordered_json()},
                      {"shard", shard.empty() ? ordered_json() : ordered_json(shard)}};
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    const std::string& name = sweep.solvers().values[solver].label;
    for (std::size_t code = 0; code < status_names.size(); ++code) {
      report["solvers"][name][std::string(status_names[code])] = counts.by_solver[solver][code];
    }
    if (!sweep.names_solvers()) report[name] = ordered_json(report["solvers"][name]);
  }
  report["writers"] = ordered_json::array();
  for (const WriterRecord& writer : writers) {
    report["writers"].push_back({{"started", writer.started},
                                 {"build", writer.build},
                                 {"host", writer.host},
                                 {"workers", writer.workers},
                                 {"wall_seconds", writer.wall_seconds},
                                 {"results", writer.results}});
  }
  return report.dump(2, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

FileStatus read_status(const std::filesystem::path& file) {
  const std::vector<std::filesystem::path> files = latest_files(file);
  const bool of_array = files.front() != file;
  // The locks are looked at first, so that a run which ends meanwhile is not taken for a stopped one.
  std::vector<std::optional<std::string>> holders(files.size());
  std::ranges::transform(files, holders.begin(), [](const auto& each) { return WriterLock::holder(each); });
  if (holders.front() && !std::filesystem::exists(files.front())) {
    throw InputError(fmt::format("{} does not exist yet: {} is laying it out", file.string(), *holders.front()));
  }
  const ResultsReader reader(files);
  FileStatus status{reader.sweep(),
                    {},
                    reader.count(),
                    reader.writers(),
                    of_array ? "" : reader.shard(),
                    of_array ? static_cast<int>(files.size()) : 0};
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (of_array && !holders[index]) continue;
    status.holder = holders[index];
    const std::vector<WriterRecord> writers = of_array ? ResultsReader(files[index]).writers() : status.writers;
    if (!writers.empty())
      status.results_per_second += static_cast<double>(writers.back().results) / writers.back().wall_seconds;
  }
  return status;
}

}  // namespace icasweep
