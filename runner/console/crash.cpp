#include <unistd.h>

#include <csignal>
#include <string_view>

#include "runner/console/run_process.hpp"
#include "solver/plug_ins/plug_in.hpp"

namespace icasweep {
namespace {

constexpr std::array<std::pair<int, std::string_view>, 6> crashes{
    {{SIGSEGV, "a bad memory access, or endless recursion"},
     {SIGBUS, "a bad memory access"},
     {SIGFPE, "an integer division by zero"},
     {SIGILL, "an illegal instruction"},
     {SIGTRAP, "a trap"},
     {SIGABRT, "an abort, or a failed assertion"}}};

// A results file is never left half written, so it is enough to name the plug-in and exit.
void on_crash(int signal) {
  const char* plug_in = running_plug_in();
  if (plug_in == nullptr) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  const std::string_view cause =
      std::ranges::find(crashes, signal, [](const auto& crash) { return crash.first; })->second;
  for (const std::string_view part : std::initializer_list<std::string_view>{
           "icasweep: the plug-in ", plug_in, " crashed, by ", cause,
           ".\nAny results that were saved are intact, and the same command continues them.\n"}) {
    if (::write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  ::_exit(static_cast<int>(ExitCode::failed));
}

}  // namespace

void name_crashing_plug_ins() {
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK;
  for (const auto& [signal, cause] : crashes) sigaction(signal, &action, nullptr);
}

}  // namespace icasweep
