#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiments/results/results_writer.hpp"

namespace icasweep {

// A tile as a worker sees it.
struct Assignment {
  std::int64_t tile = 0;
  std::vector<Place> runs;  // a place for each threshold of each run
  TrialRange trials;
};

// Sent when a tile is finished, and every second until then.
struct TileReport {
  std::int64_t tile = 0;
  int process = 0;
  bool finished = false;
  double share = 0;
  double seconds = 0;
  TileResults results;  // if finished
};

// One process of a pool. Each of its workers is a thread.
struct WorkerProcess {
  int workers = 0;
  std::string gpu_uuid;  // empty if it has no GPU; processes may share one
  Fingerprints fingerprints;
};

// The workers to which the master assigns tiles.
class WorkerPool {
 public:
  virtual ~WorkerPool() = default;

  // Hands out the sweep, and describes each process. Throws if their fingerprints differ.
  virtual std::vector<WorkerProcess> start(const Sweep& sweep, const std::vector<Place>& code_paths) = 0;
  // The workers of a process take its tiles in order.
  virtual void assign(int process, Assignment assignment) = 0;
  // Waits at most this long. Throws, once, if a worker has failed.
  virtual std::optional<TileReport> next_report(double seconds) = 0;

  // Abandons the tiles that are not finished. The reports of finished ones still arrive, until has_shut_down().
  virtual void shut_down() = 0;
  virtual bool has_shut_down() = 0;
};

}  // namespace icasweep
