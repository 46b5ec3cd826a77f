#pragma once

#include <cstdint>
#include <vector>

#include "icasweep/choices.hpp"

namespace icasweep {

// Recorded samples, from which trials draw in place of a law. Every channel has zero mean and unit variance.
struct SampleSet {
  // The held-out samples are this many equal groups, one after another. Each group should be a fair sample of the
  // whole recording, since the spread among the groups gives the gradient's standard error.
  static constexpr int held_out_groups = 32;

  int dimension = 0;
  std::int64_t count = 0;
  // The last of them, which no update sees. If there are any, the sources are taken to be unknown, and trials are
  // judged on these samples rather than by ICI.
  int held_out = 0;
  std::vector<float> values;  // [sample][channel]

  Judge judge() const { return held_out > 0 ? Judge::held_out : Judge::known_sources; }
  const float* sample(std::int64_t index) const { return values.data() + index * dimension; }
  // The sample that lies so many after the one that a uniform draw from (1, 2) stands for.
  const float* drawn(double unit, std::int64_t later = 0) const {
    const std::int64_t usable = count - held_out;
    const std::int64_t index = static_cast<std::int64_t>((unit - 1) * static_cast<double>(usable)) + later;
    return sample(index < usable ? index : index % usable);
  }
};

// The counts of updates at which a trial is judged on held-out samples: 0, then from about iterations / 1000 up to
// `iterations`, each a quarter more than the last.
std::vector<std::int64_t> judged_iterations(std::int64_t iterations);

}  // namespace icasweep
