#pragma once

#include <string>
#include <variant>

#include "runner/run/crew.hpp"
#include "solver/plug_ins/plug_in.hpp"

// What the ranks say to each other. The master begins with a Briefing and ends with a Dismissal; each other rank
// answers these with a Greeting and a Farewell, and neither side says anything after its last word.
namespace icasweep {

struct Briefing {
  std::string sweep;           // resolved JSON
  std::vector<float> samples;  // the values of its recorded samples, if it has any
  std::vector<Place> code_paths;
  std::vector<PlugInLibraries> plug_ins{};  // in the order of the sweep's
};
struct Dismissal {};

struct Greeting {
  std::string host;

  Team team;
};
struct StopRequest {
  std::string reason;
};
struct Failure {
  std::string message;
};
struct Farewell {};

// Both ways: not every launcher ends a job when one of its ranks dies, so silence has to show it.
struct Heartbeat {};

using Message =
    std::variant<Briefing, Assignment, Dismissal, Greeting, TileReport, StopRequest, Failure, Farewell, Heartbeat>;

}  // namespace icasweep
