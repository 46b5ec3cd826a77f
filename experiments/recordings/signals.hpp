#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Reads recordings: delimited text, audio, EDF and BDF, and HDF5. The content decides the format, not the name.
namespace icasweep {

namespace limits {
// Of all channels together: 32 GB in memory.
inline constexpr std::int64_t recording_values = 4'000'000'000;
inline constexpr std::int64_t recording_samples = 2'000'000'000;
}  // namespace limits

struct Signals {
  std::vector<std::string> channels;  // distinct names, in UTF-8
  std::vector<std::string> units;     // one for each channel, and empty where it is not known
  std::optional<double> sample_rate;  // in Hz, if the file gives it
  Eigen::MatrixXd values;             // channels × samples, in the file's own units; finite, or NaN where missing
  std::vector<std::string> notes;     // for the user: what was left out, or read in a way that they may not expect
  std::vector<int> chosen_rows;       // in the order of the choice; every row, unless SignalChoice::keeps_others
  std::vector<int> time_rows;         // the others that hold times or counts, and may be nameless
  bool from_text = false;             // which is slow to read
};

struct SignalChoice {
  // Names, numbers from 1, or ranges such as 1-8. If empty, every channel that holds data.
  std::vector<std::string> channels{};
  // Of an HDF5 file; needed only if it holds several matrices.
  std::string dataset{};
  // Of a text file, '.' or ','; needed only if its numbers could be read either way.
  std::optional<char> decimal_mark{};
  // Also gives the other channels and columns of numbers that have the same rate, all in the file's order.
  bool keeps_others = false;
  // Is told now and then what share of the file has been read.
  std::function<void(double)> progress{};
};

// The formats that this build reads, for --version.
std::string recording_formats();

// Throws InputError, which names the file, the place and the cause.
Signals read_signals(const std::filesystem::path& file, const SignalChoice& choice = {});

// Keeps these distinct rows, in this order, without a second copy of the samples.
void keep_rows(Eigen::MatrixXd& values, const std::vector<int>& rows);

}  // namespace icasweep
