#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <fstream>

#include "experiments/recordings/edf_header.hpp"
#include "experiments/recordings/text_cells.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep::recordings {

// Aligned text may begin with a 0 and spaces too, so the length of the header or the dots of the date must fit.
bool EdfHeader::begins(const std::string& start) {
  if (start.size() < 256) return start.starts_with(bdf_version);
  const EdfHeader header{start};
  const bool plausible = header.number(header_bytes) == 256 * (header.number(signal_count) + 1) ||
                         (start[170] == '.' && start[173] == '.');
  return start.starts_with(bdf_version) || (header.text(version) == "0" && plausible);
}

EdfHeader EdfHeader::read(std::istream& stream) {
  EdfHeader header{std::string(256, ' ')};
  stream.read(header.bytes.data(), 256);
  const double count = header.number(signal_count);
  if (!(count >= 1 && count <= 9999 && header.number(header_bytes) == 256 * (std::floor(count) + 1))) {
    throw InputError("its header is damaged: its length does not fit its number of signals");
  }
  header.signals = static_cast<int>(count);
  header.bytes.resize(256 * (header.signals + 1));
  if (!stream.read(&header.bytes[256], 256 * header.signals)) throw InputError("it is truncated within its header");
  for (int signal = 0; signal < header.signals; ++signal) {
    const double length = header.number(record_samples, signal);
    if (length >= 0 && length < 1e8 && length == std::floor(length)) continue;
    throw InputError(fmt::format("its header is damaged: signal {} has no number of samples", signal + 1));
  }
  return header;
}

std::string EdfHeader::text(EdfField field, int signal) const {
  const std::string padded = bytes.substr(place(field, signal), field.length);
  return boost::trim_copy(padded.substr(0, padded.find('\0')));
}

double EdfHeader::number(EdfField field, int signal) const {
  return parse_number(boost::replace_all_copy(text(field, signal), ",", "."), {}).value_or(NAN);
}

std::vector<std::int64_t> EdfHeader::record_offsets() const {
  std::vector<std::int64_t> offsets{0};
  for (int signal = 0; signal < signals; ++signal)
    offsets.push_back(offsets.back() + value_bytes() * std::llround(number(record_samples, signal)));
  return offsets;
}

std::pair<double, double> EdfHeader::gain_and_offset(int signal) const {
  const double gain = (number(physical_max, signal) - number(physical_min, signal)) /
                      (number(digital_max, signal) - number(digital_min, signal));
  return {gain, number(physical_min, signal) - gain * number(digital_min, signal)};
}

std::vector<Channel> EdfHeader::channels() const {
  const double seconds = number(record_seconds);
  std::vector<Channel> found;
  for (int signal = 0; signal < signals; ++signal) {
    const double length = number(record_samples, signal);
    Channel& channel = found.emplace_back(Channel{text(label, signal), text(unit, signal), ChannelKind::data,
                                                  length / (seconds > 0 && std::isfinite(seconds) ? seconds : 1)});
    // The standard asks for ASCII, but many programs write µV in Latin-1.
    if (channel.unit.starts_with('\xB5')) channel.unit.replace(0, 1, "µ");
    if (length == 0 || !std::isfinite(gain_and_offset(signal).second)) channel.kind = ChannelKind::dummy;
    if (channel.name == "EDF Annotations" || channel.name == "BDF Annotations") channel.kind = ChannelKind::no_samples;
  }
  return found;
}

namespace {

// The size of the file decides, since a recorder that is not stopped properly leaves the header's count behind.
std::int64_t count_records(const EdfHeader& header, std::int64_t file_bytes, std::vector<std::string>& notes) {
  const std::int64_t record_bytes = std::max<std::int64_t>(1, header.record_offsets().back());
  const auto [records, rest] = std::lldiv(file_bytes - std::ssize(header.bytes), record_bytes);
  if (records == 0) throw InputError("it is truncated: it holds no whole record");
  const double stated = header.number(EdfHeader::record_count);
  if (rest != 0 || (stated != static_cast<double>(records) && stated != -1)) {
    notes.push_back(fmt::format("its header counts {} records; the {} whole ones that it holds are read{}", stated,
                                records, rest != 0 ? ", and a cut one at the end is left out" : ""));
  }
  return records;
}

// In EDF+D, the annotations of each record open with its time.
void note_gaps(const std::vector<double>& onsets, double record_seconds, std::int64_t length, Signals& signals) {
  std::vector<std::int64_t> gaps;
  for (std::int64_t record = 1; record < std::ssize(onsets); ++record) {
    const double late = (onsets[record] - onsets[record - 1]) / record_seconds - 1;
    if (std::abs(late) * static_cast<double>(length) > 0.5) gaps.push_back(record * length);
  }
  if (gaps.empty()) return;
  signals.notes.push_back(fmt::format("it has {} in time, the first after sample {}; the stretches are joined",
                                      counted(std::ssize(gaps), "gap"), count_text(gaps.front())));
}

double digital_value(const char* place, int bytes) {
  std::int32_t value = static_cast<signed char>(place[bytes - 1]);  // NOLINT(bugprone-signed-char-misuse): the sign
  for (int i = bytes - 2; i >= 0; --i) value = value * 256 + static_cast<unsigned char>(place[i]);
  return value;
}

}  // namespace

Signals read_edf(const std::filesystem::path& file, const SignalChoice& choice) {
  std::ifstream stream(file, std::ios::binary);
  const EdfHeader header = EdfHeader::read(stream);
  const std::vector<Channel> channels = header.channels();
  const std::vector<std::int64_t> offsets = header.record_offsets();
  Signals signals;
  const std::int64_t records = count_records(header, static_cast<std::int64_t>(file_size(file)), signals.notes);
  const std::vector<int> places = choose_channels(channels, choice, signals);
  const double seconds = header.number(EdfHeader::record_seconds);
  if (seconds > 0 && std::isfinite(seconds)) signals.sample_rate = channels[places[0]].rate;
  const int width = header.value_bytes();
  const std::int64_t length = (offsets[places[0] + 1] - offsets[places[0]]) / width;
  std::vector<std::pair<double, double>> scales(places.size());
  std::ranges::transform(places, scales.begin(), [&](int place) {
    return channels[place].kind == ChannelKind::dummy ? std::pair(1.0, 0.0) : header.gain_and_offset(place);
  });
  const auto annotations = std::ranges::find(channels, ChannelKind::no_samples, &Channel::kind);
  const bool timed = annotations != channels.end() && header.text(EdfHeader::variant).find("DF+D") == 1;
  std::vector<double> onsets;
  std::string record(offsets.back(), '\0');
  read_blocks(records * length, length, choice, signals, [&](std::int64_t first, SampleBlock& block) {
    if (!stream.read(record.data(), std::ssize(record)))
      throw InputError(fmt::format("it cannot be read from record {} on", first / length + 1));
    for (std::int64_t i = 0; i < length; ++i) {
      for (std::size_t row = 0; row < places.size(); ++row) {
        const double digital = digital_value(&record[offsets[places[row]] + i * width], width);
        block(row, i) = digital * scales[row].first + scales[row].second;
      }
    }
    if (timed) onsets.push_back(std::strtod(&record[offsets[annotations - channels.begin()]], nullptr));
  });
  note_gaps(onsets, seconds, length, signals);
  return signals;
}

}  // namespace icasweep::recordings
