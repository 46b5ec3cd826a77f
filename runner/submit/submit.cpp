#include "runner/submit/submit.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "analysis/statistics/stopping_rule.hpp"
#include "experiments/storage/writer_lock.hpp"
#include "experiments/sweep/frozen_samples.hpp"
#include "experiments/sweep/plug_ins.hpp"
#include "experiments/text/wording.hpp"
#include "runner/run/backend.hpp"
#include "runner/scheduling/distinct_runs.hpp"
#include "runner/scheduling/shards.hpp"
#include "runner/submit/job_script.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

// Named by its contents, so that a later submission cannot change what a queued job will read.
fs::path job_file(const fs::path& output, const char* stem, const std::string& contents, const char* extension) {
  return job_folder(output) / fmt::format("{}-{:012x}.{}", stem, std::hash<std::string>{}(contents) >> 16, extension);
}

void write_job_file(const fs::path& path, const std::string& contents, const Permissions& permissions) {
  std::error_code shown_on_writing;
  fs::create_directories(path.parent_path(), shown_on_writing);
  std::ostringstream old;
  old << std::ifstream(path, std::ios::binary).rdbuf();
  if (old.str() == contents) return;
  OutputFile(path, permissions, [](const fs::path&) { return "has been edited"; }).publish(contents);
}

BatchJob describe_job(const Sweep& sweep, const fs::path& output, const std::string& time, const JobOptions& options) {
  constexpr std::size_t longest_carried_sweep = 1'000'000;  // Slurm refuses a script of more than 4 MB

  require_within("--ntasks", options.tasks, 1, 1'000'000);
  if (options.shards != 0) require_within("--array", options.shards, 2, most_shards);
  require_within("--max-requeues", options.max_requeues, 0, 10'000);
  if (const auto most = options.shards > 0 && sweep.stop() ? StoppingRule(sweep).test_count() : options.shards;
      options.shards > most) {
    throw InputError(
        fmt::format("--array is {}, but each shard of a sweep with stop takes whole {}, and this has {}. Use "
                    "fewer shards, and --ntasks to give each more cores.",
                    options.shards, sweep.stop()->race ? "races" : "comparisons", count_text(most)));
  }
  const std::string& json = sweep.resolved_json();
  return {.options = options,
          .time = parse_wall_time(time),
          .program = fs::canonical(options.program),
          .output = output,
          .log = output.string() + ".log",
          .frozen_sweep = job_file(output, "sweep", json, "json"),
          .carried_sweep = json.size() <= longest_carried_sweep ? json : "",
          .shard_folder = job_file(output, "shards", json + std::to_string(options.shards), "").replace_extension()};
}

// A job inherits our environment. Inside an allocation that describes the allocation, down to its CPU binding; and
// sbatch lets SBATCH_ variables overrule the script.
std::string without_scheduler_variables(const JobOptions& job) {
  const std::set<std::string> of_the_site{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT",
                                          "SLURM_MPI_TYPE"};
  std::vector<std::string> names{"SBATCH_TIMELIMIT", "SBATCH_SIGNAL",   "SBATCH_NO_REQUEUE",
                                 "SBATCH_OUTPUT",    "SBATCH_ERROR",    "SBATCH_OPEN_MODE",
                                 "SBATCH_EXPORT",    "SRUN_EXPORT_ENV", "ICASWEEP_REQUEUES"};
  if (!job.partition.empty()) names.emplace_back("SBATCH_PARTITION");
  if (!job.account.empty()) names.emplace_back("SBATCH_ACCOUNT");
  const bool in_step = std::getenv("SLURM_STEP_ID") != nullptr;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    const bool of_the_step = name.starts_with("PMI_") || name.starts_with("PMIX_") || name.starts_with("SRUN_");
    if ((name.starts_with("SLURM_") && !of_the_site.contains(name)) || (in_step && of_the_step)) names.push_back(name);
  }
  std::string command = "env";
  for (const std::string& name : names) command += " -u " + shell_word(name);
  return command;
}

// Gives the program's standard output. Its standard error goes to ours.
std::string call_scheduler(const std::string& program, const std::string& arguments, const JobOptions& job) {
  FILE* pipe = ::popen(fmt::format("{} {} {}", without_scheduler_variables(job), program, arguments).c_str(), "r");
  if (pipe == nullptr) throw std::system_error(errno, std::generic_category(), "cannot start " + program);
  std::string printed;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) printed += static_cast<char>(letter);
  const int status = ::pclose(pipe);
  if (status == 0) return printed;
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127) {
    throw std::runtime_error(fmt::format(
        "{} was not found; submit from a login node, or name the cluster's scheduler with --scheduler", program));
  }
  throw std::runtime_error(fmt::format("{} refused the job\n{}", program, printed));
}

