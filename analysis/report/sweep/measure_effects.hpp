#pragma once

#include "analysis/report/sweep/run_measures.hpp"

namespace icasweep {

// Which parameters matter to each measure, for as many solvers and pairs as fit in a megabyte and a few seconds.
// `pairs` is PairJudge::by_baseline(). A key is a column and whose it is: "agreement 2", "agreement all" or, with the
// baseline first, "speed_up 0 2".
//
//   {key: {"leftOut": cells without a finite value, "mixed": whether they go by different criteria, "effects": [...]}}
Json measure_effects_json(const SweepSummary& summary, std::span<const RunMeasure> measures,
                          std::span<const PairList> pairs);

}  // namespace icasweep
