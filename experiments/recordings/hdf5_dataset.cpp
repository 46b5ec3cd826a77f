#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "experiments/recordings/formats.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"

namespace icasweep::recordings {
namespace {

std::string choose_dataset(const LabelledReader& reader, const std::string& wanted) {
  const std::vector<std::string> matrices = reader.numeric_matrices();
  if (!wanted.empty() && reader.holds_numbers(wanted)) return wanted;
  if (wanted.empty() && matrices.size() == 1) return matrices.front();
  if (matrices.empty()) throw InputError("it holds no two-dimensional dataset of numbers");
  const std::string kind = reader.kind();
  const std::string fault = !wanted.empty() ? fmt::format("it has no dataset \"{}\" of real numbers", abridged(wanted))
                            : kind.empty()  ? "it holds several matrices"
                                            : fmt::format("it is a {} file of icasweep, not a recording", kind);
  throw InputError(fmt::format("{}; choose one of these with --dataset: {}", fault, listing(matrices)));
}

// From a list of strings beside the dataset, as xarray writes a coordinate.
std::vector<std::string> stored_list(const LabelledReader& reader, const std::string& dataset, std::int64_t count,
                                     std::initializer_list<const char*> names, const std::string& otherwise) {
  const std::string group = dataset.substr(0, dataset.rfind('/') + 1);
  for (const char* name : names) {
    try {
      if (reader.shape(group + name) == std::vector{count}) return reader.read_strings(group + name);
    } catch (const InputError&) {  // absent, or not text
    }
  }
  return std::vector(count, otherwise);
}

std::vector<Channel> stored_channels(const LabelledReader& reader, const std::string& dataset, std::int64_t count) {
  const auto names = stored_list(reader, dataset, count, {"channel", "channels", "channel_names", "ch_names"}, "");
  const auto units =
      stored_list(reader, dataset, count, {"unit", "units"}, reader.text_attribute(dataset, "units").value_or(""));
  std::vector<Channel> channels(count);
  for (std::int64_t i = 0; i < count; ++i) channels[i] = {names[i], units[i]};
  return channels;
}

// As the CF conventions of netCDF ask. The mark of a gap may be stored in a wider type than the values.
void unpack(const LabelledReader& reader, const std::string& dataset, Eigen::MatrixXd& stored) {
  auto values = stored.array();
  for (const char* name : {"_FillValue", "missing_value"}) {
    const double gap = reader.number_attribute(dataset, name).value_or(NAN);
    if (std::isnan(gap)) continue;
    values = (values == gap || values == static_cast<double>(static_cast<float>(gap))).select(NAN, values);
  }
  if (const std::optional<double> scale = reader.number_attribute(dataset, "scale_factor")) values *= *scale;
  if (const std::optional<double> offset = reader.number_attribute(dataset, "add_offset")) values += *offset;
}

std::optional<double> stored_rate(const LabelledReader& reader, const std::string& dataset) {
  for (const std::string& owner : {dataset, whole_file}) {
    for (const char* name : {"sample_rate", "sampling_rate", "sfreq", "fs"}) {
      const std::optional<double> rate = reader.number_attribute(owner, name);
      if (rate > 0 && std::isfinite(*rate)) return rate;
    }
  }
  return std::nullopt;
}

}  // namespace

Signals read_hdf5(const std::filesystem::path& file, const SignalChoice& choice) {
  const LabelledReader reader(file);
  const std::string dataset = choose_dataset(reader, choice.dataset);
  std::vector<std::int64_t> shape = reader.shape(dataset);
  if (shape.size() == 1) shape.push_back(1);
  const std::int64_t channels = shape.size() == 2 ? std::min(shape[0], shape[1]) : 0;
  if (channels == 0 || channels > 64 * limits::dimension)
    throw InputError(fmt::format("{} has the shape ({}); use channels × samples", dataset, fmt::join(shape, ", ")));
  const std::int64_t samples = std::max(shape[0], shape[1]);
  Signals signals;
  signals.sample_rate = stored_rate(reader, dataset);
  const std::vector<int> chosen = choose_channels(stored_channels(reader, dataset, channels), choice, signals);
  Eigen::MatrixXd stored;
  if (shape[0] == channels) {
    // Each read of a compressed dataset may unpack much more than it asks for, so those reads are long.
    const bool plain = reader.offset<double>(dataset) || reader.offset<float>(dataset);
    const std::int64_t length = 2056 + (plain ? 0 : samples / 8);
    read_blocks(samples, length, choice, signals, [&](std::int64_t first, SampleBlock& block) {
      stored.resize(block.cols(), block.rows());
      for (Eigen::Index row = 0; row < block.rows(); ++row)
        reader.read(dataset, std::span(stored.col(row).data(), block.cols()), chosen[row] * samples + first);
      block = stored.transpose();
    });
  } else {
    signals.notes.push_back(fmt::format("{} is {} × {}, so it is read transposed, with a channel in each column",
                                        dataset, samples, channels));
    read_blocks(samples, (1 << 20) / channels + 1, choice, signals, [&](std::int64_t first, SampleBlock& block) {
      stored.resize(channels, block.cols());
      reader.read(dataset, std::span(stored.data(), stored.size()), first * channels);
      block = stored(chosen, Eigen::indexing::all);
    });
  }
  unpack(reader, dataset, signals.values);
  return signals;
}

}  // namespace icasweep::recordings
