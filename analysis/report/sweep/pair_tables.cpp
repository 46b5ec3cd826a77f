#include "analysis/report/sweep/pair_tables.hpp"

#include <algorithm>

#include "analysis/report/page.hpp"

namespace icasweep {
namespace {

template <class Row>
Json column_json(const std::vector<Row>& rows, const auto& read) {
  Json values = Json::array(), words;
  for (const Row& row : rows) {
    Json value = read(row);
    if (value.is_string()) {
      if (std::count(words.begin(), words.end(), value) == 0) words.push_back(value);
      value = std::distance(words.begin(), std::find(words.begin(), words.end(), value));
    }
    values.push_back(std::move(value));
  }
  return {{"values", std::move(values)}, {"words", std::move(words)}};
}

}  // namespace

PairTables::PairTables(const SweepSummary& summary, std::span<const RunMeasure> measures) : sweep_(&summary.sweep) {
  const std::vector<Column> columns = summary_columns(*sweep_);
  const std::set<std::string> shown{"trials", "measure", "verdict", "unclear_because", "wins", "losses", "ties"};
  for (const Column& column : columns) {
    const bool is_ratio =
        column.name.starts_with("speed_up") || (column.name.starts_with("work_speed_up") && summary.shows_work());
    if (!column.side && (is_ratio || shown.contains(column.name))) pair_columns_.push_back(column);
  }

  run_columns_ = {{"trials", [](const PairSide& side) { return side.summary().trials; }},
                  {"batch_size", [](const PairSide& side) { return side.summary().batch_size; }},
                  {"flag", [](const PairSide& side) { return flag_names[static_cast<int>(side.summary().flag)]; }}};
  for (const RunMeasure& measure : measures) {
    for (const std::string end : {"", "_low", "_high"}) {
      if (!end.empty() && !measure.has_limits) break;
      const SideColumn read(columns, measure.column + end);
      // Merits are printed to their late digits, and the page may turn a time into iterations.
      const bool keeps_digits = measure.kind == MeasureStyle::merit || measure.kind == MeasureStyle::time;
      run_columns_.emplace_back(measure.column + end, [=](const PairSide& side) {
        return keeps_digits ? compact_number(read(side)) : printed(read(side));
      });
    }
  }
}

std::size_t PairTables::run_number(const PairSide& side) {
  const auto [known, is_new] = known_summaries_.try_emplace(&side.summary());
  if (!is_new) return known->second;
  Json row;
  for (const auto& [name, read] : run_columns_) row.push_back(read(side));
  const auto [run, is_new_run] = known_runs_.try_emplace(
      {sweep_->run_key(side.summary().place), side.cell->criterion, json_text(row)}, runs_.size());
  if (is_new_run) runs_.push_back(side);
  return known->second = run->second;
}

Json PairTables::pairs_json(const PairList& pairs) {
  Json table;
  for (const int side : {0, 1}) {
    const std::string role = side == 0 ? "baseline" : "challenger";
    table[role + "_place"] = column_json(pairs, [&](const SolverPair& pair) { return pair.place(side); });
    table[role + "_run"] = column_json(pairs, [&](const SolverPair& pair) { return run_number(pair.sides[side]); });
  }
  for (const Column& column : pair_columns_) {
    table[column.name] = column_json(pairs, [&](const SolverPair& pair) {
      const Json value = column.read(*pair.comparison);
      return value.is_number_float() ? printed(value.get<double>()) : value;
    });
  }
  return table;
}

Json PairTables::runs_json() const {
  Json table;
  for (const auto& [name, read] : run_columns_) table[name] = column_json(runs_, read);
  return table;
}

}  // namespace icasweep
