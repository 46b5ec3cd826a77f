#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "icasweep/tile.hpp"

namespace icasweep {

struct Observations {
  Eigen::MatrixXd samples;              // x, with a column for each sample
  std::vector<Eigen::MatrixXd> mixing;  // A, at each of the samples that were asked for
};

// The first samples that a trial's updates are given, with their noise, drift and jump. `mixing_at` counts samples
// from 0, and must not fall. Throws InputError.
Observations observations(const Run& run, TrialId id, std::int64_t count, std::span<const std::int64_t> mixing_at);

}  // namespace icasweep
