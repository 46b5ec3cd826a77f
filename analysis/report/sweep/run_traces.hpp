#pragma once

#include "analysis/report/sweep/pairs.hpp"
#include "analysis/sweep_json.hpp"

namespace icasweep {

// The curves of as many runs as fit in `room` bytes and about two seconds. `order` has their numbers, the most wanted
// first, and may repeat them.
//
//   {"checkpoints": [...], "theories": [...],
//    "runs": {number: {"curve": ..., "theory": [its place in theories, or null, for each trial that has a path]}}}
Json traces_json(const ResultsReader& results, std::span<const PairSide> runs, std::span<const std::size_t> order,
                 std::size_t room);

}  // namespace icasweep
