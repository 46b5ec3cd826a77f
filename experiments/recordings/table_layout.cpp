#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>
#include <span>

#include "experiments/recordings/table.hpp"
#include "icasweep/error.hpp"

namespace icasweep::recordings {
namespace {

// The layout is judged from this many lines that hold numbers, among at most that many in all.
constexpr std::size_t sampled_rows = 200;
constexpr std::size_t most_sampled_lines = 10'000;
constexpr std::size_t most_sampled_bytes = 1 << 20;
// Of a line, for finding the separator.
constexpr std::size_t sampled_length = 4096;

struct Line {
  std::int64_t number;
  std::string text;
  Cells cells{};
  std::size_t fields = 0;  // with the empty ones at the end
};
using Lines = std::span<const Line>;

// Such as "1.5 mV" or "$3": meant as a value, so its column is a faulty channel and not a label.
bool starts_like_number(std::string_view cell) {
  const auto first = std::ranges::find_if(cell, boost::is_alnum());
  return first != cell.end() && *first <= '9' && !is_date(cell);
}

bool is_mostly_digits(std::string_view line) {
  return 2 * std::ranges::count_if(line, boost::is_digit()) > std::ranges::count_if(line, boost::is_alpha());
}

// A quoted name may run over two lines, as a spreadsheet's wrapped header does.
bool ends_inside_quotes(std::string_view line) {
  const std::size_t last = line.rfind('"');
  return std::ranges::count(line, '"') % 2 == 1 && (last == 0 || std::string_view(",;\t").find(line[last - 1]) < 3);
}

std::vector<Line> first_lines(std::istream& text) {
  LineReader reader(text);
  std::vector<Line> lines;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  while (rows < sampled_rows && lines.size() < most_sampled_lines && (bytes < most_sampled_bytes || rows < 4)) {
    const std::optional<std::string_view> line = reader.next();
    if (!line) break;
    if (!lines.empty() && ends_inside_quotes(lines.back().text) && line->find('"') != std::string_view::npos) {
      lines.back().text.append(" ").append(*line);
    } else {
      lines.push_back({reader.number(), std::string(*line)});
    }
    rows += is_mostly_digits(line->substr(0, sampled_length)) && line->find_first_of("#%") != 0 ? 1 : 0;
    bytes += line->size();
  }
  while (!lines.empty() && lines.back().text.find_first_of("0123456789") == std::string::npos) lines.pop_back();
  return lines;
}

// The one that makes the largest share of the text into numbers. On a tie, a comma is a decimal mark.
char find_separator(Lines lines, const TableOptions& options) {
  while (lines.size() > 1 && is_remark(lines.back().text, ',')) lines = lines.first(lines.size() - 1);
  char best = ',';
  double best_score = 0;
  Cells cells;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    double score = 0;
    for (const Line& line : lines.last(std::min<std::size_t>(lines.size() / 2 + 1, options.is_matrix ? 2 : 20))) {
      split_cells(std::string_view(line.text).substr(0, sampled_length), separator, cells);
      if (line.text.size() > sampled_length && !cells.empty()) cells.pop_back();
      const auto numbers = std::ranges::count_if(cells, is_any_number);
      const auto broken =
          std::ranges::count_if(cells, [](auto cell) { return !is_any_number(cell) && starts_like_number(cell); });
      if (cells.size() > 1 && numbers > 0 && !is_remark(line.text, separator))
        score += static_cast<double>(numbers) / static_cast<double>(numbers + broken);
    }
    if (score > best_score) best = separator;
    best_score = std::max(best_score, score);
  }
  return best;
}

// Whether most rows are like Ch1=1,-90,-89 or gain: 2, each with a key of its own.
bool are_settings(const std::vector<const Line*>& rows) {
  std::set<std::string> keys;
  for (const Line* row : rows) {
    const std::string key = boost::trim_copy(row->text.substr(0, row->text.find_first_of("=:")));
    const bool is_key = key.find_first_of(",;\t") == std::string::npos && std::ranges::any_of(key, boost::is_alpha());
    if (is_key && row->text.size() < 200 && std::ranges::count_if(row->text, boost::is_any_of("=:")) == 1)
      keys.insert(key);
  }
  return 2 * keys.size() > rows.size();
}

// By the later of the lines that hold numbers, since the earlier ones may be titles.
std::vector<Column> find_columns(Lines lines, char separator, const TableOptions& options) {
  std::vector<const Line*> rows;
  for (const Line& line : lines) {
    if (std::ranges::any_of(line.cells, is_any_number) && !is_remark(line.text, separator)) rows.push_back(&line);
  }
  if (rows.empty()) return {};
  rows.erase(rows.begin(), rows.end() - std::min((rows.size() + 1) / 2, sampled_rows / 2));
  if (!options.is_matrix && are_settings(rows))
    throw InputError("it is a list of settings, and no table; give the file that holds the samples");
  std::ranges::sort(rows, {}, [](const Line* row) { return row->cells.size(); });
  std::vector<Column> columns(rows[rows.size() / 2]->cells.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::array<int, 3> votes{};
    for (const Line* row : rows) {
      const std::string_view cell = column < row->cells.size() ? row->cells[column] : "";
      if (cell.empty()) continue;
      const bool numeric = is_any_number(cell) || starts_like_number(cell);
      ++votes[static_cast<int>(numeric ? ColumnKind::numbers : is_date(cell) ? ColumnKind::dates : ColumnKind::words)];
    }
    const auto most = std::ranges::max_element(votes);
    if (*most > 0) columns[column].kind = static_cast<ColumnKind>(most - votes.begin());
  }
  return columns;
}

// Such as pandas writes for columns without names: 0,1,2, or ,0,1,2 or time,1,2,3.
bool is_numbered_header(const Line& line, Lines below, const TableOptions& options) {
  const auto first = std::ranges::find_if(line.cells, is_any_number);
  const std::int64_t count = line.cells.end() - first;
  if (count < 2 || (*first != "0" && *first != "1")) return false;
  for (std::int64_t i = 0; i < count; ++i) {
    if (first[i] != std::to_string(i + (*first == "1" ? 1 : 0))) return false;
  }
  const Cells& next = below.front().cells;
  if (first != line.cells.begin() && !next.empty() && !next.front().empty()) return true;
  const auto is_whole = [](std::string_view cell) { return cell.find_first_not_of("+-0123456789") >= cell.size(); };
  const auto all_whole = [&](const Line& row) { return std::ranges::all_of(row.cells, is_whole); };
  return !options.is_matrix && (count >= 4 || !std::ranges::all_of(below, all_whole));
}

// A row that lacks some of its numbers must count as a row, and not pass for a title.
std::size_t find_first_row(Lines lines, const Table& table, const TableOptions& options) {
  const std::size_t width = table.columns.size();
  const auto is_row = [&](const Line& line, std::int64_t least) {
    std::int64_t numbers = 0;
    for (std::size_t i = 0; i < std::min(width, line.cells.size()); ++i)
      numbers += table.columns[i].kind == ColumnKind::numbers && is_any_number(line.cells[i]) ? 1 : 0;
    if (numbers < least || is_remark(line.text, table.separator)) return false;
    // A title such as "Rate,250" has a word before its number, and a width of its own.
    return line.cells.size() == width || line.cells[0].empty() || is_any_number(line.cells[0]) ||
           (line.fields == width && table.columns[0].kind != ColumnKind::numbers);
  };
  const auto wanted = std::ranges::count(table.columns, ColumnKind::numbers, &Column::kind);
  const auto full = std::ranges::find_if(lines, [&](const Line& line) { return is_row(line, wanted); });
  std::size_t first = std::min<std::size_t>(full - lines.begin(), lines.size() - 1);
  while (first > 0 && is_row(lines[first - 1], 1)) --first;
  const bool under_header = first > 0 && lines[first - 1].cells.size() == width && !options.is_matrix;
  const bool numbered =
      !under_header && first + 1 < lines.size() && is_numbered_header(lines[first], lines.subspan(first + 1), options);
  return numbered ? first + 1 : first;
}

bool is_unit(const std::string& text) {
  static const std::set<std::string> units{"",   "s",  "sec",  "ms",    "v", "mv", "uv", "µv",
                                           "μv", "nv", "volt", "volts", "g", "pa", "-",  "a.u."};
  return units.contains(boost::to_lower_copy(text));
}

// NumPy writes its header as a remark.
std::vector<std::string> names_in(const Line& line, char separator) {
  std::string_view text = line.text;
  if (text.find_first_of("#%") == 0 && text.find(separator) != 1) text.remove_prefix(1);
  Cells cells;
  split_cells(text, separator, cells);
  std::vector<std::string> names(cells.begin(), cells.end());
  for (std::string& name : names) boost::replace_all(name, "\"\"", "\"");
  return names;
}

void read_header(Lines above, const Line& first_row, const TableOptions& options, Table& table) {
  const std::size_t width = table.columns.size();
  const auto may_be_unit = [](const std::string& text) { return text.find_first_of("([") == 0 || is_unit(text); };
  std::vector<std::string> names;
  std::vector<std::string> units;
  for (std::size_t back = 1; back <= std::min<std::size_t>(above.size(), 3); ++back) {
    std::vector<std::string> found = names_in(above[above.size() - back], table.separator);
    // R gives its column of row numbers no name.
    if (found.size() + 1 == width && width > 2 && !first_row.cells.empty() && first_row.cells.front() == "1")
      found.insert(found.begin(), "");
    if (found.size() < width || (found.size() > width && (table.separator == ' ' || back > 1))) continue;
    if (!std::ranges::all_of(names, may_be_unit)) break;
    units = std::exchange(names, std::move(found));
  }
  if (names.empty() && !above.empty() && !options.is_matrix) {
    const Line& last = above.back();
    if (last.cells.size() > 1 && table.separator != ' ' && !is_remark(last.text, table.separator) &&
        !is_any_number(last.cells[1]) && last.number + 1 == first_row.number) {
      throw InputError(fmt::format(
          "line {} has {} names, but the rows have {} values; name every column, and quote numbers that hold commas",
          last.number, last.cells.size(), width));
    }
    table.notes.push_back(fmt::format("the text above line {} is skipped", first_row.number));
  }
  // A column may be empty in all of the first rows.
  table.columns.resize(std::max({width, names.size(), names.empty() ? first_row.fields : 0}));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto bare = [](const std::string& text) { return boost::trim_copy_if(text, boost::is_any_of("()[]-")); };
    const std::string ending = bare(names[i].substr(std::min(names[i].find_last_of("(["), names[i].size())));
    table.columns[i].name = names[i];
    table.columns[i].unit = i < units.size() ? bare(units[i]) : is_unit(ending) ? ending : "";
  }
}

