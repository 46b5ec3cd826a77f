// The commands that take a sweep.

#include <fmt/format.h>

#include <memory>
#include <sstream>

#include "analysis/theory/problems.hpp"
#include "experiments/sweep/sweep.hpp"
#include "runner/cli/commands.hpp"
#include "runner/console/progress.hpp"
#include "runner/plan/plan.hpp"
#include "runner/run/backend.hpp"
#include "runner/scheduling/shards.hpp"
#include "runner/submit/submit.hpp"
#include "solver/plug_ins/compiler.hpp"

namespace icasweep {
namespace {

// Only one command is parsed, so they can share these.
struct SweepArguments : RunRequest {
  std::vector<std::string> where;
  std::string time;
  JobOptions job;

  Sweep load() const { return with_precision_of_output(load_sweep(sweep, overrides), output); }
};
using SharedSweepArguments = std::shared_ptr<SweepArguments>;

void add_device_option(CLI::App& command, bool& gpus) {
  const auto choose = [&gpus](const std::string& device) { gpus = device == "cuda"; };
  command
      .add_option_function<std::string>("--device", choose, "Where to compute; cuda takes a GPU for each rank [cpu]")
      ->transform(CLI::IsMember({"cpu", "cuda"}, CLI::ignore_case));
}

void add_init(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("init", "Writes a commented sweep, or an algorithm of your own, to start from");
  auto file = std::make_shared<std::string>("sweep.json");
  CLI::Option* sweep =
      command->add_option("file,-o,--output", *file, "The new sweep, or - for standard output")->capture_default_str();
  const CLI::Option* algorithm =
      command->add_option("--algorithm", *file, "Write a plug-in that is plain infomax, in place of a sweep")
          ->type_name("FILE")
          ->excludes(sweep);
  command->footer("Examples:\n  icasweep init my_sweep.json\n  icasweep init --algorithm mine.hpp");
  command->callback([=] {
    const std::string text = *algorithm ? std::string(starter_plug_in()) : starter_sweep();
    if (*file == "-") return fmt::print("{}", text);
    write_starter(*file, text);
    tell(*algorithm
             ? fmt::format(R"(Wrote {0}. Edit it, and name it in a sweep as "algorithm": {{"file": "{0}"}}.)", *file)
             : fmt::format("Wrote {}. Edit it, then give it to `icasweep plan` or `icasweep run`.", *file));
  });
}

void add_plan(CLI::App& app, const SharedSweepArguments& given) {
  CLI::App* command = app.add_subcommand("plan", "Checks a sweep and forecasts its time, memory and file size");
  add_sweep_options(*command, given->sweep, given->overrides);
  command->add_option("-o,--output", given->output, "Also say what a run would do to this results file");
  command->footer("Example:\n  icasweep plan sweep.json --set trials=10000");
  command->callback([given] { fmt::print("{}", plan_sweep(given->load(), given->output)); });
}

void add_theory(CLI::App& app, const SharedSweepArguments& given) {
  CLI::App* command = app.add_subcommand("theory", "Gives the equilibria of a sweep's problems, and their stability");
  add_sweep_options(*command, given->sweep, given->overrides);
  command->add_option("-w,--where", given->where, "Keeps the cells that meet a condition, such as NAME=VALUE")
      ->allow_extra_args(false);
  const CLI::Option* json = command->add_flag("--json")->description("Prints everything, for programs");
  command->footer("Example:\n  icasweep theory sweep.json --where source_kurtosis=-1.2");
  command->callback([=] {
    const Sweep sweep = given->load();
    TextOutput out;
    (*json ? write_theory_json : write_theory_text)(sweep, distinct_problems(sweep, given->where), out);
    out.finish();
  });
}

void add_shard_options(CLI::App& command, RunRequest& request) {
  const auto choose = [&request](const std::string& text) {
    Shard& shard = request.part.emplace().shard;
    std::istringstream words(text);
    if (char slash = 0; !(words >> shard.number >> slash >> shard.count) || slash != '/' || !words.eof() ||
                        shard.number < 1 || shard.number > shard.count || shard.count > most_shards) {
      throw CLI::ValidationError(
          "--shard",
          fmt::format("it is {}; use I/N, such as 2/8, with I from 1 to N and N up to {}", text, most_shards));
    }
  };
  CLI::Option* shard =
      command.add_option_function<std::string>("--shard", choose, "Run only part I of N, into a file of its own")
          ->type_name("I/N");
  command
      .add_option_function<std::string>(
          "--reuse",
          [&request](const std::string& file) {
            if (request.part) request.part->reuse = file;
          },
          "With --shard: take the results that this file has, and do not compute them again")
      ->type_name("FILE")
      ->needs(shard);
}

void add_run(CLI::App& app, const SharedSweepArguments& given, ExitCode& code) {
  CLI::App* command = app.add_subcommand("run", "Runs, resumes or extends a sweep");
  add_sweep_options(*command, given->sweep, given->overrides);
  command->add_option("-o,--output", given->output, "The HDF5 file of results")->required();
  command->add_option("--threads", given->threads, "Workers in each process [alone: every core; under MPI: 1]")
      ->check(CLI::Range(1, limits::threads));
  command->add_option("--time-limit", given->time_limit, "Stop after this time, with exit code 75")
      ->type_name("SECONDS")
      ->check(unless_positive);
  add_shard_options(*command, *given);
  add_device_option(*command, given->job.gpus);
  command->footer(
      "Examples:\n"
      "  icasweep run sweep.json -o results.h5\n"
      "  mpirun -n 64 icasweep run sweep.json -o results.h5 --set trials=10000");
  command->callback([given, &code] {
    if (given->job.gpus) given->backend = gpu_backend();
    code = run_process(*given);
  });
}

void add_submit(CLI::App& app, const SharedSweepArguments& given) {
  CLI::App* command = app.add_subcommand("submit", "Submits a sweep to Slurm or PBS, as a job that requeues itself");
  JobOptions& job = given->job;
  add_sweep_options(*command, given->sweep, given->overrides);
  command->add_option("-o,--output", given->output, "The HDF5 file of results")->required();
  const CLI::Option* tasks =
      command->add_option("-n,--ntasks", job.tasks, "MPI ranks, each on one core; in an array, those of each job [1]");
  command->add_option("--array", job.shards, "Submit so many small jobs, each a shard of the sweep, and their merge")
      ->type_name("N");
  command->add_option("-t,--time", given->time, "The job's time limit, such as 90 (minutes), 30:00:00, 1-06 or 30h")
      ->required();
  command->add_option("-p,--partition", job.partition, "The partition, or PBS queue");
  command->add_option("-A,--account", job.account, "The account to charge");
  command
      ->add_option("--directive", job.directives,
                   "One more #SBATCH or #PBS line, as in --directive=--mem=4G; repeatable")
      ->allow_extra_args(false);
  command->add_option("--setup", job.setup, "A line of shell to run first, such as 'module load openmpi'; repeatable")
      ->allow_extra_args(false);
  command->add_option("--launcher", job.launcher, "What starts the ranks, such as 'srun --mpi=pmix'")
      ->capture_default_str();
  command->add_option("--max-requeues", job.max_requeues, "How often the job may requeue itself at its time limit")
      ->capture_default_str();
  const auto choose = [&job](const std::string& name) {
    job.system = name == "pbs" ? BatchSystem::pbs : BatchSystem::slurm;
  };
  command->add_option_function<std::string>("--scheduler", choose, "The cluster's batch system [slurm]")
      ->transform(CLI::IsMember({"slurm", "pbs"}, CLI::ignore_case));
  add_device_option(*command, job.gpus);
  const CLI::Option* dry_run = command->add_flag("--dry-run")->description("Print the script, and submit nothing");
  command->footer(
      "Example:\n"
      "  icasweep submit sweep.json -o results.h5 --ntasks 256 --time 4:00:00 --setup 'module load openmpi'");
  command->callback([=] {
    if (!*tasks && given->job.shards == 0) throw CLI::RequiredError("--ntasks or --array");
    const Submission submission(given->load(), given->output, given->time, given->job);
    if (*dry_run) {
      fmt::print("{}", submission.script);
      std::ranges::for_each(submission.dry_run_notes(), tell);
    } else if (const std::optional<std::string> number = submission.submit(tell)) {
      fmt::print("{}\n", *number);
    }
  });
}

}  // namespace

void add_sweep_commands(CLI::App& app, ExitCode& code) {
  const auto given = std::make_shared<SweepArguments>();
  add_init(app);
  app.add_subcommand("schema", "Prints the JSON Schema of sweep files, for editors")
      ->footer("Example:\n  icasweep schema > sweep.schema.json")
      ->callback([] { fmt::print("{}", sweep_schema()); });
  add_plan(app, given);
  add_theory(app, given);
  add_run(app, given, code);
  add_submit(app, given);
}

}  // namespace icasweep
