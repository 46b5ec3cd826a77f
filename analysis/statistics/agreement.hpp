#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace icasweep {

// Whether trials find the same components, as ICASSO (Himberg, Hyvärinen and Esposito, 2004) measures it.
struct Agreement {
  std::int64_t trials = 0;
  // For each of d clusters of components, best first: the mean absolute correlation within it, less that between it
  // and the others. Empty with fewer than two trials.
  std::vector<double> quality;
  std::vector<double> of_first_trial;  // that of the cluster of each of its components

  double mean() const;
  double least() const { return quality.empty() ? std::numeric_limits<double>::quiet_NaN() : quality.back(); }
};

// Each of `unmixings` points to the d × d rows of one trial's W, which acts on white samples. Those that are not finite
// are left out, and so are those past the first 2,048 components.
Agreement agreement_of(std::span<const float* const> unmixings, int dimension);

}  // namespace icasweep
