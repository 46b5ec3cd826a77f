#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace icasweep {

enum class BatchSystem : std::uint8_t { slurm, pbs };
inline constexpr std::array<std::string_view, 2> batch_system_names{"slurm", "pbs"};

struct JobOptions {
  BatchSystem system = BatchSystem::slurm;
  int tasks = 1;
  int shards = 0;         // of a job array, each with that many tasks; 0 for a single job
  bool gpus = false;      // one for each task
  std::string partition;  // PBS calls it a queue
  std::string account;
  // Each follows #SBATCH or #PBS as it is.
  std::vector<std::string> directives;
  // Lines of shell that run first, such as `module load openmpi`.
  std::vector<std::string> setup;
  // Shell text, to which `-n TASKS` and the command are added. The scheduler has already set cores aside, and
  // mpirun's own binding fails where it counts hardware threads as cores.
  std::string launcher = "mpirun --bind-to none";
  int max_requeues = 10;
  std::filesystem::path program = "/proc/self/exe";  // the icasweep that the job runs
};

// One submission. The paths are absolute.
struct BatchJob {
  JobOptions options;
  std::chrono::minutes time{};
  std::filesystem::path program;
  std::filesystem::path output;
  std::filesystem::path log;
  std::filesystem::path frozen_sweep;
  // The text of `frozen_sweep`, on one line. If it is given, the script writes that file itself.
  std::string carried_sweep;
  std::filesystem::path shard_folder{};  // of a job array
};

// Throws InputError for text that cannot stand in a script.
std::string make_job_script(const BatchJob& job);

// For the job that follows an array, and the command that it runs.
std::string make_merge_script(const BatchJob& job);
std::string merge_command(const BatchJob& job);

// Reads a job's time limit as Slurm does (M, M:S, H:M:S, D-H, D-H:M, D-H:M:S), or with units (90m, 30h, 1d12h).
// Like Slurm, it rounds up to whole minutes. Throws InputError.
std::chrono::minutes parse_wall_time(const std::string& text);

// As H:MM:00, which Slurm and PBS both read, however many the hours.
std::string format_wall_time(std::chrono::minutes time);

}  // namespace icasweep
