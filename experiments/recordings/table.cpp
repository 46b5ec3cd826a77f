#include "experiments/recordings/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <set>
#include <span>

#include "experiments/recordings/formats.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep::recordings {
namespace {

// Fewer rows of empty cells than this are a spreadsheet's spacing. More are missing samples, as pandas writes them.
constexpr std::int64_t shortest_gap = 8;

// A short cut for the usual line, which holds nothing but finite numbers as C writes them.
bool store_plain_row(std::string_view line, std::int64_t row, Table& table) {
  const char* next = line.data();
  const char* const end = next + line.size();
  for (double& value : table.values.col(row)) {
    if (next != line.data()) {
      if (next == end || *next != table.separator) return false;
      ++next;
    }
    const auto [rest, error] = std::from_chars(next, end, value);
    if (error != std::errc() || !std::isfinite(value)) return false;
    next = rest;
  }
  return next == end || (next + 1 == end && *next == table.separator);
}

// For a line that does not start with a number, and so may be a closing line of text.
bool is_sample(const Cells& cells, const Table& table) {
  for (std::size_t i = 0; i < std::min(cells.size(), table.columns.size()); ++i) {
    if (table.columns[i].kind == ColumnKind::numbers && parse_number(cells[i], table.style)) return true;
  }
  return is_date(cells.front()) || cells.front().find_first_of("-0123456789") == 0;
}

// Labels and dates can show that a row is no sample.
void check_label(std::string_view cell, std::size_t column, ColumnKind kind, std::int64_t line) {
  static const std::set<std::string> summaries{"total", "totals", "sum", "mean", "average", "median"};
  if (kind == ColumnKind::dates ? !is_date(cell) && !cell.empty() && !parse_number(cell, {})
                                : column == 0 && summaries.contains(boost::to_lower_copy(std::string(cell)))) {
    refuse_as_no_sample(line, cell);
  }
}

// A line with fewer `fields` than columns does not show which of its values are missing.
void store_row(const Cells& cells, std::size_t fields, std::int64_t line, std::int64_t row, bool allows_gaps,
               Table& table) {
  if (cells.size() > table.columns.size()) {
    throw InputError(
        fmt::format("line {} has {} values, where the other rows have {}", line, cells.size(), table.columns.size()));
  }
  if (table.transposed) table.labels.emplace_back(table.columns[0].kind == ColumnKind::words ? cells.front() : "");
  const std::span<Column> columns = table.columns;
  const std::span values(table.values.col(row).data(), columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column& column = columns[i];
    const std::string_view cell = i < cells.size() ? cells[i] : "";
    if (column.kind != ColumnKind::numbers) check_label(cell, i, column.kind, line);
    const std::optional<double> number = parse_number(cell, table.style);
    values[i] = number.value_or(NAN);
    if (std::isfinite(values[i]) || column.first_bad) continue;
    const bool is_gap = number || (cell.empty() && (i < fields || column.kind == ColumnKind::empty));
    if (!is_gap || !allows_gaps) column.first_bad = {line, i + 1, row + 1, abridged(cell)};
  }
}

}  // namespace

void refuse_as_no_sample(std::int64_t line, std::string_view cell) {
  throw InputError(fmt::format("line {} has \"{}\" where its time or label should be; remove rows that are not samples",
                               line, abridged(cell)));
}

Table read_table(std::istream& text, const TableOptions& options) {
  Table table = recognise_layout(text, options);
  table.values.resize(std::ssize(table.columns), 2);
  LineReader lines(text);
  Cells cells;
  std::int64_t rows = 0;
  std::int64_t footer_line = 0, spaced_line = 0;
  std::int64_t other_lines = 0;  // if many are not plain, the short cut only costs time
  const bool may_be_plain =
      table.style.decimal_mark == '.' && !table.transposed &&
      std::ranges::count(table.columns, ColumnKind::numbers, &Column::kind) == std::ssize(table.columns);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (lines.number() < table.first_line) continue;
    if (lines.number() % 1024 == 0 && options.progress) options.progress();
    const bool may_be_gap = rows > 0 && !options.is_matrix && !table.transposed && lines.rows_of_empty_cells > 0;
    const std::int64_t gap = may_be_gap && lines.rows_of_empty_cells >= shortest_gap ? lines.rows_of_empty_cells : 0;
    if (may_be_gap && gap == 0 && spaced_line == 0) spaced_line = lines.number();
    if (rows + gap >= table.values.cols()) {
      check_size(table.values.rows(), rows + gap);
      // The block is extended in place, and its spare end takes no memory until it is written.
      table.values.conservativeResize(Eigen::NoChange, rows + gap + 1 + rows / 2);
    }
    table.values.middleCols(rows, gap).setConstant(NAN);
    rows += gap;
    if (may_be_plain && footer_line == 0 && other_lines <= 16 + rows / 4 && store_plain_row(*line, rows, table)) {
      ++rows;
      continue;
    }
    ++other_lines;
    const std::size_t fields = split_cells(*line, table.separator, cells);
    if (cells.empty()) continue;
    if (!parse_number(cells.front(), table.style)) {
      if (is_remark(*line, table.separator)) continue;
      const bool only_label = table.columns[0].kind == ColumnKind::words && fields >= table.columns.size() &&
                              cells.size() == 1 && !options.is_matrix;
      if (rows > 0 && !only_label && !is_sample(cells, table)) {
        footer_line = footer_line == 0 ? lines.number() : footer_line;
        continue;
      }
    }
    if (footer_line != 0)
      throw InputError(fmt::format("line {} is not a row of numbers, yet more rows follow it", footer_line));
    store_row(cells, fields, lines.number(), rows++, !options.is_matrix, table);
  }
  check_size(table.values.rows(), rows);
  table.values.conservativeResize(Eigen::NoChange, rows);
  if (footer_line != 0) table.notes.push_back(fmt::format("the text from line {} on is skipped", footer_line));
  if (spaced_line != 0) {
    table.notes.push_back(fmt::format(
        "rows of empty cells, as above line {}, are skipped; write NaN in them if they are gaps in time", spaced_line));
  }
  return table;
}

}  // namespace icasweep::recordings
