#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "icasweep/solve.hpp"

// Many trials of many runs at once: the fast way to use the solver.
namespace icasweep {

// One solver on one problem.
struct Run {
  Problem problem;
  SolverOptions options;
};

// Runs of one family share their samples and their vector code, so a tile should hold as many of them as it can.
struct Family {
  std::vector<Law> laws;  // one for each source
  std::int64_t batch_size = 0;
  std::int64_t iterations = 0;
  Score score = Score::cubic;
  bool whiteness = false;
  std::shared_ptr<const SampleSet> samples{};  // if they are recorded ones
  int algorithm = 0;                           // in algorithms()
  Precision precision = Precision::mixed;      // that its runs get, which is not always the one that they ask for

  std::shared_ptr<const ScoreFormula> formula{};
  std::shared_ptr<const PlugIn> plug_in{};  // in place of `algorithm`
  SampleOrder sample_order = SampleOrder::random;
  // All that decides how noise, drift and a jump change the samples; empty if nothing does.
  std::vector<double> disturbance{};
  std::optional<ConvolutiveMixing> convolutive{};

  const AlgorithmFacts& facts() const;
  int dimension() const { return static_cast<int>(laws.size()); }
  // How many times the work of a real mixture an update is.
  int breadth() const { return convolutive ? 4 * convolutive->bins : 1; }
  // Whether updates are made from the batches' moments, which runs share, rather than from their samples. The two
  // round differently, so the choice depends on nothing but the family.
  bool uses_moments() const;

  auto operator<=>(const Family&) const = default;
};
Family family_of(const Run& run);

struct TrialRange {
  std::int64_t first = 0;
  std::int64_t count = 0;

  std::int64_t end() const { return first + count; }
  bool operator==(const TrialRange&) const = default;
};

// Something that is kept of the first trials: at each checkpoint, a measure or else W.
struct Trace {
  std::string name;
  std::string_view meaning;
  std::int64_t trials = 0;
  std::int64_t checkpoints = 0;
  std::optional<Measure> measure = {};
  bool only_final = false;  // its one checkpoint is the end

  // Of the square matrix at each checkpoint, and the values of one trial.
  std::int64_t order(int dimension) const { return measure ? 1 : dimension; }
  std::int64_t width(int dimension) const { return checkpoints * order(dimension) * order(dimension); }
};

// Which traces to keep.
struct TraceOptions {
  std::vector<std::int64_t> checkpoints;   // counts of updates made, ascending; 0 is the start
  std::int64_t ici_trials = 0;             // ICI, or the held-out measures, are kept for the trials below this number
  std::int64_t unmixing_trials = 0;        // and W for those below this
  std::int64_t final_unmixing_trials = 0;  // and, if samples are held out, the last W for those below this

  // Those that have any trials.
  std::vector<Trace> traces(Judge judge) const;
  bool operator==(const TraceOptions&) const = default;
};

// Trials count from the tile's first, and the traces cover only its recorded trials.
// From the update at which a trial diverges, its measures are the worst and its W is NaN. Past its end, both are NaN.
struct TileResults {
  std::vector<TrialSummary> summaries;               // [trial][run]
  std::map<std::string, std::vector<float>> traces;  // by name: [trial][run][checkpoint][row][column]
};

// Up to this many sources, a vector holds several runs or trials, which cost no more than one. Above it, each run
// fills vectors by itself. Measured: near here the two are equally fast.
inline constexpr int largest_lane_dimension = 24;

// Called every few milliseconds with the share of the tile that is done. Returning false abandons the tile.
using KeepGoing = std::function<bool(double)>;

// Solves every run on every trial of the range; gives nothing if abandoned. The runs must be of one family.
// A result depends on its own run and trial alone. Vectors are full when trials.count is a multiple of 16, or when
// there are many runs. Samples cost little from about 32 runs up. Adjacent runs that differ only in their thresholds
// cost little more than one.
std::optional<TileResults> solve_tile(std::span<const Run> runs, std::uint64_t seed, TrialRange trials,
                                      const TraceOptions& recording = {}, const KeepGoing& keep_going = {});

// The instruction sets that this build and this processor both have, best first. The solver uses the first.
std::vector<std::string> instruction_sets();
// Leaves out those that are better than this one; none, if the name is empty. All give the same results.
void use_instruction_set(std::string_view name);

}  // namespace icasweep
