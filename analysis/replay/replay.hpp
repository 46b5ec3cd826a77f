#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiments/results/results_reader.hpp"

namespace icasweep {

struct ReplayOptions {
  // The cell, by the conditions of --where or by its number. A sweep of one cell needs neither.
  std::vector<std::string> conditions;
  std::optional<std::int64_t> cell;
  std::int64_t trial = 0;
  std::string solver;  // empty for all
  // The code in a results file is never run, so the user names the files that have it.
  std::vector<std::filesystem::path> plug_ins;
};

// Throws InputError unless the options choose one cell.
std::int64_t chosen_cell(const Sweep& sweep, const ReplayOptions& options);

// One trial of one cell.
struct ChosenTrial {
  // Throws InputError if the options choose no such trial.
  ChosenTrial(const ResultsReader& results, const ReplayOptions& options);

  Sweep sweep;
  TrialId id;
  std::vector<Place> places;
  std::vector<Run> runs;
};

// The same, ready to run again.
struct ReplayedTrial : ChosenTrial {
  ReplayedTrial(const ResultsReader& results, const ReplayOptions& options);

  std::vector<Measure> measures;  // that have a path
  int dimension;
  bool same_fingerprints;
  Permissions permissions;  // of its trace
};

// Takes the iterates of each run in turn, in constant memory.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;
  virtual void add(std::size_t run, const Iterate& iterate) = 0;
  virtual void end_run(std::size_t run, const TrialSummary& summary) = 0;
  // A file appears only now.
  virtual void publish() = 0;
};

// Both replace an earlier replay, and throw InputError rather than replace any other file.
std::unique_ptr<TraceWriter> make_hdf5_trace(const std::filesystem::path& file, const ReplayedTrial& trial);
std::unique_ptr<TraceWriter> make_csv_trace(const std::filesystem::path& file, const ReplayedTrial& trial);

// Runs the trial, publishes its trace, and says how each run ended. If one ends otherwise than the file says, this
// throws and publishes nothing. So may `check_stop`, which is called at every iterate.
std::vector<std::string> replay(const ResultsReader& results, const ReplayedTrial& trial, TraceWriter& trace,
                                const std::function<void()>& check_stop = {});

}  // namespace icasweep
