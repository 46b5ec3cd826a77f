#include "runner/clean_recording.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fstream>
#include <map>
#include <set>

#include "experiments/recordings/edf_writer.hpp"
#include "experiments/separations/cleaned_files.hpp"
#include "experiments/separations/stored_separation.hpp"
#include "experiments/storage/text_output.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

using Notes = std::vector<std::string>;

// Samples at a time, where all the sources are needed.
constexpr std::int64_t source_block = 2056;

// From 0.
std::set<int> components_to_remove(const CleanRequest& request, int components) {
  std::set<int> removed;
  for (const std::string& word : request.removed) {
    const auto [first, last] = parse_range(word).value_or(std::pair(0, 0));
    if (first < 1 || last < first || last > components) {
      throw InputError(fmt::format("{} has no component {}; they are numbered from 1 to {}",
                                   request.separation.string(), abridged(word), components));
    }
    for (int number = first; number <= last; ++number) removed.insert(number - 1);
  }
  return removed;
}

Signals rebuilt_recording(const StoredSeparation& separation) {
  const std::string why = fmt::format("the recording {} is not found", separation.text("recording"));
  const int count = static_cast<int>(separation.channels.size());
  Signals signals;
  signals.channels = separation.channels;
  signals.units = separation.file.contains("unit") ? separation.file.read_strings("unit") : Notes(count);
  signals.values = separation.mean().replicate(1, separation.samples);
  for (int row = 0; row < count; ++row) signals.chosen_rows.push_back(row);
  const bool is_whole = !separation.is_room() && separation.file.number_attribute(whole_file, "rank") ==
                                                     static_cast<double>(separation.components);
  const Eigen::MatrixXd mixing = is_whole ? separation.mixing() : Eigen::MatrixXd();
  for (std::int64_t first = 0; is_whole && first < separation.samples; first += source_block) {
    const std::int64_t length = std::min(source_block, separation.samples - first);
    signals.values.middleCols(first, length).noalias() += mixing * separation.sources(first, length);
  }
  if (!is_whole || signals.values.hasNaN())
    throw InputError(why + ", and the separation does not hold all of it; give it with --recording");
  signals.notes.push_back(why + ", so it is rebuilt from the separation, without any channels that were not separated");
  return signals;
}

// The components that were taken out of `recording` to make `cleaned`: those of which the difference holds over half.
std::set<int> components_lacking(const Eigen::MatrixXd& cleaned, const Signals& recording,
                                 const StoredSeparation& separation) {
  if (cleaned.rows() != recording.values.rows() || cleaned.cols() < separation.samples) return {};
  // Each of a room's sources is a part of its reference channel.
  Eigen::MatrixXd unmixing = Eigen::MatrixXd::Zero(separation.components, cleaned.rows());
  if (separation.is_room()) unmixing.col(recording.chosen_rows[separation.reference()]).setOnes();
  if (!separation.is_room()) unmixing(Eigen::indexing::all, recording.chosen_rows) = separation.unmixing();
  Eigen::ArrayXd surplus = Eigen::ArrayXd::Zero(separation.components);
  for (std::int64_t first = 0; first < separation.samples; first += source_block) {
    const std::int64_t length = std::min(source_block, separation.samples - first);
    const Eigen::ArrayXXd difference = recording.values.middleCols(first, length) - cleaned.middleCols(first, length);
    const Eigen::ArrayXXd lost = unmixing * difference.isNaN().select(0, difference).matrix();
    const Eigen::ArrayXXd sources = (lost == 0).select(0, separation.sources(first, length).array());
    surplus += (sources * (lost - sources / 2)).rowwise().sum();
  }
  std::set<int> found;
  for (int k = 0; k < separation.components; ++k) {
    if (surplus[k] > 0) found.insert(k);
  }
  return found;
}

// Text and EDF have no place for a mark of ours. So `file` is taken for an earlier output only if it is, byte for byte,
// what `encode` makes of the recording without the components that it lacks.
bool is_earlier_output(const std::filesystem::path& file, const SignalChoice& choice,
                       const StoredSeparation& separation, const Signals& recording,
                       const std::function<Notes(const ByteSink&, const Signals&)>& encode) try {
  const std::set<int> removed = components_lacking(read_signals(file, choice).values, recording, separation);
  if (removed.empty()) return false;
  Signals cleaned = recording;
  separation.remove(removed, cleaned);
  std::ifstream stream(file, std::ios::binary);
  bool same = true;
  const auto compare = [&](std::string_view bytes) {
    std::string found(bytes.size(), '\0');
    same = same && stream.read(found.data(), std::ssize(found)) && found == bytes;
  };
  encode(compare, cleaned);
  return same && stream.peek() == EOF;
} catch (const InputError&) {  // it is no recording at all
  return false;
}

// Where the separation says that its recording is; empty if it does not say.
std::filesystem::path recorded_place(const StoredSeparation& separation, const std::filesystem::path& path) {
  const std::string way = separation.text("recording_path");
  return way.empty() ? "" : (follow_links(path).parent_path() / way).lexically_normal();
}

