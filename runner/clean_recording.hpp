#pragma once

#include "experiments/recordings/signals.hpp"

namespace icasweep {

struct CleanRequest {
  std::filesystem::path separation;
  std::vector<std::string> removed;  // components, as numbers from 1 or ranges such as 1-4
  // Its ending decides the format. "-" is CSV on standard output.
  std::filesystem::path output;

  // Each of these is given in place of what the separation records. The channels are always the separation's.
  std::filesystem::path recording;
  SignalChoice choice;
  std::optional<double> sample_rate;
};

// Writes recording - mixing[:, removed] @ sources[removed], and returns it with notes on what was not kept.
// Throws InputError before anything is written if the request cannot be met.
Signals clean_recording(const CleanRequest& request);

}  // namespace icasweep
