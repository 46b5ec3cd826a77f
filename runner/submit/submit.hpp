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

  // How the script differs from what a real submission would do.
  std::vector<std::string> dry_run_notes() const;
  // Freezes the sweep, hands the script to the scheduler and gives the job's number, unless the output is finished.
  std::optional<std::string> submit(const std::function<void(const std::string&)>& note) const;

  Sweep sweep;
  std::string output_name;  // as the user gave it
  Preparation preparation;
  BatchJob job;
  std::string script;
  std::filesystem::path script_file;

 private:
  // Gives the job's number; for an array, that and its merge's.
  std::vector<std::string> freeze_and_queue() const;
};

}  // namespace icasweep