// As in "%Sample Rate = 250 Hz" or "sampling frequency (kHz),1.5".
std::optional<double> stated_rate(Lines above) {
  static const std::regex statement(
      R"(\b(?:sampl(?:e|ing)[ _]?(?:rate|frequency)|srate|sfreq|fs)[ _(\[]*(k?hz)?[)\]"\s:=,;]+)"
      R"((\d+(?:\.\d+)?) *(?:(k?hz|sps)\b|[\s",;]*$))");
  for (const Line& line : above) {
    const std::string text = boost::to_lower_copy(line.text.substr(0, 200));
    std::smatch match;
    if (!std::regex_search(text, match, statement)) continue;
    const double rate =
        parse_number(match.str(2), {}).value_or(0) * (match[1] == "khz" || match[3] == "khz" ? 1000 : 1);
    if (rate > 0) return rate;
  }
  return std::nullopt;
}

// Most cells fit only one decimal mark. 1,234 and 1.234 fit both.
NumberStyle find_number_style(Lines rows, const Table& table, const TableOptions& options) {
  std::array<int, 2> votes{};  // for the point and for the comma
  std::string_view doubtful;
  std::int64_t doubtful_line = 0;
  bool beside_whole_numbers = false;
  bool both_marks = false;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    bool whole = false;
    bool in_doubt = false;
    for (const Line& row : rows) {
      if (table.columns[column].kind != ColumnKind::numbers || column >= row.cells.size()) continue;
      const std::string_view cell = row.cells[column];
      const bool marked = cell.find_first_of(".,") != std::string_view::npos;
      const bool by_point = parse_number(cell, {'.', true}).has_value();
      const bool by_comma = parse_number(cell, {',', true}).has_value();
      if (by_point != by_comma) ++votes[by_comma ? 1 : 0];
      if (marked && by_point && by_comma)
        std::tie(doubtful, doubtful_line, in_doubt) = std::tuple(cell, row.number, true);
      whole = whole || !marked;
      both_marks = both_marks || (by_point != by_comma && cell.find('.') < cell.size() && cell.find(',') < cell.size());
    }
    beside_whole_numbers = beside_whole_numbers || (whole && in_doubt);
  }
  if (options.decimal_mark) return {*options.decimal_mark, true};
  if (votes[0] + votes[1] > 0) return {votes[1] > votes[0] ? ',' : '.', both_marks};
  if (doubtful.empty()) return {table.separator == ';' ? ',' : '.', false};
  const char mark = doubtful[doubtful.find_first_of(".,")];
  if ((options.is_matrix || !beside_whole_numbers) && (mark == '.' || table.separator == ';')) return {mark, false};
  throw InputError(fmt::format(
      "line {} has {}, whose mark may be for decimals or thousands; {}", doubtful_line, doubtful,
      options.is_matrix ? "write decimals with points, and no thousands marks" : "say which with --decimal"));
}

}  // namespace

