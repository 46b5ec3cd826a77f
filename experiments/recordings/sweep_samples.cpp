#include "experiments/recordings/sweep_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <random>

#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"
#include "icasweep/whitening.hpp"

namespace icasweep {
namespace {

// Neighbouring samples of a recording are much alike, so longer blocks would tell less for their cost: on ECG and
// speech, blocks of 16 barely tell a random W from a separating one.
constexpr std::int64_t held_out_block = 4;
constexpr std::int64_t most_held_out = 8192;
constexpr std::int64_t held_out_one_in = 5;
constexpr std::int64_t held_out_unit = held_out_block * SampleSet::held_out_groups;

void leave_out_missing(Signals& signals, const std::filesystem::path& file) {
  if (!signals.values.hasNaN()) return;
  Eigen::Index worst = 0;
  const Eigen::Index most = signals.values.array().isNaN().rowwise().count().maxCoeff(&worst);
  const std::string cause = fmt::format("channel {} lacks {}", signals.channels[worst], count_text(most));
  const Eigen::Index samples = signals.values.cols();
  Eigen::Index kept = 0;
  for (const auto& sample : signals.values.colwise()) {
    if (!sample.hasNaN()) signals.values.col(kept++) = sample;
  }
  if (kept == 0) {
    throw InputError(fmt::format("{}: every sample has a missing value ({}); choose the other channels with channels",
                                 file.string(), cause));
  }
  signals.values.conservativeResize(Eigen::NoChange, kept);
  signals.notes.push_back(fmt::format("samples with a missing value are left out: {} of {} ({})",
                                      count_text(samples - kept), count_text(samples), cause));
}

Signals read_noted(const ChosenRecording& recording, std::vector<std::string>& notes) {
  Signals signals = read_signals(recording.file, recording.choice);
  leave_out_missing(signals, recording.file);
  for (const std::string& note : signals.notes) notes.push_back(recording.file.filename().string() + ": " + note);
  return signals;
}

SampleSet blank_samples(std::int64_t dimension, std::int64_t count) {
  if (dimension < 2 || dimension > limits::dimension) {
    throw InputError(
        fmt::format("it gives {}, and a sweep needs 2 to {}", counted(dimension, "signal"), limits::dimension));
  }
  if (dimension * count > limits::sweep_sample_values) {
    throw InputError(fmt::format("it gives {} of {}, and a sweep takes at most {} values; use a part of the recording",
                                 counted(count, "sample"), counted(dimension, "signal"),
                                 count_text(limits::sweep_sample_values)));
  }
  return {static_cast<int>(dimension), count, 0, std::vector<float>(dimension * count)};
}

Eigen::Map<Eigen::MatrixXf> as_columns(SampleSet& samples) {
  return {samples.values.data(), samples.dimension, samples.count};
}

// Sums run over the samples in order, so every build gives the same bits.
void standardise(Signals& signals, const std::filesystem::path& file) {
  const auto mean_of = [&](const auto& term) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(signals.values.rows());
    for (const auto& sample : signals.values.colwise()) sum += term(sample.array());
    return Eigen::ArrayXd(sum / static_cast<double>(signals.values.cols()));
  };
  auto values = signals.values.array();
  // Measured from one sample and in units of their largest distance from it, the values neither lose digits to an
  // offset nor overflow.
  values.colwise() -= values.col(0).eval();
  const Eigen::ArrayXd extent = values.abs().rowwise().maxCoeff();
  if (Eigen::Index flat = 0; extent.minCoeff(&flat) == 0) {
    throw InputError(
        fmt::format("{}: channel {} is constant, so it cannot be a source; choose the others with channels",
                    file.string(), signals.channels[flat]));
  }
  values.colwise() /= extent;
  values.colwise() -= mean_of([](const auto& sample) { return sample; });
  values.colwise() /= mean_of([](const auto& sample) { return sample.square(); }).sqrt();
}

// Each of many equal stretches gives one block, from a place that is random lest it keep time with a heartbeat or the
// mains. The blocks are dealt to the groups in turn.
void hold_out(const Eigen::MatrixXd& white, SampleSet& samples) {
  samples.held_out =
      static_cast<int>(std::min(most_held_out, samples.count / held_out_one_in / held_out_unit * held_out_unit));
  const std::int64_t blocks = samples.held_out / held_out_block;
  const std::int64_t group_size = samples.held_out / SampleSet::held_out_groups;
  auto columns = as_columns(samples);
  const auto copy = [&](std::int64_t from, std::int64_t count, std::int64_t to) {
    columns.middleCols(to, count) = white.middleCols(from, count).cast<float>();
  };
  std::mt19937_64 random;  // the standard fixes its sequence
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t begin = block * samples.count / blocks;
    const std::int64_t kept = (block + 1) * samples.count / blocks - begin - held_out_block;
    const auto before = static_cast<std::int64_t>(random() % (kept + 1));
    const std::int64_t place = begin - block * held_out_block;
    copy(begin, before, place);
    copy(begin + before + held_out_block, kept - before, place + before);
    copy(begin + before, held_out_block,
         samples.count - samples.held_out + block % SampleSet::held_out_groups * group_size +
             block / SampleSet::held_out_groups * held_out_block);
  }
}