// Sites wrap sbatch in scripts that print banners. The job's line is "123", "123;cluster" or, from PBS, "123.server".
std::string job_number_in(const std::string& printed, BatchSystem system) {
  constexpr std::string_view wordy = "Submitted batch job ";
  std::string number;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(wordy)) line = line.substr(wordy.size(), line.find(' ', wordy.size()) - wordy.size());
    const std::size_t end = line.find_first_not_of("0123456789");
    const char separator = system == BatchSystem::slurm ? ';' : '.';
    if (line.empty() || end == 0 || line.contains(' ')) continue;
    if (end == std::string::npos || line[end] == separator || line[end] == '[') number = line.substr(0, line.find(';'));
  }
  if (!number.empty()) return number;
  throw std::runtime_error("the scheduler gave no job number; look at the queue before you submit again\n" + printed);
}

}  // namespace

Submission::Submission(Sweep swept, const fs::path& output, const std::string& time, const JobOptions& options)
    : sweep(std::move(swept)),
      output_name(output),
      preparation(preview_results(output, sweep, Backend().fingerprints(sweep, distinct_runs(sweep).code_paths))),
      job(describe_job(sweep, follow_links(output), time, options)),
      script(make_job_script(job)),
      script_file(job_file(job.output, "job", script, "sh")) {}

std::vector<std::string> Submission::dry_run_notes() const {
  std::vector<std::string> notes;
  if (job.options.shards > 0) {
    notes.push_back(
        fmt::format("A real submission first makes the folder {}, and queues this to follow the array:\n  {}",
                    job.shard_folder.string(), merge_command(job)));
  }
  if (job.carried_sweep.empty())
    notes.emplace_back("This sweep is too large for the script to carry; only a real submission writes its file.");
  if (!sweep.plug_ins().empty()) {
    notes.emplace_back(
        "Only a real submission freezes a plug-in; this script compiles its file, and stops if that has changed.");
  }
  if (sweep.dataset()) {
    notes.emplace_back(
        "Only a real submission freezes the samples; this script reads the recordings, and stops if they have "
        "changed.");
  }
  return notes;
}

std::optional<std::string> Submission::submit(const std::function<void(const std::string&)>& note) const {
  if (preparation.finished()) {
    note(output_name + " is already finished, so nothing was submitted.");
    return std::nullopt;
  }
  std::ranges::for_each(preparation.notes, note);
  if (const auto holder = WriterLock::holder(job.output)) {
    note(fmt::format("Warning: {} is writing {}. This job is refused if it starts before that ends.", *holder,
                     output_name));
  }
  const std::vector<std::string> numbers = freeze_and_queue();
  const std::string array = fmt::format(", an array whose shards and their logs are in {}.\nJob {} then merges them",
                                        job.shard_folder.string(), numbers.back());
  note(fmt::format("Submitted job {}{}.\n  script:   {}\n  log:      {}\n  progress: icasweep status {}",
                   numbers.front(), numbers.size() > 1 ? array : "", script_file.string(), job.log.string(),
                   shell_word(output_name)));
  return numbers.front();
}

std::vector<std::string> Submission::freeze_and_queue() const {
  const Permissions permissions = permissions_for(sweep);
  write_job_file(job.frozen_sweep, sweep.resolved_json() + "\n", permissions);
  if (sweep.dataset()) frozen_samples::write(job.frozen_sweep.parent_path(), *sweep.dataset(), permissions);
  for (const auto& [file, contents] : frozen_plug_ins(sweep, job.frozen_sweep.parent_path())) {
    if (!fs::exists(file)) write_job_file(file, contents, permissions);
  }
  const bool slurm = job.options.system == BatchSystem::slurm;
  const auto queue = [&](const fs::path& file, const std::string& text, const std::string& options) {
    write_job_file(file, text, permissions);
    const std::string arguments = (slurm ? "--parsable " : "") + options + shell_word(file);
    return job_number_in(call_scheduler(slurm ? "sbatch" : "qsub", arguments, job.options), job.options.system);
  };
  if (job.options.shards == 0) return {queue(script_file, script, "")};
  fs::create_directories(job.shard_folder);
  const std::string array = queue(script_file, script, ""), merge = make_merge_script(job);
  try {
    // However the shards end, what they have done is joined.
    const std::string after = (slurm ? "--dependency=afterany:" : "-W depend=afterany:") + shell_word(array) + " ";
    return {array, queue(job_file(job.output, "merge", merge, "sh"), merge, after)};
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("the array is queued as job {}, but its merge is not: {}\nWhen the array has ended, run\n  {}",
                    array, error.what(), merge_command(job)));
  }
}

}  // namespace icasweep
