#pragma once

#include <optional>

#include "experiments/sweep/parameters.hpp"

// The keys `sources` and `observations`, and `prepared`, in which a resolved sweep describes their samples.
namespace icasweep {

enum class Samples : std::uint8_t { unless_described, always };  // when to read them

// Nothing if the sweep has no recordings. Writes absolute paths and `prepared` into the document.
std::optional<Dataset> read_dataset(const Node& sweep, Samples wanted, ParseContext& context);

// Why a sweep on this data cannot have the parameter, or nothing if it can.
std::optional<std::string> why_replaced(const Parameter& parameter, const Dataset& dataset);
// Recordings call for other defaults than the paper's sources do. `dataset` may be null.
SweepJson default_value(const Parameter& parameter, const Dataset* dataset);
// Recordings fix the number of sources as a mixing matrix does. For observations, this one is the mixing matrix.
Choice identity_mixing(const Dataset& dataset);

SweepJson sources_schema();
SweepJson observations_schema();
SweepJson prepared_schema();

}  // namespace icasweep
