#include "runner/console/run_process.hpp"

#include <fmt/format.h>

#include "analysis/summary/summary.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "runner/console/progress.hpp"
#include "runner/mpi/mpi_pool.hpp"
#include "runner/run/launcher.hpp"

namespace icasweep {
namespace {

ExitCode run_as_master(const RunRequest& request, WorkerPool& pool, RunHooks hooks) {
  const Stopwatch age;
  const Sweep sweep = with_precision_of_output(load_sweep(request.sweep, request.overrides), request.output);
  hooks.progress = [display = std::make_shared<ProgressDisplay>()](const Progress& now) { display->show(now); };
  const RunOutcome outcome = run_sweep(sweep, request.output, request.backend, pool, hooks, request.part);
  hooks.progress = nullptr;  // takes the bar away
  if (request.outcome != nullptr) *request.outcome = outcome;

  const std::string file = request.output.string();
  if (!outcome.finished) {
    tell(outcome.stop_text(hooks.stop().value_or("early"), request.output));
    return ExitCode::stopped_early;
  }
  tell(outcome.tiles == 0 ? file + " is complete: nothing to compute."
                          : fmt::format("Finished {} in {}.", file, duration_text(age.seconds())));
  if (request.part) {
    tell("It is one shard; `icasweep merge` joins it with the others.");
    return ExitCode::done;
  }
  fmt::print("{}", brief_summary(ResultsReader(request.output)));
  return ExitCode::done;
}

ExitCode refuse_separate_copies(const Launch& launch) {
  if (launch.rank != 0) return ExitCode::done;
  throw InputError(
      fmt::format("the launcher started {} copies that each take themselves for rank 0 of 1, because it does not suit "
                  "the MPI of this build ({}); use that MPI's own mpirun, or srun --mpi=pmix",
                  *launch.size, mpi_description()));
}

ExitCode run_as_rank(const RunRequest& request, const Launch& launch, const RunHooks& hooks) {
  if (!launch.connected) return refuse_separate_copies(launch);
  Channel channel;
  name_crashing_plug_ins();  // again, since MPI has handlers of its own
  const int threads = request.threads.value_or(request.backend.least_threads);
  if (channel.rank() != 0) {
    serve_master(channel, threads, request.backend, hooks);
    return ExitCode::done;
  }
  MpiPool pool(channel, threads, request.backend, hooks);
  ExitCode code = ExitCode::failed;
  try {
    code = channel.size() == 1 && launch.size
               ? refuse_separate_copies(launch)
               : run_as_master(request, pool, {.note = tell, .stop = [&] { return pool.stop(); }});
  } catch (const std::exception& error) {
    code = report_error(error);
  }
  std::fflush(stdout);
  if (!pool.release()) channel.abort(static_cast<int>(code));
  return code;
}

}  // namespace

ExitCode report_error(const std::exception& error) {
  tell(fmt::format("icasweep: {}", error.what()));
  return dynamic_cast<const InputError*>(&error) != nullptr ? ExitCode::bad_input : ExitCode::failed;
}

ExitCode run_process(const RunRequest& request) {
  const RunHooks hooks{.note = tell, .stop = catch_stops(request.time_limit)};
  if (const std::optional<Launch> launch = detect_launch()) return run_as_rank(request, *launch, hooks);
  ThreadPool pool(request.threads.value_or(usual_threads(request.backend)), request.backend);
  return run_as_master(request, pool, hooks);
}

}  // namespace icasweep
