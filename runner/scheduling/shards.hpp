#pragma once

#include "analysis/statistics/stopping_rule.hpp"
#include "experiments/results/results_writer.hpp"

namespace icasweep {

// Every shard is open at once when they are merged.
inline constexpr int most_shards = 1000;

// A sweep with `stop` is split by its sequential tests, and needs the shard's rule.
ShardLayout layout_of(Shard shard, const Sweep& sweep, const StoppingRule* rule);

}  // namespace icasweep