SampleSet white_samples(Eigen::MatrixXd values, std::optional<int> components, std::vector<std::string>& notes) {
  const Eigen::Index channels = values.rows();
  const int rank = whiten(values, {components}).rank;
  if (components > rank)
    throw InputError(fmt::format("its rank is {}, so it cannot give {} components", rank, *components));
  if (rank < channels) notes.push_back(fmt::format("the {} channels have rank {}", channels, rank));
  if (values.cols() < held_out_one_in * held_out_unit) {
    throw InputError(fmt::format("it has {}, and holding some out needs at least {}", counted(values.cols(), "sample"),
                                 held_out_one_in * held_out_unit));
  }
  SampleSet samples = blank_samples(values.rows(), values.cols());
  hold_out(values, samples);
  if (samples.held_out < most_held_out / 4) {
    notes.push_back(
        fmt::format("only {} samples can be held out, so even a poor W may count as separated; go by the contrast and "
                    "the agreement",
                    count_text(samples.held_out)));
  }
  return samples;
}

}  // namespace

PreparedSamples prepare_sources(std::span<const ChosenRecording> recordings) {
  PreparedSamples prepared;
  std::vector<Signals> parts;
  std::int64_t shortest = limits::recording_samples;
  for (const ChosenRecording& recording : recordings) {
    const Signals& part = parts.emplace_back(read_noted(recording, prepared.notes));
    const std::string prefix = recordings.size() > 1 ? valid_utf8(recording.file.filename().string()) + ":" : "";
    for (const std::string& channel : part.channels) prepared.channels.push_back(prefix + channel);
    shortest = std::min<std::int64_t>(shortest, part.values.cols());
  }
  prepared.samples = blank_samples(std::ssize(prepared.channels), shortest);
  Eigen::Index row = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Eigen::MatrixXd& values = parts[index].values;
    if (values.cols() > shortest) {
      prepared.notes.push_back(fmt::format("{} is cut from {} to the {} of the shortest recording",
                                           recordings[index].file.filename().string(), counted(values.cols(), "sample"),
                                           count_text(shortest)));
      values.conservativeResize(Eigen::NoChange, shortest);
    }
    standardise(parts[index], recordings[index].file);
    as_columns(prepared.samples).middleRows(row, values.rows()) = values.cast<float>();
    row += values.rows();
  }
  return prepared;
}

PreparedSamples prepare_observations(const ChosenRecording& recording, std::optional<int> components) {
  PreparedSamples prepared;
  Signals signals = read_noted(recording, prepared.notes);
  prepared.channels = std::move(signals.channels);
  try {
    prepared.samples = white_samples(std::move(signals.values), components, prepared.notes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", recording.file.string(), error.what()));
  }
  return prepared;
}

std::string digest_of(const SampleSet& samples) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> digest;
  const std::int64_t shape[] = {samples.dimension, samples.count, samples.held_out};
  digest.process_bytes(shape, sizeof shape);
  digest.process_bytes(samples.values.data(), samples.values.size() * sizeof(float));
  return fmt::format("{:016x}", digest.checksum());
}

}  // namespace icasweep
