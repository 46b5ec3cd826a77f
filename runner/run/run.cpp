#include "runner/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "experiments/text/wording.hpp"
#include "runner/run/master.hpp"
#include "runner/scheduling/rounds.hpp"
#include "runner/scheduling/shards.hpp"

namespace icasweep {
namespace {

struct StoppedWhilePreparing : std::exception {};

// Marks the runs that go to a GPU, and says how many cells it has to leave to the CPU.
void choose_devices(const Sweep& sweep, const Backend& backend, DistinctRuns& runs, const RunHooks& hooks) {
  std::vector<bool> on_cpu(sweep.cell_count());
  for (std::int64_t run = 0; run < runs.size(); ++run) {
    RunTraits& traits = runs.traits[run];
    traits.on_gpu = backend.on_gpu(runs.families[traits.family]);
    if (traits.on_gpu) continue;
    for (const Place place : runs.places(run)) on_cpu[sweep.cell_of(place)] = true;
  }
  if (const std::int64_t cells = std::count(on_cpu.begin(), on_cpu.end(), true); cells > 0) {
    hooks.note(
        fmt::format("{} {} on the CPU: the GPU does not take recorded data, noise, drift, jumps, laws that no kurtosis "
                    "stands for, convolutive mixtures, more than 8 sources, very long batches, typed scores, or any "
                    "algorithm but infomax, momentum and adam.",
                    counted(cells, "cell"), cells == 1 ? "runs" : "run"));
  }
}

int count_workers(const std::vector<WorkerProcess>& processes) {
  int workers = 0;
  for (const WorkerProcess& process : processes) workers += process.workers;
  return workers;
}

int count_gpus(const std::vector<WorkerProcess>& processes) {
  std::set<std::string> cards;
  for (const WorkerProcess& process : processes) cards.insert(process.gpu_uuid);
  return static_cast<int>(cards.size());
}

std::string announcement(const std::filesystem::path& output, const Sweep& sweep, const Preparation& preparation,
                         const std::vector<WorkerProcess>& processes, std::int64_t to_compute,
                         const std::optional<ShardLayout>& shard) {
  const int workers = count_workers(processes);
  std::string where = counted(workers, "thread");
  if (processes.size() > 1) {
    where = counted(std::ssize(processes), "MPI rank") + (workers == std::ssize(processes) ? "" : " with " + where);
  }
  if (!processes.front().gpu_uuid.empty()) where += " and " + counted(count_gpus(processes), "GPU");
  const std::int64_t results = sweep.place_count() * sweep.trials() - preparation.counts.with(Status::excluded);
  const char* bound = sweep.stop() ? "at most " : "";
  const std::string grid = fmt::format("{}{} × {}{}", shard ? "shard " + shard->label + " of " : "",
                                       counted(results / (sweep.solver_count() * sweep.trials()), "cell"), bound,
                                       counted(sweep.trials(), "trial"));
  if (preparation.action == Preparation::Action::create) return fmt::format("Running {} on {}.", grid, where);
  return fmt::format("{} {} ({}) on {}: {}{} of {} to compute.",
                     preparation.action == Preparation::Action::extend ? "Extending" : "Resuming", output.string(),
                     grid, where, bound, count_text(to_compute), counted(results, "result"));
}

}  // namespace

double Progress::share() const {
  return decided_and_all ? static_cast<double>(decided_and_all->first) / static_cast<double>(decided_and_all->second)
                         : done / static_cast<double>(total);
}

std::string Progress::text() const {
  const double rate = (done - static_cast<double>(done_before)) / seconds;
  return fmt::format("{} {}, {} results/s{}", percent_text(share()), decided_and_all ? "decided" : "done",
                     rate < 100 ? fmt::format("{:.2g}", rate) : count_text(std::llround(rate)),
                     decided_and_all ? "" : ", " + duration_text(seconds_left) + " left");
}

std::string RunOutcome::stop_text(const std::string& reason, const std::filesystem::path& output) const {
  if (!share_saved) return fmt::format("Stopped {} before any work. The same command starts again.", reason);
  return fmt::format("Stopped {} with {} of the results saved in {}. The same command continues.", reason,
                     percent_text(*share_saved), output.string());
}

RunOutcome run_sweep(const Sweep& sweep, const std::filesystem::path& output, const Backend& backend, WorkerPool& pool,
                     const RunHooks& hooks, const std::optional<ShardRequest>& part) {
  if (sweep.dataset()) {
    for (const std::string& note : sweep.dataset()->notes) hooks.note("note: " + note);
  }
  DistinctRuns runs = distinct_runs(sweep);
  const std::vector<WorkerProcess> processes = pool.start(sweep, runs.code_paths);
  // A stop should not hide that a file is complete.
  if (hooks.stop() && !std::filesystem::exists(output)) return {};
  const auto check_stop = [&] {
    if (hooks.stop()) throw StoppedWhilePreparing();
  };
  std::optional<StoppingRule> rule;
  if (sweep.stop()) rule.emplace(sweep, part ? part->shard : Shard());
  WriterOptions options{count_workers(processes), check_stop};
  std::optional<ShardLayout>& shard = options.shard;
  if (part) shard = layout_of(part->shard, sweep, rule ? &*rule : nullptr);
  std::optional<ResultsReader> reused;
  if (part && !part->reuse.empty()) options.imports = {&reused.emplace(part->reuse)};
  std::optional<ResultsWriter> writer;
  try {
    writer.emplace(output, sweep, processes.front().fingerprints, options);
  } catch (const StoppedWhilePreparing&) {
    return {};
  }
  const Preparation& preparation = writer->preparation();
  for (const std::string& note : preparation.notes) hooks.note(note);
  if (preparation.counts.pending() == 0) return {.finished = true, .share_saved = 1};
  if (backend.on_gpu) choose_devices(sweep, backend, runs, hooks);

  if (rule && preparation.counts.done() > 0) rule->add(ResultsReader(output));
  const std::unique_ptr<Workload> workload =
      rule ? std::make_unique<Rounds>(sweep, runs, *rule, *writer)
           : pending_trials(sweep, runs, *writer, shard ? std::span(shard->trials) : std::span<TrialRange>());
  if (!workload->finished()) hooks.note(announcement(output, sweep, preparation, processes, workload->size(), shard));
  TileLimits limits = backend.limits;
  limits.gpus = count_gpus(processes);
  Scheduler scheduler(runs.traits, workload->backlog(), sweep.traces(), limits, count_workers(processes));
  const RunOutcome outcome = Master(runs, *workload, std::move(scheduler), pool, processes, *writer).run(hooks);
  // A shard cannot mark trials as skipped, since another shard may want them.
  if (outcome.finished && rule && !shard) writer->skip_the_rest();
  if (std::error_code stays; outcome.finished && preparation.interim_copy && !shard)
    std::filesystem::remove(*preparation.interim_copy, stays);
  return outcome;
}

}  // namespace icasweep
