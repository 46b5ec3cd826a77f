#include "experiments/recordings/edf_writer.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cmath>
#include <fstream>
#include <numeric>

#include "experiments/recordings/edf_header.hpp"
#include "experiments/storage/input_file.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

using recordings::EdfField;
using recordings::EdfHeader;

void set_field(EdfHeader& header, EdfField field, int signal, std::string text) {
  text.resize(field.length, ' ');
  header.bytes.replace(header.place(field, signal), field.length, text);
}

// The nearest number that fits a field of 8 characters.
std::string field_text(double value) {
  std::string text;
  for (int digits = 8; text.empty() || text.size() > 8; --digits) text = fmt::format("{:.{}g}", value, digits);
  return text;
}

// The same, but no less than `value` if `direction` is 1, and no more if it is -1.
std::string bound_text(double value, double direction) {
  for (double margin = 0;; margin = std::max(2 * margin, 1e-8 * std::abs(value))) {
    std::string text = field_text(value + direction * margin);
    if (direction * (std::strtod(text.c_str(), nullptr) - value) >= 0) return text;
  }
}

double largest_digital(const EdfHeader& header) { return header.value_bytes() == 2 ? 32'767 : 8'388'607; }

// Widens the signal's ranges, unless they hold these values already. Says whether it did.
bool widen_range(EdfHeader& header, int signal, double low, double high) {
  const double top = largest_digital(header);
  const auto [gain, offset] = header.gain_and_offset(signal);
  const auto fits = [&, gain = gain, offset = offset](double value) {
    const double digital = value == offset ? 0 : std::round((value - offset) / gain);
    return digital >= std::max(header.number(EdfHeader::digital_min, signal), -top - 1) &&
           digital <= std::min(header.number(EdfHeader::digital_max, signal), top);
  };
  if (fits(low) && fits(high)) return false;
  for (const EdfField field : {EdfHeader::physical_min, EdfHeader::physical_max}) {
    low = std::fmin(low, header.number(field, signal));
    high = std::fmax(high, header.number(field, signal));
  }
  set_field(header, EdfHeader::physical_min, signal, bound_text(low, -1));
  set_field(header, EdfHeader::physical_max, signal, bound_text(high > low ? high : low + 1, 1));
  set_field(header, EdfHeader::digital_min, signal, field_text(-top - 1));
  set_field(header, EdfHeader::digital_max, signal, field_text(top));
  return true;
}

// Row i of `signals` becomes signal `places[i]`, and any other signals come from the records of `original`.
// Returns the channels whose ranges were widened.
std::vector<std::string> write_records(const ByteSink& write, EdfHeader header, const Signals& signals,
                                       const std::vector<int>& places, std::istream* original) {
  const Eigen::MatrixXd& values = signals.values;
  std::vector<std::string> widened;
  Eigen::VectorXd low = Eigen::VectorXd::Constant(values.rows(), HUGE_VAL), high = -low;
  for (const auto& sample : values.colwise()) {
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      low[row] = std::min(low[row], sample[row]);  // both pass over a NaN in second place
      high[row] = std::max(high[row], sample[row]);
    }
  }
  std::vector<std::pair<double, double>> scales;
  for (int row = 0; row < values.rows(); ++row) {
    const bool known = low[row] <= high[row];
    if (widen_range(header, places[row], known ? low[row] : 0, known ? high[row] : 0))
      widened.push_back(signals.channels[row]);
    scales.push_back(header.gain_and_offset(places[row]));
  }
  const std::vector<std::int64_t> offsets = header.record_offsets();
  const auto length = std::llround(header.number(EdfHeader::record_samples, places[0]));
  set_field(header, EdfHeader::record_count, 0, std::to_string((values.cols() + length - 1) / length));
  write(header.bytes);
  const int width = header.value_bytes();
  std::string record(offsets.back(), '\0');
  for (Eigen::Index first = 0; first < values.cols(); first += length) {
    if (original != nullptr) original->read(record.data(), std::ssize(record));
    for (int row = 0; row < values.rows(); ++row) {
      const auto [gain, offset] = scales[row];
      char* next = &record[offsets[places[row]]];
      for (Eigen::Index i = first; i < first + length; ++i) {
        const double digital = (values(row, std::min(i, values.cols() - 1)) - offset) / gain;
        const auto bits = std::isfinite(digital) ? static_cast<int>(digital + std::copysign(0.5, digital)) : 0;
        for (int byte = 0; byte < width; ++byte) *next++ = static_cast<char>(bits >> 8 * byte);
      }
    }
    write(record);
  }
  return widened;
}

