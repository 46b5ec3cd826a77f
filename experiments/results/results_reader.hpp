#pragma once

#include <filesystem>
#include <limits>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "experiments/storage/labelled_file.hpp"
#include "experiments/sweep/sweep.hpp"

namespace icasweep {

struct CellRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

// One process that wrote to a results file.
struct WriterRecord {
  std::string build;
  std::string host;
  std::string started;  // ISO 8601, UTC
  int workers = 0;
  double wall_seconds = 0;   // up to its last commit
  std::int64_t results = 0;  // that it stored

  bool operator==(const WriterRecord&) const = default;
};

inline bool has_result(Status status) { return status >= Status::settled && status <= Status::diverged; }

// How far a results file has got. A result is one trial of one solver in one cell.
struct ResultCounts {
  std::vector<std::array<std::int64_t, status_names.size()>> by_solver;  // [solver][status]
  // Every cell has all the trials below this number.
  std::int64_t complete_trials = 0;

  std::int64_t with(Status status) const;
  std::int64_t pending() const { return with(Status::pending); }
  std::int64_t done() const { return with(Status::settled) + with(Status::unsettled) + with(Status::diverged); }
};

// For the name of each CodePath, its fingerprint.
using Fingerprints = std::map<std::string, std::string>;

// Where `submit` keeps what the job of a results file needs.
std::filesystem::path job_folder(const std::filesystem::path& results);

// The files that hold the latest results that are bound for this one: the shards of its job array, if they are newer
// than it is, and otherwise itself.
std::vector<std::filesystem::path> latest_files(const std::filesystem::path& results);

// Reads a results file of any format as one of today's, also while a run writes it, and never disturbs that run. For
// one thread at a time. Blocks of trials are the fastest to read; blocks of cells are fast if they hold a few million
// results.
class ResultsReader {
 public:
  // Throws InputError for a missing, foreign, truncated or newer file.
  explicit ResultsReader(const std::filesystem::path& file);

  // Reads the shards of one sweep as one file, except in read_slots() and variables(), which are the first's.
  explicit ResultsReader(std::span<const std::filesystem::path> shards);

  const std::filesystem::path& path() const { return path_; }
  const Sweep& sweep() const { return sweep_; }
  // The same, ready to run: its recordings, if it has any, are read again and must not have changed.
  Sweep runnable_sweep() const;
  std::vector<WriterRecord> writers() const;
  // The file's variables as they are stored.
  const LabelledReader& variables() const { return variables_; }

  // Such as "2/8"; empty unless it is one shard.
  std::string shard() const;
  bool has_current_format() const;
  // Empty for format 1, which had one for all the code.
  Fingerprints fingerprints() const;
  // Why a build with these fingerprints would not compute the file's numbers, as a clause; empty if it would. Unless
  // they are `only_some`, they must cover all the file's.
  std::string why_other_numbers(const Fingerprints& fingerprints, bool only_some = false) const;
  // Sentences on what an older format lacks.
  std::vector<std::string> cautions() const;
  // The run, and the measures, as the release that wrote the file had them.
  Run stored_run(const Sweep& runnable, Place place) const;
  std::vector<Measure> stored_measures() const;

  // Reads the status of the first trials, or of all, in bounded memory.
  ResultCounts count(std::optional<std::int64_t> trials = {}) const;
  // Blocks are [trial][solver][cell]. Measures and traces are NaN where there is no result.
  std::vector<TrialSummary> read(TrialRange trials, CellRange cells) const;
  // A run of slots, counted through the whole file in that order.
  void read_slots(std::int64_t first, std::span<TrialSummary> results) const;
  // Of the first trials, with the trace's values last. W is padded with NaN to Sweep::max_dimension(). Empty if the
  // sweep does not record it.
  std::vector<float> read_trace(std::string_view name, CellRange cells,
                                std::int64_t most_trials = std::numeric_limits<std::int64_t>::max()) const;

 private:
  template <Element T>
  std::vector<T> read_block(const std::string& name, TrialRange trials, CellRange cells, std::int64_t width) const;
  // Calls take(shard, slots) with the slots of a block that only that further shard has results for.
  template <class Take>
  void add_other_shards(TrialRange trials, CellRange cells, const Take& take) const;
  template <class ReadVariable>
  void read_results(std::span<TrialSummary> results, const ReadVariable& variable) const;

  std::filesystem::path path_;
  LabelledReader variables_;
  Sweep sweep_;
  int version_;
  std::list<ResultsReader> other_shards_;
};

}  // namespace icasweep