SignalChoice choice_as_recorded(const StoredSeparation& separation, const CleanRequest& request) {
  SignalChoice choice = request.choice;
  choice.channels = separation.channels;
  if (choice.dataset.empty() && (request.recording.empty() || is_hdf5_file(request.recording)))
    choice.dataset = separation.text("recording_dataset");
  if (const std::string mark = separation.text("recording_decimal"); !choice.decimal_mark && !mark.empty())
    choice.decimal_mark = mark[0];
  return choice;
}

Signals read_again(const std::filesystem::path& recording, const SignalChoice& choice,
                   const StoredSeparation& separation) {
  Signals signals = read_signals(recording, choice);
  if (!separation.separates(signals)) {
    throw InputError(
        fmt::format("{} is not the recording that was separated, or has been changed; give that one with --recording",
                    recording.string()));
  }
  if (choice.keeps_others)
    signals.notes.emplace_back("annotations, remarks and anything else beside the channels are not copied");
  return signals;
}

enum class CleanedFormat : std::uint8_t { csv, tsv, edf, bdf, wav, hdf5 };

CleanedFormat cleaned_format(const std::filesystem::path& output) {
  using enum CleanedFormat;
  static const std::map<std::string, CleanedFormat> formats{{".csv", csv}, {".tsv", tsv}, {".txt", tsv}, {".edf", edf},
                                                            {".bdf", bdf}, {".wav", wav}, {".h5", hdf5}};
  const auto found = formats.find(output == "-" ? ".csv" : boost::to_lower_copy(output.extension().string()));
  if (found != formats.end()) return found->second;
  throw InputError(
      fmt::format("{} names no format; end it with .csv, .tsv, .txt, .wav, .edf, .bdf or .h5", output.string()));
}

}  // namespace

Signals clean_recording(const CleanRequest& request) {
  using enum CleanedFormat;
  const CleanedFormat format = cleaned_format(request.output);
  const bool as_text = format == csv || format == tsv;
  const int edf_bytes = format == edf ? 2 : format == bdf ? 3 : 0;
  const StoredSeparation separation(request.separation);
  const std::set<int> removed = components_to_remove(request, separation.components);
  const std::filesystem::path recorded = recorded_place(separation, request.separation);
  const std::filesystem::path recording = request.recording.empty() ? recorded : request.recording;
  for (const std::filesystem::path& input : {recorded, recording, request.separation}) {
    if (std::error_code absent; equivalent(input, request.output, absent))
      refuse_to_replace(request.output, "is an input");
  }

  const bool found = !request.recording.empty() || exists(recording);
  const bool copies_edf = is_edf(recording, edf_bytes);
  SignalChoice choice = choice_as_recorded(separation, request);
  choice.keeps_others = !copies_edf;
  Signals signals = found ? read_again(recording, choice, separation) : rebuilt_recording(separation);
  for (const auto& rate : {separation.file.number_attribute(whole_file, "sample_rate"), request.sample_rate}) {
    if (rate) signals.sample_rate = rate;
  }
  if (!signals.sample_rate && !as_text && format != hdf5)
    throw InputError(fmt::format("{} needs --sample-rate, since the recording gives none", request.output.string()));
  const Signals times = as_text ? Signals() : split_off_times(signals);
  if (!times.channels.empty() && format != hdf5)
    signals.notes.emplace_back("columns of times or counts are left out, and the sample rate stands for them");

  const auto encode = [&](const ByteSink& write, const Signals& values) {
    if (as_text) return write_cleaned_table(write, values, format == csv ? ',' : '\t');
    return copies_edf ? write_edf_copy(write, values, recording) : write_edf(write, values, edf_bytes);
  };
  const Permissions permissions = Permissions().no_wider_than(recording).no_wider_than(request.separation);
  std::optional<TextOutput> stream;
  if (as_text || edf_bytes != 0) {
    // With no signature it accepts any file, and is_earlier_output() decides.
    stream.emplace(request.output, "", "", permissions);
    const SignalChoice every_row{.channels = {"1"}, .keeps_others = true};
    if (request.output != "-" && holds_data(request.output) &&
        !is_earlier_output(request.output, copies_edf ? choice : every_row, separation, signals, encode))
      refuse_to_replace(request.output, "was not cleaned with this separation");
  }

  separation.remove(removed, signals);
  const std::vector<Omission> omissions = separation.omissions();
  const auto kept = std::ssize(omissions) - std::ranges::count(omissions, Omission::none) -
                    std::ranges::count(omissions, Omission::clipped);
  if (kept > 0) signals.notes.push_back("missing, flat and outlying samples stay as recorded: " + count_text(kept));
  Notes notes;
  if (stream) {
    notes = encode([&](std::string_view bytes) { stream->write(bytes); }, signals);
    stream->finish();
  } else if (format == hdf5) {
    write_cleaned_hdf5(request.output, signals, times, permissions);
  } else {
    notes = write_cleaned_wav(request.output, signals, signals.sample_rate.value_or(1), permissions);
  }
  signals.notes.insert(signals.notes.end(), notes.begin(), notes.end());
  return signals;
}

}  // namespace icasweep
