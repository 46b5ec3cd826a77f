#pragma once

#include "experiments/recordings/signals.hpp"
#include "experiments/storage/text_output.hpp"

// `value_bytes` is 2 for EDF and 3 for BDF. The writers return notes on what they had to change.
namespace icasweep {

bool is_edf(const std::filesystem::path& file, int value_bytes);

// A copy of `original` with new samples for the channels of `signals`, which were read from it.
std::vector<std::string> write_edf_copy(const ByteSink& write, const Signals& signals,
                                        const std::filesystem::path& original);

// `signals` must have a sample rate.
std::vector<std::string> write_edf(const ByteSink& write, const Signals& signals, int value_bytes);

}  // namespace icasweep
