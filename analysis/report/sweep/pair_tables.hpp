#pragma once

#include <unordered_map>

#include "analysis/report/sweep/run_measures.hpp"

namespace icasweep {

// Puts pairs into the page as tables: {column: {"values": [...], "words": [...]}}, where a word is stored as its place
// in the list. A pair has the numbers of its two runs, which are rows of one more table, since many pairs share a run.
class PairTables {
 public:
  PairTables(const SweepSummary& summary, std::span<const RunMeasure> measures);

  Json pairs_json(const PairList& pairs);
  // Of the pairs so far.
  Json runs_json() const;
  const std::vector<PairSide>& runs() const { return runs_; }
  std::size_t run_number(const PairSide& side);

 private:
  const Sweep* sweep_;
  std::vector<Column> pair_columns_;
  std::vector<std::pair<std::string, std::function<Json(const PairSide&)>>> run_columns_;

  std::vector<PairSide> runs_;
  std::unordered_map<const SolverSummary*, std::size_t> known_summaries_;
  std::map<std::tuple<RunKey, Criterion, std::string>, std::size_t> known_runs_;  // with the text of their rows
};

}  // namespace icasweep
