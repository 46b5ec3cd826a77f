#pragma once

#include <cstdint>

#include "icasweep/limits.hpp"

// The largest sweeps that are accepted. docs/sweeps.md states them.
namespace icasweep::limits {

inline constexpr std::int64_t input_bytes = 128'000'000;  // of a sweep, and of a matrix file
inline constexpr std::int64_t json_values = 4'000'000;
inline constexpr std::int64_t matrix_entries = 2'500'000;  // of all the sweep's matrices together
inline constexpr int nesting = 32;
inline constexpr int object_keys = 100;
inline constexpr int name_length = 200;
inline constexpr int formula_length = 1000;
inline constexpr int formulas = 500;
inline constexpr int exclusions = 100;
inline constexpr std::int64_t axis_values = 100'000;
inline constexpr std::int64_t cells = 10'000'000;
inline constexpr int solvers = 64;
inline constexpr std::int64_t places = 40'000'000;  // cells × solvers
inline constexpr std::int64_t trials = 2'000'000'000;
inline constexpr std::int64_t checkpoints = 10'000'001;
inline constexpr double trace_values = 2.5e8;  // of one run's W over all checkpoints: a worker holds it in memory
inline constexpr double output_bytes = 1e13;
inline constexpr int reported_faults = 50;
inline constexpr std::size_t typed_scores = 200;
inline constexpr std::size_t source_laws = 1000;
inline constexpr int mixture_parts = 32;
inline constexpr std::size_t plug_ins = 32;
inline constexpr std::size_t plug_in_bytes = 250'000;

}  // namespace icasweep::limits
