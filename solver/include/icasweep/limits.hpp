#pragma once

#include <cstdint>

// The largest inputs that the solver accepts.
namespace icasweep::limits {

inline constexpr int dimension = 1024;
inline constexpr std::int64_t iterations = 2'000'000'000;
inline constexpr std::int64_t batch_size = 1'000'000;
// Of batch_size × dimension: one batch is held in memory.
inline constexpr std::int64_t batch_values = 16'000'000;
// Of samples × dimension, for a batch method, which holds them all.
inline constexpr std::int64_t refit_values = 100'000'000;
// For an algorithm that keeps a matrix for each output.
inline constexpr int dimension_cubed = 128;
// Of a convolutive mixture.
inline constexpr int convolutive_dimension = 8;
inline constexpr int taps = 4096;
inline constexpr int bins = 1024;
inline constexpr int threads = 4096;
// Of samples × dimension, for a trial's observations: 32 GB in memory.
inline constexpr std::int64_t observed_values = 4'000'000'000;
inline constexpr double kurtosis = 1e4;
// Of a mixing matrix. Past it, W can no longer be recovered from W A.
inline constexpr double condition = 1e12;
// Of the largest entry of a matrix and of a source's variance.
inline constexpr double least_magnitude = 1e-24;
inline constexpr double magnitude = 1e24;

}  // namespace icasweep::limits
