#pragma once

#include <filesystem>
#include <vector>

#include "experiments/recordings/signals.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "icasweep/separate.hpp"

namespace icasweep {

// clang-format off
inline const FileKind separation_kind{
    "separation",
    {"sources", "unmixing", "mixing", "mean", "unit", "left_out", "variance_share", "kurtosis", "scale", "sign",
     "kappa", "score_suits", "stable", "agreement", "passes", "window", "gradient", "contrast", "unmixing_real",
     "unmixing_imaginary", "component_of"},
    {"component", "channel", "sample", "checkpoint", "@format_version", "@build", "@recording", "@recording_path",
     "@recording_dataset", "@recording_decimal", "@parameters", "@seed", "@tolerance", "@rank", "@converged", "@ending",
     "@final_gradient", "@iterations", "@restarts", "@fitted_samples", "@high_pass", "@notes", "@warnings",
     "@sample_rate", "frequency", "output", "@model", "@frame", "@reference_channel"}};
// clang-format on
// Only the room model needs format 2, so any other result is written as format 1.
inline constexpr std::int64_t separation_format_version = 2;

// A separation in words.
struct SeparationFindings {
  std::string ending;
  std::vector<std::string> notes;     // what was left out or changed
  std::vector<std::string> warnings;  // reasons to distrust the result
  std::vector<double> agreement;      // of each component across the restarts, if there were any
};

// What a separation file holds beside the result.
struct SeparationRecord {
  std::filesystem::path recording;
  std::vector<std::string> channels;
  std::optional<double> sample_rate;
  std::string parameters_json;
  SeparationFindings findings;
  std::vector<std::string> units;  // one for each channel
  // For reading the recording again: the way to it from the separation's folder, and its dataset and decimal mark.
  std::filesystem::path recording_path;
  SignalChoice choice;
};

// Adds a variable that holds signals × samples.
void add_signals(LabelledWriter& file, const std::string& name, const std::vector<std::string>& dimensions,
                 const Eigen::MatrixXd& signals, const std::string& long_name = "");

// Leaves the file to be published.
void write_separation(LabelledWriter& file, const SeparatedSignals& result, const SeparationOptions& options,
                      const SeparationRecord& record);

}  // namespace icasweep
