#include "runner/separate_recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/summary/separation_findings.hpp"
#include "experiments/separations/provenance.hpp"
#include "experiments/separations/separation_file.hpp"
#include "experiments/separations/settings.hpp"
#include "experiments/separations/source_files.hpp"
#include "experiments/storage/writer_lock.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

void require_distinct_files(const SeparateRequest& request) {
  const std::array files{request.recording, request.parameters_file, request.output, request.csv, request.wav_folder};
  for (auto file = files.begin(); file != files.end(); ++file) {
    const auto is_same = [&](const auto& other) {
      return !other.empty() && follow_links(other) == follow_links(*file);
    };
    if (file->empty() || std::none_of(files.begin(), file, is_same)) continue;
    throw InputError(fmt::format("{} is named twice; give each output a name of its own", file->string()));
  }
}

// Takes the values out of `signals`. A room, or a recording with artefacts, is asked for again. It is then read anew,
// to save memory, unless it is text: that is slow to read, so from the second reading on a copy is kept.
SeparatedSignals separate_signals(Signals& signals, const SeparateRequest& request) {
  Eigen::MatrixXd copy;
  const auto load = [&]() -> Eigen::MatrixXd {
    if (signals.values.size() > 0) return std::exchange(signals.values, {});
    if (!signals.from_text) return read_signals(request.recording, request.choice).values;
    if (copy.size() == 0) copy = read_signals(request.recording, request.choice).values;
    return copy;
  };
  try {
    return separate_loaded(load, request.options);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", request.recording.string(), error.what()));
  }
}

}  // namespace

SeparatedRecording separate_recording(SeparateRequest request) {
  const SolverSettings settings =
      read_solver_settings(request.parameters_file, request.solver, request.parameters, request.options);
  // Whatever would stop the outputs being written is found before the work, not after it.
  require_distinct_files(request);
  const Permissions permissions = Permissions().no_wider_than(request.recording);
  LabelledWriter file(request.output, separation_kind, permissions);
  TextOutput csv(request.csv, "table of sources", sources_csv_signature(request.csv), permissions);
  const bool prints_csv = request.csv == "-";

  Signals signals = read_signals(request.recording, request.choice);
  if (request.sample_rate) signals.sample_rate = request.sample_rate;
  request.options.sample_rate = signals.sample_rate;
  // Electrodes hear no echoes, however fast they are sampled.
  if (!request.options.model &&
      std::ranges::any_of(signals.units, [](const std::string& unit) { return unit.ends_with('V'); }))
    request.options.model = Model::instantaneous;
  if (request.options.high_pass > 0 && !signals.sample_rate)
    throw InputError("--high-pass needs --sample-rate, since the recording gives none");
  SeparationOutputs outputs{request.output, prints_csv ? "" : request.csv, {}};
  std::optional<WavFolder> wavs;
  if (!request.wav_folder.empty()) {
    outputs.wavs = wavs.emplace(request.wav_folder, request.recording, signals.values.rows(), permissions).files();
    if (!signals.sample_rate) throw InputError("--wav needs --sample-rate, since the recording gives none");
  }
  require_same_recording(outputs, request.recording, request.choice, signals);

  SeparatedSignals result = separate_signals(signals, request);
  SeparationRecord record{
      .recording = request.recording,
      .channels = signals.channels,
      .sample_rate = signals.sample_rate,
      .parameters_json = result.room ? "{}" : settings.json,
      .findings = describe_separation(result, request.options, signals.channels),
      .units = signals.units,
      .recording_path = follow_links(request.recording).lexically_relative(follow_links(request.output).parent_path()),
      .choice = {.dataset = request.choice.dataset, .decimal_mark = request.choice.decimal_mark}};
  if (!settings.ignored.empty()) {
    signals.notes.push_back(
        fmt::format("only the solver's parameters are taken, and not {}", fmt::join(settings.ignored, ", ")));
  }
  record.findings.notes.insert(record.findings.notes.begin(), signals.notes.begin(), signals.notes.end());

  if (request.options.progress) request.options.progress("writing", {});
  write_separation(file, result, request.options, record);
  if (!outputs.csv.empty()) write_sources_csv(csv, result.sources);
  if (wavs) wavs->write(result.sources, *signals.sample_rate, result.room.has_value());
  file.publish();
  if (wavs) wavs->publish();
  // Last, since a reader that stops early ends this process.
  if (prints_csv) write_sources_csv(csv, result.sources);
  csv.finish();
  return {std::move(result), std::move(record)};
}

}  // namespace icasweep
