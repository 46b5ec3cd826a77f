#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <fstream>
#include <set>
#include <span>

#include "experiments/recordings/formats.hpp"
#include "experiments/recordings/table.hpp"
#include "icasweep/error.hpp"

// Finds the channels among a table's columns.
namespace icasweep::recordings {
namespace {

using ColumnValues = Eigen::Ref<const Eigen::RowVectorXd, 0, Eigen::InnerStride<>>;

// In lower case: "Time (ms)" and "time_ms" both give time, ms.
std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words;
  const auto is_mark = boost::is_any_of(" _-./()[]:");
  return boost::split(words, boost::trim_copy_if(boost::to_lower_copy(name), is_mark), is_mark,
                      boost::token_compress_on);
}

// Missing values are ignored.
bool never_falls(const ColumnValues& values) {
  return std::is_sorted(values.begin(), values.end()) && values.maxCoeff<Eigen::PropagateNumbers>() > values[0];
}

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

// Whether more than this share of the first changes are the same rise, but for rounding.
bool has_constant_step(const ColumnValues& values, double share) {
  std::vector<double> steps;
  for (Eigen::Index i = 1; i < std::min<Eigen::Index>(values.size(), 2048); ++i) {
    if (const double step = values[i] - values[i - 1]; std::abs(step) > 0) steps.push_back(step);
  }
  if (4 * std::ssize(steps) < std::min<Eigen::Index>(values.size(), 2048)) return false;
  const double usual = median_of(steps);
  const auto regular = std::ranges::count_if(steps, [&](double step) { return std::abs(step - usual) < 0.01 * usual; });
  return static_cast<double>(regular) > share * static_cast<double>(steps.size());
}

bool holds_times(const std::string& name, const ColumnValues& values, bool comes_first) {
  static const std::set<std::string> certain{"time", "times", "timestamp", "timestamps", "datetime", "date"};
  static const std::set<std::string> likely{"t",       "s",     "sec", "secs",    "seconds", "ms",     "sample",
                                            "samples", "index", "n",   "elapsed", "epoch",   "millis", "micros"};
  static const std::set<std::string> units{"s", "sec", "secs", "seconds", "ms", "us", "ns", "min", "h", "stamp", "utc"};
  const std::vector<std::string> words = words_of(name);
  if (certain.contains(words.front()) && (words.size() == 1 || units.contains(words.back()))) return true;
  const bool rises = never_falls(values);
  if (rises && (likely.contains(words[0]) || certain.contains(words[0]) || certain.contains(words.back()))) return true;
  if (values.size() < 10) return false;
  // A sawtooth rises and wraps too, but not in whole numbers.
  if (!rises) return has_constant_step(values, 0.7) && !(values.array().floor() < values.array()).any();
  // Rounded times step by two amounts. Times that jitter are known by their place, or by being counted from 1970.
  return has_constant_step(values, comes_first || values[0] > 1e9 ? 0 : 0.45);
}

// Only a name or a unit tells what the times are in. A bare "time" is in seconds, unless it counts in whole steps.
std::optional<double> rate_from_times(const Column& column, const ColumnValues& times) {
  const std::string unit = words_of(column.name + " " + column.unit).back();
  const Eigen::ArrayXd steps = times.tail(times.size() - 1) - times.head(times.size() - 1);
  std::vector<double> rises;
  std::ranges::copy_if(steps, std::back_inserter(rises), [](double step) { return step > 0; });
  if (rises.empty()) return std::nullopt;
  // Pauses and restarts do not count. Jitter does, since it cancels.
  const auto is_usual = steps.abs() < 8 * median_of(rises);
  const double rate = static_cast<double>(is_usual.count()) / is_usual.select(steps, 0).sum();
  if (!(rate > 0 && std::isfinite(rate))) return std::nullopt;
  const bool bare = unit == "t" || unit == "time" || unit == "times";
  if (unit == "s" || unit == "sec" || unit == "secs" || unit == "seconds" || (bare && rate > 1)) return rate;
  return unit == "ms" ? std::optional(1000 * rate) : std::nullopt;
}

// Each row becomes a column, with the faults that were found in it.
void transpose(Table& table) {
  // pandas numbers the rows, under an empty corner.
  const bool row_numbers = table.columns.front().name.empty() && !table.columns.back().name.empty();
  const int skipped = row_numbers || table.columns.front().kind != ColumnKind::numbers ? 1 : 0;
  std::vector<Column> rows;
  for (const std::string& label : table.labels) rows.push_back({ColumnKind::numbers, label});
  for (const Column& column : std::span(table.columns).subspan(skipped)) {
    std::optional<BadCell> bad = column.first_bad;
    if (bad) rows[std::exchange(bad->row, bad->column - skipped) - 1].first_bad = bad;
  }
  table.columns = std::move(rows);
  table.values = Eigen::MatrixXd(table.values.bottomRows(table.values.rows() - skipped).transpose());
  table.notes.push_back(fmt::format("it has {} rows of {} values, so it is read transposed, with a channel in each row",
                                    table.values.rows(), table.values.cols()));
}

ChannelKind kind_of(const Column& column, const ColumnValues& values, bool comes_first) {
  if (column.kind == ColumnKind::words || column.kind == ColumnKind::dates) return ChannelKind::labels;
  if (column.kind == ColumnKind::empty) {
    const Eigen::Index numbers = values.array().isFinite().count();
    if (2 * numbers <= values.size())
      return column.name.empty() && numbers == 0 ? ChannelKind::no_samples : ChannelKind::labels;
  }
  return holds_times(column.name, values, comes_first) ? ChannelKind::times : ChannelKind::data;
}

void require_numbers(const Table& table, const std::vector<int>& places, Signals& signals) {
  for (int row = 0; row < std::ssize(places); ++row) {
    const std::optional<BadCell>& bad = table.columns[places[row]].first_bad;
    if (!bad) continue;
    const std::string fault =
        fmt::format("channel {}, sample {} (line {}, column {}) is {}", signals.channels[row], bad->row, bad->line,
                    bad->column, bad->text.empty() ? "past the end of its line" : '"' + bad->text + '"');
    if (std::ranges::count(signals.chosen_rows, row) == 0) {
      signals.notes.push_back(fault + "; such cells of this channel are taken as missing");
      continue;
    }
    const bool by_marks = parse_number(bad->text, {'.', true}) != parse_number(bad->text, {',', true});
    throw InputError(fault + (by_marks ? "; use one decimal mark throughout, or name it with --decimal"
                                       : "; give a number or NaN there, or leave the channel out with --channels"));
  }
}

}  // namespace

