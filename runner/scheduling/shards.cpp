#include "runner/scheduling/shards.hpp"

#include <fmt/format.h>

namespace icasweep {

// A shard takes a range of trials of every run, which is an equal share of the work and covers the whole grid. Where
// the trials are few, a run's key decides which shards get one trial more than the others.
ShardLayout layout_of(Shard shard, const Sweep& sweep, const StoppingRule* rule) {
  ShardLayout layout{fmt::format("{}/{}", shard.number, shard.count), std::vector<TrialRange>(sweep.place_count()),
                     1.0 / shard.count};
  const bool few = sweep.trials() < 16 * std::int64_t{shard.count};
  for (Place place = 0; place < sweep.place_count(); ++place) {
    const auto turn = static_cast<std::int64_t>(few ? sweep.run_key(place).digest[0] % shard.count : 0);
    const auto border = [&](int parts) { return (parts * sweep.trials() + turn) / shard.count; };
    layout.trials[place] = rule != nullptr
                               ? TrialRange{0, rule->concerns(place) ? sweep.trials() : 0}
                               : TrialRange{border(shard.number - 1), border(shard.number) - border(shard.number - 1)};
  }
  return layout;
}

}  // namespace icasweep
