#pragma once

#include "experiments/recordings/signals.hpp"
#include "experiments/storage/text_output.hpp"

// A cleaned recording as text, HDF5 or WAV. The strings that are returned say what the format could not hold.
namespace icasweep {

std::vector<std::string> write_cleaned_table(const ByteSink& write, const Signals& signals, char separator);

// Takes the times and counts out of `signals`, since formats other than text would be read back with them as channels.
Signals split_off_times(Signals& signals);

// Each of these replaces only an earlier file of its own.
void write_cleaned_hdf5(const std::filesystem::path& output, const Signals& signals, const Signals& times,
                        const Permissions& permissions);
std::vector<std::string> write_cleaned_wav(const std::filesystem::path& output, const Signals& signals, double rate,
                                           const Permissions& permissions);

}  // namespace icasweep
