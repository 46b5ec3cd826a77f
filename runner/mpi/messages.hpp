#pragma once

#include <string>
#include <variant>

#include "runner/run/worker_pool.hpp"
#include "solver/plug_ins/plug_in.hpp"

// The messages between the ranks. The master sends a Setup first and a Shutdown last. Each other rank answers these
// with Ready and ShutdownDone, and sends nothing after that.
namespace icasweep {

struct Setup {
  std::string sweep;           // resolved JSON
  std::vector<float> samples;  // the values of its recorded samples, if it has any
  std::vector<Place> code_paths;
  std::vector<PlugInLibraries> plug_ins{};  // in the order of the sweep's
};
struct Shutdown {};

struct Ready {
  std::string host;
  WorkerProcess process;
};
struct StopRequest {
  std::string reason;
};
struct Failure {
  std::string message;
};
struct ShutdownDone {};

// Both ways: not every launcher ends a job when one of its ranks dies, so silence has to show it.
struct Heartbeat {};

using Message =
    std::variant<Setup, Assignment, Shutdown, Ready, TileReport, StopRequest, Failure, ShutdownDone, Heartbeat>;

}  // namespace icasweep
