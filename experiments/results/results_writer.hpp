#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "experiments/results/results_reader.hpp"
#include "experiments/storage/output_file.hpp"
#include "experiments/sweep/sweep.hpp"

namespace icasweep {

// The size in bytes of a sweep's results file.
std::int64_t forecast_file_size(const Sweep& sweep);

// No wider than those of the sweep's recordings.
Permissions permissions_for(const Sweep& sweep);

// What a run does to its output before it computes anything.
struct Preparation {
  enum class Action : std::uint8_t {
    create,
    resume,  // the file is used as it is; it may be finished
    extend,  // the file is laid out anew, with its results carried over
  };
  Action action = Action::create;
  ResultCounts counts;             // once that is done
  std::int64_t bytes_needed = 0;   // of free space
  std::vector<std::string> notes;  // whole sentences that the user must be shown

  // The old file, if it is kept only until some of its trials have run again.
  std::optional<std::filesystem::path> interim_copy;

  bool finished() const { return action == Action::resume && counts.pending() == 0; }
};

// Writes nothing and takes no lock. Throws the InputError that ResultsWriter would, unless that is about the lock.
Preparation preview_results(const std::filesystem::path& file, const Sweep& sweep, const Fingerprints& fingerprints);

// A sweep that gives no precision goes on in that of the results which the output already holds.
Sweep with_precision_of_output(const Sweep& sweep, const std::filesystem::path& output);

// What is left to do in a range of trials. Excluded cells are never pending.
struct PendingTrials {
  TrialRange trials;
  std::vector<Status> status;  // [trial][place]

  // The trials that any of these places lacks, ascending.
  std::vector<TrialRange> ranges(std::span<const Place> places) const;
};

// A part of a sweep that is run into a file of its own.
struct ShardLayout {
  std::string label;               // such as "2/8"
  std::vector<TrialRange> trials;  // [place]: those that it may compute
  double share = 1;                // of the sweep
};

struct WriterOptions {
  // For the file's table of writers.
  int workers = 1;
  // Called every few megabytes while a file is laid out. If it throws, the output stays as it was.
  std::function<void()> while_preparing = [] {};
  // Files whose results are copied in, and checked against each other. A shard takes only its own part, when it is laid
  // out.
  std::vector<const ResultsReader*> imports{};
  std::optional<ShardLayout> shard{};
};

// The one writer of a results file. A kill at any moment loses only what was added since the last commit().
// Any thread may use it, but only one at a time.
class ResultsWriter {
 public:
  // Creates, resumes or extends the file. Throws InputError, with the file untouched, if another run has it, if it is
  // not a results file, if the sweep would drop or misuse its results, or if there is no room.
  ResultsWriter(const std::filesystem::path& file, const Sweep& sweep, const Fingerprints& fingerprints,
                const WriterOptions& options = {});
  // Does not commit.
  ~ResultsWriter();

  // What the constructor did. Work starts at the trial counts.complete_trials.
  const Preparation& preparation() const;

  // Writes are long if all cells advance together, in bands of about this many trials or fewer: a band's results fit
  // the buffer. At least 1.
  std::int64_t band_trials() const;

  // As of the last commit. Holds a byte for each result, so ask for a band at a time.
  PendingTrials pending(TrialRange trials) const;

  // Takes in a tile that was solved with Sweep::trace_options(); `places[run]` lists the places that the run fills.
  // Tiles may come in any order, and may repeat results. Commits by itself when the buffer is full.
  void add(const TileResults& results, TrialRange trials, std::span<const std::span<const Place>> places);

  // The same for some trials of one run of the tile.
  void add(const TileResults& results, TrialRange trials, std::span<const std::span<const Place>> places,
           std::size_t run, TrialRange part);

  // Commits, and marks all that is still pending as skipped.
  void skip_the_rest();

  // Writes the values, syncs, writes their status, and syncs. Throws if the disk is full, or if the file has been
  // overwritten, replaced or deleted. In the last two cases the error names a copy, which takes any later commits.
  void commit();

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace icasweep
