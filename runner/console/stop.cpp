#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <string_view>

#include "runner/console/run_process.hpp"
#include "runner/run/launcher.hpp"
#include "runner/run/stopwatch.hpp"

namespace icasweep {
namespace {

struct StopSignal {
  int number;
  std::string_view name;
};
constexpr std::array<StopSignal, 4> stop_signals{
    {{SIGUSR1, "SIGUSR1"}, {SIGTERM, "SIGTERM"}, {SIGINT, "Ctrl-C"}, {SIGHUP, "SIGHUP"}}};

std::atomic<int> first_stop_signal = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler writes it");

// Slurm states the job's end from version 23.02. Older versions send TERM then, which does as well.
std::optional<double> seconds_allowed_by_job() {
  const std::optional<std::int64_t> end = environment_number("SLURM_JOB_END_TIME");
  if (!end) return std::nullopt;
  const auto left = static_cast<double>(*end - std::time(nullptr));
  // A job that runs after its stated end has been given more time.
  if (left <= 0) return std::nullopt;
  return left - std::min(30.0, left / 4);
}

void note_stop_signal(int signal) {
  int none = 0;
  first_stop_signal.compare_exchange_strong(none, signal);
}

}  // namespace

decltype(RunHooks::stop) catch_stops(std::optional<double> time_limit) {
  for (const StopSignal& signal : stop_signals) {
    struct sigaction action{};
    sigaction(signal.number, nullptr, &action);
    if (signal.number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = note_stop_signal;
    action.sa_flags = SA_RESTART | (signal.number == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal.number, &action, nullptr);
  }
  // A log that nobody reads any more must not cost results.
  std::signal(SIGPIPE, SIG_IGN);
  return [time_limit, job_limit = seconds_allowed_by_job(), age = Stopwatch()]() -> std::optional<std::string> {
    for (const StopSignal& signal : stop_signals) {
      if (signal.number == first_stop_signal) return "by " + std::string(signal.name);
    }
    if (time_limit && age.seconds() >= *time_limit) return "by --time-limit";
    if (job_limit && age.seconds() >= *job_limit) return "ahead of the Slurm job's end";
    return std::nullopt;
  };
}

}  // namespace icasweep
