#pragma once

#include "experiments/recordings/signals.hpp"
#include "experiments/recordings/text_cells.hpp"

// Delimited text, for recordings and for matrix files. Faults are thrown as InputError, with their line.
namespace icasweep::recordings {

struct TableOptions {
  std::optional<char> decimal_mark{};
  // A matrix has too few rows to judge by, so a first row of 1,2,3,4 is not taken for a header, nor 1.250 for 1250.
  bool is_matrix = false;
  std::function<void()> progress{};  // is called now and then
};

// As the first rows show it.
enum class ColumnKind : std::uint8_t { numbers, dates, words, empty };

// A cell that is neither a number nor a missing value. It is a fault only if its column is used.
struct BadCell {
  std::int64_t line;
  std::size_t column;  // from 1, as is the row
  std::int64_t row;
  std::string text;
};

struct Column {
  ColumnKind kind = ColumnKind::empty;
  std::string name{};  // empty if there is no header
  std::string unit{};
  std::optional<BadCell> first_bad{};
};

struct Table {
  char separator = ',';
  NumberStyle style;
  std::int64_t first_line = 1;  // of numbers
  std::vector<Column> columns;
  bool numbered_header = false;       // such as 0,1,2
  bool transposed = false;            // each row is a channel
  std::optional<double> sample_rate;  // from a remark above the rows
  std::vector<std::string> notes;

  Eigen::MatrixXd values;           // columns × rows, with NaN for any cell that holds no number
  std::vector<std::string> labels;  // the first cell of each row, if it is transposed
};

// All but the values and labels, from the first lines.
Table recognise_layout(std::istream& text, const TableOptions& options);
Table read_table(std::istream& text, const TableOptions& options);

[[noreturn]] void refuse_as_no_sample(std::int64_t line, std::string_view cell);

}  // namespace icasweep::recordings
