#pragma once

#include <exception>
#include <vector>

#include "runner/run/run.hpp"

namespace icasweep {

enum class ExitCode : int {
  done = 0,
  failed = 1,
  bad_input = 2,       // and nothing was written
  stopped_early = 75,  // the same command continues
};

// Prints the error on standard error and gives the code with which it ends the program.
ExitCode report_error(const std::exception& error);

struct RunRequest {
  std::filesystem::path sweep;
  std::filesystem::path output;
  std::vector<std::string> overrides;  // key=value
  // Workers in this process. If not given, one for each core when it runs alone, and one under MPI.
  std::optional<int> threads;
  std::optional<double> time_limit;  // seconds
  std::optional<ShardRequest> part;
  Backend backend;
  // If given, the master fills it in.
  RunOutcome* outcome = nullptr;
};

// `icasweep run`: on threads, or as one rank of an MPI job if a launcher started several. Only rank 0 prints, and only
// its exit code tells the outcome: a launcher that saw another rank fail first would kill rank 0 before it said why.
ExitCode run_process(const RunRequest& request);

// From now on USR1, TERM, INT and HUP ask for a stop, as do this many seconds and the end of a Slurm job. A second INT
// ends the process at once.
decltype(RunHooks::stop) catch_stops(std::optional<double> time_limit);

// Makes a crash in a plug-in end the process with a message that names it.
void name_crashing_plug_ins();

}  // namespace icasweep