Signals read_text(const std::filesystem::path& file, const SignalChoice& choice) {
  std::ifstream text(file, std::ios::binary);
  const auto size = static_cast<double>(file_size(file));
  const auto tell_progress = [&] {
    if (choice.progress) choice.progress(static_cast<double>(text.rdbuf()->pubseekoff(0, std::ios::cur)) / size);
  };
  Table table = read_table(text, {.decimal_mark = choice.decimal_mark, .progress = tell_progress});
  if (table.transposed) transpose(table);

  Signals signals;
  signals.from_text = true;
  signals.notes = table.notes;
  signals.sample_rate = table.sample_rate;
  std::vector<Channel> channels;
  bool comes_first = true;
  for (const Column& column : table.columns) {
    const auto values = table.values.row(std::ssize(channels));
    const ChannelKind kind = kind_of(column, values, comes_first);
    channels.push_back({column.name, column.unit, kind});
    comes_first = comes_first && kind != ChannelKind::data;
    if (column.first_bad && (kind == ChannelKind::times || kind == ChannelKind::no_samples))
      refuse_as_no_sample(column.first_bad->line, column.first_bad->text);
    if (kind == ChannelKind::times && !signals.sample_rate) signals.sample_rate = rate_from_times(column, values);
  }
  const std::vector<int> places = choose_channels(channels, choice, signals);
  require_numbers(table, places, signals);
  signals.values = std::move(table.values);
  keep_rows(signals.values, places);
  return signals;
}

}  // namespace icasweep::recordings
