#include "experiments/recordings/text_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "icasweep/error.hpp"

namespace icasweep::recordings {
namespace {

constexpr std::size_t longest_number = 400;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view trimmed(std::string_view text) {
  if (!text.empty() && (is_digit(text.front()) || text.front() == '-') && is_digit(text.back())) return text;
  constexpr std::string_view no_break_space = "\u00A0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

// Past the quote that closes the one at `start`; a doubled quote closes nothing.
std::size_t end_of_quotes(std::string_view line, std::size_t start) {
  std::size_t close = line.find('"', start + 1);
  while (close < line.size() - 1 && line[close + 1] == '"') close = line.find('"', close + 2);
  return close == std::string_view::npos ? start : close + 1;
}

std::optional<double> plain_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// The length of the thousands mark with which `text` starts, if exactly three digits follow it.
std::size_t group_mark_length(std::string_view text, std::string_view other_mark) {
  for (const std::string_view mark :
       std::array<std::string_view, 7>{other_mark, " ", "'", "’", "\u00A0", "\u202F", "\u2009"}) {
    if (mark.empty() || !text.starts_with(mark)) continue;
    const std::string_view rest = text.substr(mark.size());
    return std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3 ? mark.size() : 0;
  }
  return 0;
}

// Rewrites the cell as C would write it.
std::optional<double> respelt_number(std::string_view cell, NumberStyle style) {
  std::array<char, longest_number> plain;
  if (cell.size() >= plain.size()) return std::nullopt;
  std::size_t length = 0;
  const auto take = [&](std::string_view start) {
    const bool found = cell.starts_with(start);
    if (found) cell.remove_prefix(start.size());
    return found;
  };
  // Spreadsheets put an apostrophe before a number that is kept as text, and accountants put losses in brackets.
  take("'");
  const bool bracketed = cell.ends_with(')') && take("(");
  if (bracketed) cell.remove_suffix(1);
  if (bracketed || take("-") || take("−") || take("–")) {
    plain[length++] = '-';
  } else if (take("+") && cell.starts_with('-')) {
    return std::nullopt;
  }
  const std::size_t first_digit = length;
  for (; !cell.empty() && is_digit(cell.front()); cell.remove_prefix(1)) plain[length++] = cell.front();
  if (length > first_digit && length - first_digit <= 3 && plain[first_digit] != '0' &&
      !cell.starts_with(style.decimal_mark)) {
    const bool may_group = style.grouped || cell.contains(style.decimal_mark);
    const std::string_view other_mark = !may_group ? "" : style.decimal_mark == '.' ? "," : ".";
    while (const std::size_t mark = group_mark_length(cell, other_mark)) {
      length += cell.copy(&plain[length], 3, mark);
      cell.remove_prefix(mark + 3);
    }
  }
  if (cell.starts_with(style.decimal_mark) && (cell.size() > 1 || style.decimal_mark == '.')) {
    plain[length++] = '.';
    cell.remove_prefix(1);
  }
  if (cell.contains('.')) return std::nullopt;
  for (const char letter : cell) plain[length++] = letter == 'D' || letter == 'd' ? 'e' : letter;  // Fortran's exponent
  return plain_number({plain.data(), length});
}

bool means_missing(std::string_view cell) {
  constexpr std::array words{"NA",   "N/A",  "n/a", "na",  "n.a.",    "#N/A",  "<NA>",    "NaT",   "null",   "NULL",
                             "Null", "None", "\\N", "#NV", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "?"};
  return std::ranges::find(words, cell) != words.end();
}

}  // namespace

LineReader::LineReader(std::istream& text) : text_(text) {
  text.clear();
  text.seekg(0);
}

std::optional<std::string_view> LineReader::next() {
  rows_of_empty_cells = 0;
  for (;;) {
    if (unread_.empty()) {
      if (std::getline(text_, buffer_).bad()) throw InputError(fmt::format("it cannot be read past line {}", number_));
      if (text_.fail()) return std::nullopt;
      unread_ = buffer_;
      if (number_ == 0 && unread_.starts_with("\uFEFF")) unread_.remove_prefix(3);
    }
    const std::string_view line = unread_.substr(0, unread_.find('\r'));
    unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
    ++number_;
    if (line.find_first_not_of(" \t,;|\"\x1A") != std::string_view::npos) return line;
    if (line.find_first_of(",;\t|") != std::string_view::npos) ++rows_of_empty_cells;
  }
}

std::size_t split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  // MATLAB ends a row with a semicolon.
  if (separator != ';' && line.ends_with(';')) line.remove_suffix(1);
  for (std::size_t start = 0; start < line.size();) {
    while (start < line.size() && (line[start] == ' ' || (line[start] == '\t' && separator != '\t'))) ++start;
    const std::size_t quoted_to = start < line.size() && line[start] == '"' ? end_of_quotes(line, start) : start;
    std::size_t end = std::min(line.find(separator, quoted_to), line.size());
    if (separator == ' ') end = std::min(line.substr(0, end).find('\t', quoted_to), end);
    std::string_view cell = trimmed(line.substr(start, end - start));
    if (quoted_to > start && cell.ends_with('"')) cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    start = end + 1;
  }
  const std::size_t fields = cells.size() + (line.ends_with(separator) ? 1 : 0);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return separator == ' ' ? cells.size() : fields;
}

std::optional<double> parse_number(std::string_view cell, NumberStyle style) {
  if (style.decimal_mark == '.') {
    if (const std::optional<double> number = plain_number(cell)) return number;
  }
  if (const std::optional<double> number = respelt_number(cell, style)) return number;
  if (means_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}

bool is_any_number(std::string_view cell) { return parse_number(cell, {'.', true}) || parse_number(cell, {',', true}); }

bool is_remark(std::string_view line, char separator) {
  const std::string_view start = trimmed(line);
  if (!start.starts_with('#') && !start.starts_with('%') && !start.starts_with("//")) return false;
  Cells cells;
  split_cells(line, separator, cells);
  if (cells.empty()) return true;
  const bool overflow = cells.front().starts_with("###") && cells.size() > 1 && is_any_number(cells[1]);
  return !overflow && !is_any_number(cells.front());
}

bool is_date(std::string_view cell) {
  const auto digit_at = [&](std::size_t place) { return place < cell.size() && is_digit(cell[place]); };
  if (!digit_at(0)) return false;
  if (const std::size_t colon = cell.find(':'); colon != std::string_view::npos)
    return digit_at(colon - 1) && digit_at(colon + 1);
  const std::size_t mark = cell.find_first_not_of("0123456789");
  return mark <= 4 && std::string_view("-/. ").contains(cell[mark]) && std::ranges::count(cell, cell[mark]) == 2 &&
         digit_at(cell.size() - 1) && cell.size() - cell.rfind(cell[mark]) != 4 &&
         cell.find(',') == std::string_view::npos;
}

}  // namespace icasweep::recordings
