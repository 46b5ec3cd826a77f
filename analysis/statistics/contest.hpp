#pragma once

#include "analysis/statistics/sweep_summary.hpp"

// Runs whose numbers of trials are decided together. A decision depends on nothing but their first trials.
namespace icasweep {

struct Entrant {
  Place place;
  const SolverTrials* trials;
  std::int64_t wanted = 0;  // its first so many trials
};

class Contest {
 public:
  virtual ~Contest() = default;

  // Called once every entrant has the trials that are wanted of it. Either asks for more, or returns false: it has
  // ended.
  virtual bool decide() = 0;
  // Of a race that has had a round.
  virtual std::optional<Winner> winner() { return {}; }
  // The entrants, or comparisons, that it has; and those of them that may still get more trials.
  virtual std::pair<int, int> size_and_open() const { return {1, 1}; }

  std::vector<Entrant> entrants;
};

// What the contests of a sweep share.
struct Referee {
  explicit Referee(const Sweep& swept);

  Sweep sweep;
  CellSummariser summarise;
  std::int64_t comparisons = 0;  // in the whole sweep
  bool by_evidence = false;      // as for ranking_flag()
};

// Whether its speed-up is that tight or, if it has none, its medians.
bool has_tight_figures(const CellSummary& cell, double within);
// Whether more trials are needless: its figures are tight, and its verdict is as clear as it is likely to get.
bool is_precise(const CellSummary& cell, double within);

// A challenger after its baseline, or one solver alone.
std::unique_ptr<Contest> until_precise(Referee& referee, std::vector<Entrant> entrants);
// The settings of one solver on one problem.
std::unique_ptr<Contest> race(Referee& referee, std::vector<Entrant> entrants);

}  // namespace icasweep
