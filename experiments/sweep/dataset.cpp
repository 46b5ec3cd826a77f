#include "experiments/sweep/dataset.hpp"

#include <fmt/format.h>

#include "experiments/sweep/frozen_samples.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

const Bounds signal_count = Bounds::count(2, limits::dimension);
const Bounds sample_count = Bounds::count(1, limits::sweep_sample_values);
const Bounds held_out_count = Bounds::count(0, limits::sweep_sample_values);
const Bounds channel_number = Bounds::count(1, limits::recording_samples);
const SweepJson any_text{{"type", "string"}, {"minLength", 1}};

SweepJson recording_object_schema(bool observed) {
  const SweepJson channels = list_schema(any_of_schema({any_text, channel_number.schema()}), 1, limits::dimension);
  SweepJson properties{
      {"file", described(any_text, "Delimited text, WAV, FLAC, EDF, BDF or HDF5, found from the sweep's folder.")},
      {"channels", described(channels, "Names, numbers from 1, or ranges such as \"1-8\"; by default, all.")},
      {"dataset", described(any_text, "Which matrix of an HDF5 file.")},
      {"decimal", described({{"enum", {".", ","}}}, "The decimal mark of a text file, where it is in doubt.")}};
  if (observed) properties["components"] = described(signal_count.schema(), "How many to find; by default, the rank.");
  return object_schema(properties, {"file"});
}

std::vector<std::string> read_channel_choice(const Node& node) {
  std::vector<std::string> channels;
  for (const Node& item : node.items(1, limits::json_values, R"(use a list such as ["Fz", "Cz", 7, "10-20"])")) {
    channels.push_back(item.json.is_number() ? std::to_string(channel_number.read_whole(item))
                                             : item.text("use a name, a number or a range"));
  }
  return channels;
}

ChosenRecording read_chosen_recording(const Node& node, bool observed, ParseContext& context) {
  if (node.json.is_string()) node.json = {{"file", node.json}};
  if (!node.json.is_object()) node.refuse(R"(use one file's name, or {"file": ..., "channels": [...]})");
  node.check_keys(recording_object_schema(observed), context.faults);
  ChosenRecording recording;
  recording.file = std::filesystem::absolute(context.folder / node["file"].text("use a file's name"));
  node.json["file"] = valid_utf8(recording.file.string());
  if (node.has("channels")) recording.choice.channels = read_channel_choice(node["channels"]);
  if (node.has("dataset")) recording.choice.dataset = node["dataset"].text("use a dataset's name");
  if (node.has("decimal")) {
    if (node.json["decimal"] != "." && node.json["decimal"] != ",") node["decimal"].refuse(R"(use "." or ",")");
    recording.choice.decimal_mark = node.json["decimal"].get<std::string>().front();
  }
  return recording;
}

void read_recordings(const Node& node, bool observed, Dataset& dataset, ParseContext& context) {
  if (observed || !node.json.is_array()) {
    dataset.recordings.push_back(read_chosen_recording(node, observed, context));
    if (node.has("components") && observed) dataset.components = signal_count.read_whole(node["components"]);
    return;
  }
  for (const Node& item : node.items(1, limits::dimension, fmt::format("list 1 to {} recordings", limits::dimension)))
    context.faults.attempt([&] { dataset.recordings.push_back(read_chosen_recording(item, false, context)); });
}

void read_prepared(const Node& node, bool observed, Dataset& dataset, Faults& faults) {
  node.check_keys(prepared_schema(), faults);
  dataset.digest = node["digest"].text("remove prepared");
  const SampleSet shape{static_cast<int>(signal_count.read_whole(node["signals"])),
                        sample_count.read_whole(node["samples"]),
                        static_cast<int>(held_out_count.read_whole(node["held_out"])),
                        {}};
  if (observed != (shape.held_out > 0)) node["held_out"].refuse("remove prepared");
  if (dataset.digest.find_first_not_of("0123456789abcdef") != std::string::npos)
    node["digest"].refuse("remove prepared");
  dataset.channels = read_channel_choice(node["channels"]);
  dataset.samples = std::make_shared<const SampleSet>(shape);
}

