#pragma once

#include "experiments/recordings/signals.hpp"

// The reader of each format, and what they share. Their InputErrors leave it to read_signals() to name the file.
namespace icasweep::recordings {

Signals read_text(const std::filesystem::path& file, const SignalChoice& choice);
Signals read_edf(const std::filesystem::path& file, const SignalChoice& choice);
Signals read_hdf5(const std::filesystem::path& file, const SignalChoice& choice);
Signals read_audio(const std::filesystem::path& file, const SignalChoice& choice);

// Only the first two kinds have a number for --channels.
enum class ChannelKind : std::uint8_t {
  data,
  dummy,       // an EDF signal with no range
  times,       // or counts
  labels,      // words, dates, or too few numbers
  no_samples,  // an empty column, or EDF's annotations; not worth a note
};

struct Channel {
  std::string name{};
  std::string unit{};
  ChannelKind kind = ChannelKind::data;
  double rate = 0;  // in Hz, where the channels may differ in it
};

// Names the nameless ch1, ch2, ... by their number, and tells equal names apart by -1, -2, ...
std::vector<Channel> with_distinct_names(std::vector<Channel> channels);

// The places in `channels` of those to read. Fills in all that `signals` says of them, and notes what is left out.
std::vector<int> choose_channels(std::vector<Channel> channels, const SignalChoice& choice, Signals& signals);

// Refuses a recording that is past the limits.
void check_size(std::int64_t channels, std::int64_t samples);

// Makes room for the samples of the chosen channels, and has `read` fill in `length` of them at a time, in order.
using SampleBlock = Eigen::MatrixXd::ColsBlockXpr;
void read_blocks(std::int64_t samples, std::int64_t length, const SignalChoice& choice, Signals& signals,
                 const std::function<void(std::int64_t first, SampleBlock& block)>& read);

}  // namespace icasweep::recordings