Table recognise_layout(std::istream& text, const TableOptions& options) {
  std::vector<Line> lines = first_lines(text);
  Table table;
  if (!lines.empty()) table.separator = find_separator(lines, options);
  for (Line& line : lines) line.fields = split_cells(line.text, table.separator, line.cells);
  table.columns = find_columns(lines, table.separator, options);
  if (std::ranges::count(table.columns, ColumnKind::numbers, &Column::kind) == 0)
    throw InputError("it has no rows of numbers; use a table in UTF-8 text, with one row on each line");
  const std::size_t first = find_first_row(lines, table, options);
  const Lines above = Lines(lines).first(first);
  const Lines rows = Lines(lines).subspan(first);
  table.first_line = rows.front().number;
  table.numbered_header = first > 0 && is_numbered_header(above.back(), rows, options);
  table.sample_rate = stated_rate(above);
  read_header(above, rows.front(), options, table);
  const bool named = !table.numbered_header && !std::ranges::all_of(table.columns, &std::string::empty, &Column::name);
  const bool whole_file = rows.size() < sampled_rows - 2;
  table.transposed =
      !named && (table.columns.size() > 4096 || (whole_file && table.columns.size() >= 10 * rows.size()));
  table.style = find_number_style(rows, table, options);
  return table;
}

}  // namespace icasweep::recordings
