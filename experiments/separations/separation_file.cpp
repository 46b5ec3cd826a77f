#include "experiments/separations/separation_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "experiments/build_info.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

void add_array(LabelledWriter& file, const std::string& name, const std::vector<std::string>& dimensions,
               const Eigen::MatrixXd& values, const std::string& meaning) {
  const Eigen::MatrixXd by_rows = values.transpose();
  file.add_values(name, dimensions, std::vector(by_rows.data(), by_rows.data() + by_rows.size()), meaning);
}

void add_history(LabelledWriter& file, const std::vector<Checkpoint>& history) {
  const auto add = [&](const std::string& name, auto member, const std::string& meaning) {
    Eigen::VectorXd values(history.size());
    for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = static_cast<double>(history[i].*member);
    add_array(file, name, {"checkpoint"}, values, meaning);
  };
  file.add_dimension("checkpoint", std::ssize(history));
  add("passes", &Checkpoint::passes, "samples seen so far, in units of the whole recording");
  add("window", &Checkpoint::samples, "samples on which the gradient and contrast were measured");
  add("gradient", &Checkpoint::gradient, "largest entry of |I - F|");
  add("contrast", &Checkpoint::contrast, "J, up to a constant");
}

void add_instantaneous(LabelledWriter& file, const SeparatedSignals& result, const std::vector<double>& agreement) {
  add_array(file, "unmixing", {"component", "channel"}, result.unmixing, "makes the sources from the centred channels");
  add_array(file, "mixing", {"channel", "component"}, result.mixing, "recording = mixing @ sources + mean");
  add_array(file, "scale", {"component"}, result.scale, "the score acts on y = scale * source");
  add_array(file, "sign", {"component"}, result.sign, "of the extended score y + sign * tanh(y)");
  add_array(file, "kappa", {"component"}, result.kappa, "E f'(y) E y^2 - E f(y) y");
  const std::vector<std::uint8_t> suits(result.score_suits.begin(), result.score_suits.end());
  file.add_values("score_suits", {"component"}, suits,
                  "0 if the score does not suit it, so that it may still be mixed");
  file.add_values("stable", {"component"}, suits, "another name for score_suits; it says nothing of reproducibility");
  if (!agreement.empty()) file.add_values("agreement", {"component"}, agreement, "near 1 if every restart finds it");
  add_history(file, result.effort.history);
}

void add_room(LabelledWriter& file, const RoomUnmixing& room, double sample_rate, const std::string& reference) {
  const Eigen::Index d = std::ssize(room.component_of), bins = std::ssize(room.unmixing);
  const Eigen::VectorXd frequencies = Eigen::VectorXd::LinSpaced(bins, 0, sample_rate / 2);
  file.add_coordinate("frequency", std::vector<double>(frequencies.begin(), frequencies.end()));
  file.add_index("output", d);
  Eigen::MatrixXcd stacked(bins * d, d);
  for (Eigen::Index bin = 0; bin < bins; ++bin) stacked.middleRows(bin * d, d) = room.unmixing[bin];
  const std::vector<std::string> dimensions{"frequency", "output", "channel"};
  add_array(file, "unmixing_real", dimensions, stacked.real(), "makes the outputs' spectra from the channels'");
  add_array(file, "unmixing_imaginary", dimensions, stacked.imag(), "its imaginary part");
  const Eigen::VectorXd numbers = Eigen::VectorXi::Map(room.component_of.data(), d).cast<double>().array() + 1;
  add_array(file, "component_of", {"output"}, numbers, "the component that the output belongs to");
  file.set_attribute(whole_file, "frame", std::int64_t{room.frame});
  file.set_attribute(whole_file, "reference_channel", reference);
}

