#include "runner/submit/job_script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// What differs between batch systems, each as shell text.
struct ScriptDialect {
  std::string prefix;
  std::vector<std::string> directives;
  std::string preamble;
  std::string run_options;
  std::string requeues_made;
  std::string out_of_time;
  std::string requeue;
  std::string shard_number;
};

// sbatch splits directives itself, by rules that are not quite the shell's.
std::string directive_word(const std::string& text) {
  if (is_plain_word(text)) return text;
  return '"' + boost::replace_all_copy(boost::replace_all_copy(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

// Slurm expands % in a log's name, unless the name has a backslash, which it then takes for an escape.
std::string slurm_log_pattern(const std::string& path) {
  return !path.contains('\\') ? boost::replace_all_copy(path, "%", "%%") : boost::replace_all_copy(path, "\\", "\\\\");
}

std::string job_name(const BatchJob& job) {
  std::string name = "icasweep-" + job.output.stem().string().substr(0, 40);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

// How long before the time limit the run is stopped. It must be well under the limit, or Slurm warns at once.
std::int64_t margin_seconds(const BatchJob& job) { return std::clamp<std::int64_t>(10 * job.time.count(), 10, 120); }

// Unsetting the variable is not enough, since a step that asks for no GPUs takes over the job's request. From 23.11 on,
// Slurm adds --external-launcher to mpirun's srun, which then has all of each node's share.
constexpr std::string_view gpus_for_daemons = R"sh(
# mpirun starts one daemon on a node as one task, whose ranks would all share one GPU. So ask for the GPUs as a total.
if [[ $SLURM_GPUS_PER_TASK && $SLURM_GPUS_ON_NODE && $OMPI_MCA_plm_slurm_args != *--external-launcher* ]]; then
  export SLURM_GPUS=$((SLURM_NTASKS * ${SLURM_GPUS_PER_TASK##*:}))
  unset SLURM_GPUS_PER_TASK
  # Open MPI starts no daemon on this node.
  export {OMPI,PRTE}_MCA_plm_slurm_args+=" --gpus=$((SLURM_GPUS - SLURM_GPUS_ON_NODE))"
fi)sh";

ScriptDialect slurm_dialect(const BatchJob& job) {
  const bool is_array = job.options.shards > 0;
  std::vector<std::string> directives{
      "--job-name=" + job_name(job),
      fmt::format("--ntasks={}", job.options.tasks),
      "--time=" + format_wall_time(job.time),
      "--output=" +
          directive_word(is_array ? slurm_log_pattern(job.shard_folder) + "/%a.log" : slurm_log_pattern(job.log)),
      "--open-mode=append",
      fmt::format("--signal=B:USR1@{}", margin_seconds(job)),
      "--requeue"};
  std::string preamble =
      "# A job submitted from within another would inherit its binding.\nunset \"${!SLURM_CPU_BIND@}\"";
  if (is_array) directives.push_back(fmt::format("--array=1-{}", job.options.shards));
  if (job.options.gpus) {
    directives.emplace_back("--gpus-per-task=1");
    preamble += gpus_for_daemons;
  }
  if (!job.options.partition.empty()) directives.push_back("--partition=" + directive_word(job.options.partition));
  if (!job.options.account.empty()) directives.push_back("--account=" + directive_word(job.options.account));
  return {.prefix = "#SBATCH",
          .directives = directives,
          .preamble = preamble,
          .run_options = "",
          .requeues_made = "${SLURM_RESTART_COUNT:-0}",
          // Where Slurm tells the job its end time, the run may stop for that before the warning comes.
          .out_of_time = "((warned || (SLURM_JOB_END_TIME && SLURM_JOB_END_TIME - $(date +%s) < 300)))",
          .requeue = is_array ? R"(scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID")"
                              : R"(scontrol requeue "$SLURM_JOB_ID")",
          .shard_number = "$SLURM_ARRAY_TASK_ID"};
}

// PBS gives no warning, so the run keeps the time itself, and the job submits its own script again. A part of an
// array cannot, since that would start them all.
ScriptDialect pbs_dialect(const BatchJob& job) {
  std::vector<std::string> directives{
      "-N " + job_name(job),
      fmt::format("-l select={}:ncpus=1:mpiprocs=1{}", job.options.tasks, job.options.gpus ? ":ngpus=1" : ""),
      "-l walltime=" + format_wall_time(job.time),
      "-j oe",
      "-o /dev/null",
      "-V"};
  if (!job.options.partition.empty()) directives.push_back("-q " + directive_word(job.options.partition));
  if (!job.options.account.empty()) directives.push_back("-A " + directive_word(job.options.account));
  const bool is_array = job.options.shards > 0;
  if (is_array) directives.insert(directives.end(), {fmt::format("-J 1-{}", job.options.shards), "-r y"});
  const std::string log = is_array ? shell_word(job.shard_folder) + "/$PBS_ARRAY_INDEX.log" : shell_word(job.log);
  const std::int64_t run_seconds = std::chrono::seconds(job.time).count() - margin_seconds(job);
  return {.prefix = "#PBS",
          .directives = directives,
          .preamble = fmt::format("exec >>{} 2>&1\ncd \"${{PBS_O_WORKDIR:-.}}\" || exit 1", log),
          .run_options = fmt::format(" --time-limit $(({} - SECONDS))", run_seconds),
          .requeues_made = "${ICASWEEP_REQUEUES:-0}",
          .out_of_time = "((warned || status == 75))",
          .requeue = is_array ? "false" : "ICASWEEP_REQUEUES=$((requeues + 1)) qsub \"$0\"",
          .shard_number = "$PBS_ARRAY_INDEX"};
}

// The user's directives come last, so that they prevail.
std::string directives_text(const ScriptDialect& dialect, const JobOptions& options) {
  std::vector<std::string> all = dialect.directives;
  all.insert(all.end(), options.directives.begin(), options.directives.end());
  return fmt::format("{} {}", dialect.prefix, fmt::join(all, "\n" + dialect.prefix + " "));
}

std::string setup_text(const JobOptions& options) {
  return options.setup.empty() ? "" : fmt::format("\nset -e\n{}\nset +e\n", fmt::join(options.setup, "\n"));
}

ScriptDialect dialect_of(const BatchJob& job) {
  return (job.options.system == BatchSystem::slurm ? slurm_dialect : pbs_dialect)(job);
}

void require_one_line(const std::string& what, const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) {
    throw InputError(fmt::format("{} has a line break, which cannot stand in a job script", what));
  }
}

void check_job_texts(const BatchJob& job) {
  require_one_line("the output's path", job.output);
  require_one_line("--partition", job.options.partition);
  require_one_line("--account", job.options.account);
  require_one_line("--launcher", job.options.launcher);
  if (job.options.launcher.empty()) throw InputError("--launcher is empty; give a command, such as mpirun");
  for (const std::string& directive : job.options.directives) {
    require_one_line("--directive", directive);
    if (!directive.starts_with('-')) {
      throw InputError(fmt::format("--directive is \"{}\"; give an option, as in --directive=--mem=4G", directive));
    }
  }
}

constexpr std::string_view job_script_form = R"(#!/bin/bash
{directives}

# Written by `icasweep submit`. Submitting it again continues the sweep.
output={output}
sweep={sweep}
max_requeues={max_requeues}
{preamble}

# The warning and a cancellation reach this shell, which passes them to the launcher.
warned=0 cancelled=0 launcher=
trap 'warned=1; kill -USR1 $launcher 2>/dev/null || :' USR1
trap 'cancelled=1; kill -TERM $launcher 2>/dev/null || :' TERM INT
{setup}{carried_sweep}
results_done() {{ {program} status --count "$output" 2>/dev/null || echo 0; }}
stop() {{ echo "icasweep job: $1; not requeued" >&2; exit "$status"; }}

before=$(results_done)
status=75
((warned || cancelled)) && stop "stopped before the run began"
{launcher} -n {tasks} {program} run "$sweep" -o "$output"{run_options} &
launcher=$!
# A signal interrupts `wait`, but not the run.
while kill -0 $launcher 2>/dev/null; do wait $launcher; done
wait $launcher
status=$?
launcher=

((status == 0)) && exit 0
after=$(results_done)
requeues={requeues_made}
((cancelled)) && stop "cancelled"
{out_of_time} || stop "the run ended with code $status"
((after != before)) || stop "no progress was made, so ask for more time"
((requeues < max_requeues)) || stop "requeued $requeues times already; submit again to continue"
echo "icasweep job: out of time; requeueing" >&2
{requeue} || stop "the scheduler refused; submit again to continue"
exit 75
)";

}  // namespace

std::string make_job_script(const BatchJob& job) {
  check_job_texts(job);
  const JobOptions& options = job.options;
  ScriptDialect dialect = dialect_of(job);
  if (options.gpus) dialect.run_options += " --device cuda";
  std::string output = shell_word(job.output);
  if (options.shards > 0) {
    output = fmt::format("{}/{}.h5", shell_word(job.shard_folder), dialect.shard_number);
    dialect.preamble += fmt::format(
        "\n# What the merged file already has is not computed again.\nreuse=()\n[[ -e {0} ]] && reuse=(--reuse {0})",
        shell_word(job.output));
    dialect.run_options += fmt::format(R"( --shard "{}/{}" "${{reuse[@]}}")", dialect.shard_number, options.shards);
  }
  const std::string carried_sweep =
      job.carried_sweep.empty()
          ? ""
          : fmt::format(
                "\n# The sweep as it was submitted, with the contents of the files that it names.\n"
                "mkdir -p \"${{sweep%/*}}\" && draft=$(mktemp \"$sweep.XXXXXX\") || exit 1\n"
                "cat >\"$draft\" <<'END_OF_SWEEP' && mv -f \"$draft\" \"$sweep\" || exit 1\n{}\nEND_OF_SWEEP\n",
                job.carried_sweep);

  using fmt::arg;
  return fmt::format(
      fmt::runtime(job_script_form), arg("directives", directives_text(dialect, options)), arg("output", output),
      arg("sweep", shell_word(job.frozen_sweep)), arg("max_requeues", options.max_requeues),
      arg("preamble", dialect.preamble), arg("setup", setup_text(options)), arg("carried_sweep", carried_sweep),
      arg("program", shell_word(job.program)), arg("launcher", options.launcher), arg("tasks", options.tasks),
      arg("run_options", dialect.run_options), arg("requeues_made", dialect.requeues_made),
      arg("out_of_time", dialect.out_of_time), arg("requeue", dialect.requeue));
}

std::string merge_command(const BatchJob& job) {
  return fmt::format("{} merge {}/*.h5 -o {}", shell_word(job.program), shell_word(job.shard_folder),
                     shell_word(job.output));
}

std::string make_merge_script(const BatchJob& job) {
  BatchJob alone = job;
  alone.options.tasks = 1;
  alone.options.shards = 0;
  alone.options.gpus = false;
  ScriptDialect dialect = dialect_of(alone);
  std::erase_if(dialect.directives, [](const std::string& directive) { return directive.starts_with("--signal"); });
  return fmt::format("#!/bin/bash\n{}\n\n# Written by `icasweep submit`.\n{}\n{}exec {}\n",
                     directives_text(dialect, job.options), dialect.preamble, setup_text(job.options),
                     merge_command(job));
}

}  // namespace icasweep
