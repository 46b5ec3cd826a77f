#pragma once

#include "analysis/statistics/ranking.hpp"

// A sequential test decides, look by look, how many trials some runs need. Each decision depends on nothing but their
// first trials.
namespace icasweep {

// One of the runs that a test compares.
struct Arm {
  Place place;
  const SolverTrials* trials;
  std::int64_t wanted = 0;  // the test needs its trials up to this number
};

class SequentialTest {
 public:
  virtual ~SequentialTest() = default;

  // Called once every arm has the trials that are wanted of it. Asks for more, or returns false if the test has ended.
  virtual bool decide() = 0;
  // Of a race that has had a round.
  virtual std::optional<Winner> winner() { return {}; }
  // For showing progress: how many comparisons, or settings of a race, it has, and how many of them are undecided.
  virtual std::pair<int, int> size_and_open() const { return {1, 1}; }

  std::vector<Arm> arms;
};

// What the tests of a sweep share.
struct StoppingContext {
  Sweep sweep;
  CellSummariser summarise;
  std::int64_t comparisons = 0;  // in the whole sweep
  bool by_evidence = false;      // as for ranking_flag()
};

// Whether the interval of its speed-up or, if it has none, those of its medians are `within` this share of the value.
bool has_tight_figures(const CellSummary& cell, double within);
// Whether more trials are needless: its figures are tight, and its verdict is as clear as it is likely to get.
bool is_precise(const CellSummary& cell, double within);

// The arms are the baseline and a challenger, or one solver alone.
std::unique_ptr<SequentialTest> until_precise(StoppingContext& context, std::vector<Arm> arms);
// The arms are the settings of one solver on one problem.
std::unique_ptr<SequentialTest> race(StoppingContext& context, std::vector<Arm> arms);

}  // namespace icasweep
