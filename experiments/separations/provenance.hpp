#pragma once

#include "experiments/recordings/signals.hpp"

namespace icasweep {

// The files that `separate` would replace or remove. A path may be empty, or name no file.
struct SeparationOutputs {
  std::filesystem::path separation;
  std::filesystem::path csv;
  std::vector<std::filesystem::path> wavs;
};

// Throws InputError unless the sources in each file were made from this recording, with whatever options. Their numbers
// decide, since a table has no place for a label, and since names are used again. `signals` were read with `choice`.
void require_same_recording(const SeparationOutputs& outputs, const std::filesystem::path& recording,
                            SignalChoice choice, const Signals& signals);

}  // namespace icasweep