void add_attributes(LabelledWriter& file, const SeparatedSignals& result, const SeparationOptions& options,
                    const SeparationRecord& record) {
  const auto lines = [](const std::vector<std::string>& texts) {
    return valid_utf8(fmt::format("{}", fmt::join(texts, "\n")));
  };
  const std::initializer_list<std::pair<const char*, Attribute>> attributes{
      {"format_version", result.room ? separation_format_version : 1},
      {"model", std::string(model_names[result.room ? 1 : 0])},
      {"build", build_description()},
      {"recording", valid_utf8(record.recording.filename().string())},
      {"parameters", record.parameters_json},
      {"seed", options.seed},
      {"tolerance", options.tolerance},
      {"rank", std::int64_t{result.whitening.rank}},
      {"converged", std::int64_t{result.ending == Ending::converged}},
      {"ending", record.findings.ending},
      {"final_gradient", result.gradient},
      {"iterations", result.effort.iterations()},
      {"restarts", result.effort.restarts},
      {"fitted_samples", result.fitted_samples},
      {"high_pass", result.treatment.high_pass * record.sample_rate.value_or(1)},
      {"notes", lines(record.findings.notes)},
      {"warnings", lines(record.findings.warnings)}};
  for (const auto& [name, value] : attributes) file.set_attribute(whole_file, name, value);
  if (record.sample_rate) file.set_attribute(whole_file, "sample_rate", *record.sample_rate);
  const std::initializer_list<std::pair<const char*, std::string>> origin{
      {"recording_path", record.recording_path.string()},
      {"recording_dataset", record.choice.dataset},
      {"recording_decimal", record.choice.decimal_mark ? std::string{*record.choice.decimal_mark} : ""}};
  for (const auto& [name, text] : origin) {
    if (!text.empty()) file.set_attribute(whole_file, name, valid_utf8(text));
  }
}

}  // namespace

// In memory a sample's values lie together, and in the file a signal's.
void add_signals(LabelledWriter& file, const std::string& name, const std::vector<std::string>& dimensions,
                 const Eigen::MatrixXd& signals, const std::string& long_name) {
  file.add_variable<double>(name, dimensions, long_name);
  const Eigen::Index samples = signals.cols();
  // HDF5 sends shorter writes through a buffer of its own. The odd length keeps the runs out of one cache set.
  const Eigen::Index block = std::min<Eigen::Index>(samples, 16'392);
  constexpr Eigen::Index tile = 64;
  Eigen::MatrixXd runs(block, signals.rows());
  for (Eigen::Index first = 0; first < samples; first += block) {
    const Eigen::Index count = std::min(block, samples - first);
    for (Eigen::Index done = 0; done < count; done += tile) {
      const Eigen::Index length = std::min(tile, count - done);
      runs.middleRows(done, length) = signals.middleCols(first + done, length).transpose();
    }
    for (Eigen::Index k = 0; k < signals.rows(); ++k) {
      file.write<double>(name, std::span(runs.col(k).data(), count), k * samples + first);
    }
  }
}

void write_separation(LabelledWriter& file, const SeparatedSignals& result, const SeparationOptions& options,
                      const SeparationRecord& record) {
  std::vector<std::int64_t> numbers(result.sources.rows());
  std::iota(numbers.begin(), numbers.end(), 1);
  file.add_coordinate("component", numbers);
  file.add_coordinate("channel", record.channels);
  file.add_dimension("sample", result.sources.cols());
  file.add_values("unit", {"channel"}, record.units);
  file.set_attribute("unit", "long_name", "of the channel, and so of its mean and mixing; empty if unknown");

  add_signals(file, "sources", {"component", "sample"}, result.sources,
              result.room ? "as the reference channel hears them" : "unmixing @ (recording - mean), with variance 1");
  Eigen::VectorXd mean = result.whitening.mean;
  mean(result.treatment.missing_channels).setConstant(NAN);
  add_array(file, "mean", {"channel"}, mean, "mean of the channel");
  add_array(file, "variance_share", {"component"}, result.variance_share,
            result.room ? "of the sources' variance" : "of the channels, each scaled to variance 1");
  add_array(file, "kurtosis", {"component"}, result.kurtosis, "excess kurtosis");
  std::vector<std::uint8_t> reasons(result.treatment.omissions.size());
  std::ranges::transform(result.treatment.omissions, reasons.begin(), [](Omission why) { return std::uint8_t(why); });
  file.add_values("left_out", {"sample"}, reasons, "0 if not; else 1 missing, 2 flat, 3 clipped, 4 outlier");
  if (result.room) {
    add_room(file, *result.room, record.sample_rate.value_or(1), record.channels[result.room->reference]);
  } else {
    add_instantaneous(file, result, record.findings.agreement);
  }
  add_attributes(file, result, options, record);
}

}  // namespace icasweep