// Of a second or less. If it can, it divides the samples, and lasts a time that the header can state.
std::int64_t record_length(std::int64_t samples, double rate) {
  const auto longest = static_cast<std::int64_t>(std::clamp(std::round(rate), 1.0, 1e6));
  for (std::int64_t length = longest; length > samples / 100'000'000; --length) {
    const double seconds = static_cast<double>(length) / rate;
    if (samples % length == 0 && std::abs(std::stod(field_text(seconds)) / seconds - 1) < 1e-6) return length;
  }
  return longest;
}

// The header is ASCII.
std::string in_ascii(std::string text) {
  for (const char* micro : {"µ", "μ"}) boost::replace_all(text, micro, "u");
  std::ranges::replace_if(text, [](unsigned char letter) { return letter > '~'; }, '_');
  return text;
}

}  // namespace

bool is_edf(const std::filesystem::path& file, int value_bytes) {
  const EdfHeader header{first_bytes(file, 256)};
  return EdfHeader::begins(header.bytes) && header.value_bytes() == value_bytes;
}

std::vector<std::string> write_edf_copy(const ByteSink& write, const Signals& signals,
                                        const std::filesystem::path& original) {
  std::ifstream stream(original, std::ios::binary);
  const EdfHeader header = EdfHeader::read(stream);
  const std::vector<recordings::Channel> channels = with_distinct_names(header.channels());
  std::vector<int> places(signals.channels.size());
  std::ranges::transform(signals.channels, places.begin(), [&](const std::string& name) {
    return std::ranges::find(channels, name, &recordings::Channel::name) - channels.begin();
  });
  stream.exceptions(std::ios::failbit);
  const std::vector<std::string> widened = write_records(write, header, signals, places, &stream);
  if (widened.empty()) return {};
  return {fmt::format("the range of {} is widened, so that nothing is clipped: {}",
                      counted(std::ssize(widened), "channel"), abridged(listed(widened)))};
}

std::vector<std::string> write_edf(const ByteSink& write, const Signals& signals, int value_bytes) {
  const int count = static_cast<int>(signals.channels.size());
  const double rate = signals.sample_rate.value_or(1);
  const std::int64_t length = record_length(signals.values.cols(), rate);
  std::vector<std::string> notes{fmt::format("the values are rounded to {} bits", 8 * value_bytes)};
  EdfHeader header{std::string(256 * (count + 1), ' '), count};
  set_field(header, EdfHeader::version, 0, std::string(value_bytes == 2 ? "0" : EdfHeader::bdf_version));
  set_field(header, EdfHeader::start_time, 0, "01.01.8500.00.00");  // by convention, unknown
  set_field(header, EdfHeader::header_bytes, 0, std::to_string(header.bytes.size()));
  set_field(header, EdfHeader::variant, 0, value_bytes == 2 ? "" : "24BIT");
  set_field(header, EdfHeader::record_seconds, 0, field_text(static_cast<double>(length) / rate));
  set_field(header, EdfHeader::signal_count, 0, std::to_string(count));
  for (int signal = 0; signal < count; ++signal) {
    set_field(header, EdfHeader::label, signal, in_ascii(signals.channels[signal]));
    set_field(header, EdfHeader::unit, signal, in_ascii(signals.units[signal]));
    set_field(header, EdfHeader::record_samples, signal, std::to_string(length));
    if (const std::string label = header.text(EdfHeader::label, signal); label != signals.channels[signal])
      notes.push_back(fmt::format("channel {} is named {}", signals.channels[signal], label));
    // With the full range on both sides, whole numbers such as triggers stay exact.
    const auto values = signals.values.row(signal).array();
    const double top = largest_digital(header);
    if (!(values.floor() < values || values.abs() > top).any()) widen_range(header, signal, -top - 1, top);
  }
  if (const std::int64_t rest = signals.values.cols() % length; rest != 0)
    notes.push_back(fmt::format("the last sample is repeated {}, to fill a record", counted(length - rest, "time")));
  if (signals.values.hasNaN()) notes.emplace_back("missing values are written as the middle of their channel's range");
  std::vector<int> places(count);
  std::iota(places.begin(), places.end(), 0);
  write_records(write, header, signals, places, nullptr);
  return notes;
}

}  // namespace icasweep
