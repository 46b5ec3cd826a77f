#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The lines, cells and numbers of delimited text.
namespace icasweep::recordings {

// Gives the lines of a text from its start, however they end.
class LineReader {
 public:
  explicit LineReader(std::istream& text);

  // The next line that holds more than separators. It is valid until the next call.
  std::optional<std::string_view> next();
  std::int64_t number() const { return number_; }  // of that line, from 1

  std::int64_t rows_of_empty_cells = 0;  // that the last call passed over

 private:
  std::istream& text_;
  std::string buffer_;  // up to a line feed
  std::string_view unread_;
  std::int64_t number_ = 0;
};

using Cells = std::vector<std::string_view>;

// Cells lose their padding and outer quotes. Empty ones at the end are dropped, but are in the count that is returned.
// ' ' stands for any run of blanks.
std::size_t split_cells(std::string_view line, char separator, Cells& cells);

struct NumberStyle {
  char decimal_mark = '.';
  // Whether the other mark is known to group thousands, so that 1,234 is a whole number.
  bool grouped = false;
};

// NaN for the spellings of a missing value; nothing if the cell is no number in this style.
std::optional<double> parse_number(std::string_view cell, NumberStyle style);
bool is_any_number(std::string_view cell);  // in either style

// Whether the line is a remark. A spreadsheet's #N/A or #### at the start of a row of numbers is not.
bool is_remark(std::string_view line, char separator);

// Such as 2024-03-01, 1.3.2024, 01-Mar-2024 or 10:15:00.
bool is_date(std::string_view cell);

}  // namespace icasweep::recordings
