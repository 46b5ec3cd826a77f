#include "experiments/separations/cleaned_files.hpp"

#include <numeric>

#include "experiments/recordings/wav_writer.hpp"
#include "experiments/separations/separation_file.hpp"
#include "experiments/separations/source_files.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {

std::vector<std::string> write_cleaned_table(const ByteSink& write, const Signals& signals, char separator) {
  std::string header;
  for (std::size_t row = 0; row < signals.channels.size(); ++row) {
    const std::string& name = signals.channels[row];
    const std::string& unit = signals.units[row];
    const bool bare = unit.empty() || name.ends_with(unit + ")") || name.ends_with(unit + "]");
    header += csv_text(bare ? name : fmt::format("{} ({})", name, unit)) + separator;
  }
  header.back() = '\n';
  write(header);
  write_rows(write, signals.values, separator);
  if (!signals.sample_rate || !signals.time_rows.empty()) return {};
  return {fmt::format("the table does not state its sample rate, {:g} Hz", *signals.sample_rate)};
}

Signals split_off_times(Signals& signals) {
  Signals times;
  times.values = signals.values(signals.time_rows, Eigen::indexing::all);
  std::vector<int> kept(signals.channels.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (auto row = signals.time_rows.rbegin(); row != signals.time_rows.rend(); ++row) {
    times.channels.insert(times.channels.begin(), signals.channels[*row]);
    for (auto* list : {&signals.channels, &signals.units}) list->erase(list->begin() + *row);
    kept.erase(kept.begin() + *row);
    for (int& chosen : signals.chosen_rows) chosen -= chosen > *row ? 1 : 0;
  }
  keep_rows(signals.values, kept);
  signals.time_rows.clear();
  return times;
}

void write_cleaned_hdf5(const std::filesystem::path& output, const Signals& signals, const Signals& times,
                        const Permissions& permissions) {
  FileKind kind{"cleaned recording", {}, {"signals", "channel", "sample", "unit", "@sample_rate"}};
  for (std::size_t i = 1; i <= times.channels.size(); ++i)
    kind.described.push_back(i == 1 ? "time" : fmt::format("time_{}", i));
  LabelledWriter file(output, kind, permissions);
  file.add_coordinate("channel", signals.channels);
  file.add_dimension("sample", signals.values.cols());
  file.add_values("unit", {"channel"}, signals.units);
  add_signals(file, "signals", {"channel", "sample"}, signals.values);
  for (int i = 0; i < times.values.rows(); ++i)
    add_signals(file, kind.described[i], {"sample"}, times.values.row(i), times.channels[i]);
  if (signals.sample_rate) file.set_attribute(whole_file, "sample_rate", *signals.sample_rate);
  file.publish();
}

std::vector<std::string> write_cleaned_wav(const std::filesystem::path& output, const Signals& signals, double rate,
                                           const Permissions& permissions) {
  const std::string software = "cleaned by icasweep";
  OutputFile file(output, permissions,
                  [&](const auto& old) { return is_wav_by(old, software) ? "" : "is not a cleaned recording file"; });
  write_wav(file.draft(), signals.values, rate, software);
  file.publish();
  std::vector<std::string> notes{"a WAV file keeps the order of the channels, but not their names or units"};
  if (rate != std::round(rate)) notes.push_back(fmt::format("the sample rate of {} Hz is rounded", rate));
  if (signals.values.hasNaN()) notes.emplace_back("missing values are written as 0");
  return notes;
}

}  // namespace icasweep
