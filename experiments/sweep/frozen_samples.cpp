#include "experiments/sweep/frozen_samples.hpp"

#include <fmt/format.h>

#include "experiments/storage/labelled_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep::frozen_samples {
namespace {

const std::string variable = "samples";
const std::vector<std::string> dimensions{"sample", "signal"};

}  // namespace

void write(const std::filesystem::path& folder, const Dataset& dataset, const Permissions& permissions) {
  const SampleSet& samples = *dataset.samples;
  if (samples.values.empty()) throw std::invalid_argument("the sweep lacks its samples");
  const std::filesystem::path path = file_in(folder, dataset);
  if (holds_data(path)) {
    read(path, dataset);
    return;
  }
  LabelledWriter file(path, {"samples"}, permissions);
  file.add_dimension(dimensions[0], samples.count);
  file.add_dimension(dimensions[1], samples.dimension);
  file.add_values(variable, dimensions, samples.values,
                  dataset.observed() ? "whitened observations, the held-out ones last" : "sources, of unit variance");
  file.set_attribute(variable, "held_out", std::int64_t{samples.held_out});
  file.set_attribute(variable, "digest", dataset.digest);
  file.publish();
}

std::vector<float> read(const std::filesystem::path& file, const Dataset& dataset) {
  const LabelledReader reader(file);
  SampleSet samples{dataset.samples->dimension, dataset.samples->count, dataset.samples->held_out, {}};
  if (reader.contains(variable) &&
      reader.shape(variable) == std::vector<std::int64_t>{samples.count, samples.dimension}) {
    samples.values = reader.read_all<float>(variable);
  }
  if (digest_of(samples) != dataset.digest) {
    throw InputError(
        fmt::format("{} has been changed: its {} are not the sweep's; remove it", file.string(), variable));
  }
  return std::move(samples.values);
}

std::filesystem::path file_in(const std::filesystem::path& folder, const Dataset& dataset) {
  return folder / fmt::format("samples-{}.h5", dataset.digest);
}

}  // namespace icasweep::frozen_samples
