#pragma once

#include "experiments/results/results_reader.hpp"

namespace icasweep {

// How far a results file has got.
struct FileStatus {
  Sweep sweep;
  std::optional<std::string> holder;  // the run that is writing it
  ResultCounts counts;
  std::vector<WriterRecord> writers;
  std::string shard;    // if the file is one
  int shards_read = 0;  // in its place, while its job array has not been merged
  double results_per_second = 0;

  std::int64_t total() const { return counts.done() + counts.pending(); }
  std::string state() const { return counts.pending() == 0 ? "finished" : holder ? "running" : "stopped"; }
  // At the pace of the latest run, or of the shards that are running.
  std::optional<double> seconds_left() const;

  std::string text() const;
  std::string json() const;
};

// A run that is writing the file is not disturbed.
FileStatus read_status(const std::filesystem::path& file);

}  // namespace icasweep
