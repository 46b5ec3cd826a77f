#include <fmt/format.h>

#include <sstream>

#include "experiments/recordings/table.hpp"
#include "experiments/sweep/kinds.hpp"

namespace icasweep {
namespace {

// Words, or numbers under an empty corner. Those under a header such as ,0,1 must be the header's own, since anything
// less may be a matrix that lacks its first entry.
bool starts_with_labels(const recordings::Table& table) {
  const std::vector<recordings::Column>& columns = table.columns;
  if (!table.values.row(0).array().isFinite().any()) return true;
  if (!columns[0].name.empty() || columns.back().name.empty() || table.values.rows() != table.values.cols() + 1)
    return false;
  for (int row = 0; table.numbered_header && row < table.values.cols(); ++row) {
    if (columns[row + 1].name != fmt::to_string(table.values(0, row))) return false;
  }
  return true;
}

}  // namespace

std::vector<std::vector<double>> parse_matrix_text(std::string_view text) {
  std::istringstream stream{std::string(text)};
  const recordings::Table table = recordings::read_table(stream, {.is_matrix = true});
  std::vector<std::vector<double>> rows(table.values.cols());
  for (int i = starts_with_labels(table) ? 1 : 0; i < table.values.rows(); ++i) {
    const auto values = table.values.row(i);
    if (table.columns[i].kind == recordings::ColumnKind::empty && values.array().isNaN().all()) continue;
    if (const std::optional<recordings::BadCell>& bad = table.columns[i].first_bad) {
      throw InputError(fmt::format("line {}, column {} is {}; use a finite number, in UTF-8 text", bad->line,
                                   bad->column, bad->text.empty() ? "missing" : fmt::format("\"{}\"", bad->text)));
    }
    for (int row = 0; row < values.size(); ++row) rows[row].push_back(values[row]);
  }
  if (rows.size() == rows.front().size()) return rows;
  throw InputError(fmt::format("from line {} on, it has {} rows of {} numbers; use a square matrix", table.first_line,
                               rows.size(), rows.front().size()));
}

}  // namespace icasweep
