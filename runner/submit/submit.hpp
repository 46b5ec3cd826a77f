#pragma once

#include <filesystem>
#include <string>

#include "experiments/results/results_writer.hpp"
#include "runner/submit/job_script.hpp"

namespace icasweep {

// A job that is ready to submit. Making it checks the sweep and its output now, rather than after the wait in the
// queue, and writes nothing.
struct Submission {
  Submission(Sweep swept, const std::filesystem::path& output, const std::string& time, const JobOptions& options);

  // Freezes the sweep, hands the script to the scheduler and gives the job's number; for an array, that and its
  // merge's.
  std::vector<std::string> submit() const;

  Sweep sweep;
  Preparation preparation;
  BatchJob job;
  std::string script;
  std::filesystem::path script_file;
};

}  // namespace icasweep
