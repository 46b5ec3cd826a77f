#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "analysis/statistics/stopping_rule.hpp"
#include "runner/run/backend.hpp"
#include "runner/run/worker_pool.hpp"

namespace icasweep {

// In numbers of results.
struct Progress {
  double done = 0;               // with the parts of unfinished tiles
  std::int64_t done_before = 0;  // when this run began
  std::int64_t total = 0;
  double seconds = 0;  // since the first tile
  double seconds_left = 0;
  // With `stop`, neither the total nor the time left is known. As StoppingRule::decided_and_all().
  std::optional<std::pair<std::int64_t, std::int64_t>> decided_and_all{};

  double share() const;
  // Such as "41% done, 12,000 results/s, 17 s left".
  std::string text() const;
};

// All three are called on the thread that called the run.
struct RunHooks {
  // Whole sentences for the user.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  // Five times a second.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  // Asked many times a second. Once it gives a reason, such as "by SIGTERM", the run saves what it has and returns.
  std::function<std::optional<std::string>()> stop = [] { return std::optional<std::string>(); };
};

struct RunOutcome {
  bool finished = false;
  std::optional<double> share_saved = {};  // unless it stopped before the file was ready
  // From the first tile assigned to the last commit.
  std::int64_t tiles = 0;
  double seconds = 0;

  // What the user is told of a run that has not finished. `reason` is the stop hook's.
  std::string stop_text(const std::string& reason, const std::filesystem::path& output) const;
};

// A part of a sweep, to be run into a file of its own.
struct ShardRequest {
  Shard shard;
  std::filesystem::path reuse{};  // a file whose results need not be computed again
};

// Runs, resumes or extends a sweep: prepares the output, keeps the workers busy and writes what they send back.
// The pool must use the same back end.
RunOutcome run_sweep(const Sweep& sweep, const std::filesystem::path& output, const Backend& backend, WorkerPool& pool,
                     const RunHooks& hooks = {}, const std::optional<ShardRequest>& part = {});

}  // namespace icasweep