void prepare(const Node& sweep, bool observed, Dataset& dataset) {
  PreparedSamples prepared = observed ? prepare_observations(dataset.recordings.front(), dataset.components)
                                      : prepare_sources(dataset.recordings);
  const std::string digest = digest_of(prepared.samples);
  if (sweep.has("prepared") && digest != dataset.digest) {
    throw InputError(
        "these are not the samples that the sweep was resolved with; bring those back, or make a new sweep without the "
        "key prepared");
  }
  sweep.json["prepared"] = {{"digest", digest},
                            {"channels", prepared.channels},
                            {"signals", prepared.samples.dimension},
                            {"samples", prepared.samples.count},
                            {"held_out", prepared.samples.held_out}};
  dataset.digest = digest;
  dataset.channels = std::move(prepared.channels);
  dataset.notes = std::move(prepared.notes);
  dataset.samples = std::make_shared<const SampleSet>(std::move(prepared.samples));
}

void find_samples(const Node& sweep, bool observed, const std::filesystem::path& folder, Dataset& dataset) {
  const std::filesystem::path frozen = frozen_samples::file_in(folder, dataset);
  if (!sweep.has("prepared") || !std::filesystem::exists(frozen)) return prepare(sweep, observed, dataset);
  dataset.set_values(frozen_samples::read(frozen, dataset));
}

}  // namespace

std::string Dataset::label() const {
  std::vector<std::string> names;
  for (const ChosenRecording& recording : recordings) names.push_back(recording.file.filename().string());
  return listing(names, limits::name_length);
}

void Dataset::set_values(std::vector<float> values) {
  samples = std::make_shared<const SampleSet>(
      SampleSet{samples->dimension, samples->count, samples->held_out, std::move(values)});
}

std::optional<Dataset> read_dataset(const Node& sweep, Samples wanted, ParseContext& context) {
  const bool observed = sweep.has("observations");
  if (observed && sweep.has("sources")) {
    throw Fault(
        "sources and observations are both given; keep sources to mix recordings by the sweep's matrices, or "
        "observations for a recording that is mixed already");
  }
  if (!observed && !sweep.has("sources")) {
    if (sweep.has("prepared"))
      throw Fault("prepared describes sources or observations, which are not given; remove it");
    return std::nullopt;
  }
  const Node node = sweep[observed ? "observations" : "sources"];
  Dataset dataset;
  const bool understood = context.faults.attempt([&] {
    read_recordings(node, observed, dataset, context);
    if (sweep.has("prepared")) read_prepared(sweep["prepared"], observed, dataset, context.faults);
  });
  if (!understood) return std::nullopt;
  try {
    if (wanted == Samples::always || !dataset.samples) find_samples(sweep, observed, context.folder, dataset);
  } catch (const InputError& error) {
    throw Fault(fmt::format("{}: {}", node.path, error.what()));
  }
  return dataset;
}

std::optional<std::string> why_replaced(const Parameter& parameter, const Dataset& dataset) {
  if (dataset.observed() && parameter.role == Role::problem && parameter.name != "sample_order") {
    return "observations are mixed already, from unknown sources; remove it, or give the recording as sources";
  }
  if (parameter.name == "source_kurtosis") return "sources are recorded, and have their own kurtosis; remove it";
  if (parameter.name == "source_law") return "sources are recorded, and have their own laws; remove it";
  return std::nullopt;
}

SweepJson default_value(const Parameter& parameter, const Dataset* dataset) {
  const bool observed = dataset != nullptr && dataset->observed();
  // Most recorded signals are super-Gaussian, and make the cubic score diverge.
  if (dataset != nullptr && parameter.name == "nonlinearity") return "extended";
  if (observed && parameter.name == "threshold")
    return SweepJson::parse(number_text(default_threshold(2, Judge::held_out)));
  // Trials that all start alike would agree even if they never moved.
  if (observed && parameter.name == "initial") return "random";
  return SweepJson::parse(parameter.default_json);
}

Choice identity_mixing(const Dataset& dataset) {
  const int d = dataset.samples->dimension;
  return {Eigen::MatrixXd(Eigen::MatrixXd::Identity(d, d)), {"identity", {}, "null"}, {}, d, d, {}, dataset.key()};
}

SweepJson sources_schema() {
  const SweepJson one = any_of_schema({any_text, recording_object_schema(false)});
  return any_of_schema({any_text, recording_object_schema(false), list_schema(one, 1, limits::dimension)});
}

SweepJson observations_schema() { return any_of_schema({any_text, recording_object_schema(true)}); }

SweepJson prepared_schema() {
  return object_schema({{"digest", any_text},
                        {"channels", list_schema(any_text, 1, limits::dimension)},
                        {"signals", signal_count.schema()},
                        {"samples", sample_count.schema()},
                        {"held_out", held_out_count.schema()}},
                       {"digest", "channels", "signals", "samples", "held_out"});
}

}  // namespace icasweep
