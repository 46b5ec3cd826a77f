#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "experiments/results/results_reader.hpp"

// What a results file holds. A *slot* is the flat index of one (trial, solver, cell), the same in every variable.
namespace icasweep::layout {

// Raise it for any change that an older release would misread. Later releases must still open every earlier version.
inline constexpr std::int64_t format_version =
    std::max(2, std::ranges::max(measure_table, {}, &Measure::since_format).since_format);

inline const std::string kind = "results";
inline const std::string version_attribute = "format_version";
inline const std::string sweep_attribute = "sweep";
inline const std::string fingerprint_attribute = "solver_fingerprint";

inline const std::string shard_attribute = "shard";

inline const std::string status = "status";

// Copies the top left corners of square matrices into those of matrices of another order.
void copy_padded(const float* from, std::int64_t from_order, float* to, std::int64_t to_order, std::int64_t matrices);

// Status is stored as its underlying byte.
inline std::span<std::uint8_t> as_codes(std::span<Status> values) {
  return {reinterpret_cast<std::uint8_t*>(values.data()), values.size()};
}

// Counts a file's statuses. `fill(first_slot, statuses)` is asked for them a slab at a time, in order.
ResultCounts count_statuses(const Sweep& sweep, std::int64_t trials,
                            const std::function<void(std::int64_t, std::span<Status>)>& fill);

// Adds the attributes, coordinates and variables. The variables with a trial dimension are left to be written.
void define(LabelledWriter& file, const Sweep& sweep, const Fingerprints& fingerprints);

// All that define() and the table of writers add. Throws InputError if an axis's name cannot be among it.
FileKind contents(const Sweep& sweep);

// An axis whose values lie in another order than the sweep's, as after xarray's sortby().
std::optional<std::string> reordered_axis(const LabelledReader& file, const Sweep& sweep);
// Whether the variables have the shapes that define() gives them.
bool has_shapes(const LabelledReader& file, const Sweep& sweep, const std::vector<Measure>& measures);

// Whether they can be written in place, as they cannot once h5repack has compressed them.
bool has_plain_arrays(const LabelledReader& file, const Sweep& sweep);

}  // namespace icasweep::layout
