#pragma once

#include <istream>

#include "experiments/recordings/formats.hpp"

// The header of EDF (Kemp et al. 1992), EDF+, and BDF, which is EDF with 24 bits.
namespace icasweep::recordings {

// Where a field starts in a file of one signal, and its length. A signal's field is repeated for each signal.
struct EdfField {
  int start;
  int length;
};

struct EdfHeader {
  static constexpr EdfField version{0, 8}, start_time{168, 16}, header_bytes{184, 8}, variant{192, 44},
      record_count{236, 8}, record_seconds{244, 8}, signal_count{252, 4};
  static constexpr EdfField label{256, 16}, unit{352, 8}, physical_min{360, 8}, physical_max{368, 8},
      digital_min{376, 8}, digital_max{384, 8}, record_samples{472, 8};
  static constexpr std::string_view bdf_version = "\377BIOSEMI";

  std::string bytes;
  int signals = 0;

  // Whether a file that starts with these bytes is EDF or BDF.
  static bool begins(const std::string& start);
  // Leaves the stream at the first record. Throws InputError if the sizes are not to be trusted.
  static EdfHeader read(std::istream& stream);

  std::size_t place(EdfField field, int signal) const {
    return field.start < 256 ? field.start : 256 + (field.start - 256) * signals + field.length * signal;
  }
  std::string text(EdfField field, int signal = 0) const;
  double number(EdfField field, int signal = 0) const;  // NaN if there is none

  int value_bytes() const { return bytes.starts_with(bdf_version) ? 3 : 2; }
  // Where each signal starts in a record, and then where the record ends.
  std::vector<std::int64_t> record_offsets() const;
  // physical = digital × gain + offset
  std::pair<double, double> gain_and_offset(int signal) const;
  std::vector<Channel> channels() const;
};

}  // namespace icasweep::recordings
