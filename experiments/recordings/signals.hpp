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
  // Unless SignalChoice::keeps_others is set, these are every row, and none.
  std::vector<int> chosen_rows;  // in the order of the choice
  std::vector<int> clock_rows;   // times and counts, which may be nameless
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

// Takes a file's contents, piece by piece.
using ByteSink = std::function<void(std::string_view)>;

// Those that this build reads, for --version.
std::string recording_formats();

// Throws InputError, which names the file, the place and the cause.
Signals read_signals(const std::filesystem::path& file, const SignalChoice& choice = {});

// Whether this build has libsndfile. The second throws InputError if not, with the way to enable it.
bool has_audio_support();
void require_audio_support();

// Writes channels × samples as 32-bit floats, with 0 for a missing value. `software` marks the file as ours.
void write_wav(const std::filesystem::path& file, const Eigen::MatrixXd& values, double sample_rate,
               const std::string& software);

// Whether write_wav() made this file with that mark.
bool is_wav_by(const std::filesystem::path& file, const std::string& software);

}  // namespace icasweep
