#include "analysis/summary/columns.hpp"

#include <algorithm>
#include <set>

#include "icasweep/error.hpp"

namespace icasweep {
namespace {

using Cell = const CellSummary&;

template <class Read>
void add_estimate(std::vector<Column>& columns, std::optional<int> side, const std::string& name, bool smallest_first,
                  Read read, bool is_float = false) {
  for (const auto& part : {std::pair("", &Estimate::value), {"_low", &Estimate::low}, {"_high", &Estimate::high}}) {
    const auto read_part = [=, member = part.second](Cell cell) {
      return compact_number(is_float ? single_precision(read(cell).*member) : read(cell).*member);
    };
    columns.push_back({side, name + part.first, read_part, smallest_first});
  }
}

void add_pair_columns(std::vector<Column>& columns, const Sweep& sweep) {
  const auto add = [&](const std::string& name, auto read) {
    columns.push_back({{}, name, read, name.ends_with("p_value") || name == "noise_floor"});
  };

  add("trials", [](Cell cell) { return cell.trials; });
  add("pending", [](Cell cell) { return cell.pending; });
  if (sweep.stop()) add("skipped", [](Cell cell) { return cell.skipped; });
  add("measure", [](Cell cell) { return name_of(cell.criterion); });
  if (sweep.solver_count() > 1) {
    add("verdict", [](Cell cell) { return name_of(cell.verdict); });
    add("unclear_because", [](Cell cell) { return name_of(cell.doubt); });
    add_estimate(columns, {}, "speed_up", false, [](Cell cell) { return Estimate(cell.speed_up); });
    add("speed_up_kind", [](Cell cell) { return name_of(cell.speed_up.kind); });
    add_estimate(columns, {}, "work_speed_up", false, [](Cell cell) { return Estimate(cell.work_speed_up()); });
    add("work_speed_up_kind", [](Cell cell) { return name_of(cell.work_speed_up().kind); });
    add("wins", [](Cell cell) { return cell.sooner.wins; });
    add("losses", [](Cell cell) { return cell.sooner.losses; });
    add("ties", [](Cell cell) { return cell.ties(); });
    add("p_value", [](Cell cell) { return compact_number(cell.p_value); });
    add("adjusted_p_value", [](Cell cell) { return compact_number(cell.adjusted_p_value); });
    add("diverges_more", [](Cell cell) { return cell.diverges_more; });
  }
  add("flag", [](Cell cell) { return name_of(cell.flag().flag); });
  add("noise_floor", [](Cell cell) { return cell.flag().noise_floor; });
}

void add_solver_columns(std::vector<Column>& columns, int side, const Sweep& sweep) {
  const Judge judge = sweep.judge();
  add_estimate(columns, side, "settled_share", false, [=](Cell cell) { return cell.solvers[side].settled_share(); });
  add_estimate(columns, side, "diverged_share", false, [=](Cell cell) { return cell.solvers[side].diverged_share(); });
  for (std::size_t level = 0; level < quantile_names.size(); ++level) {
    for (std::size_t index = 0; const Measure& measure : summarised_measures(judge)) {
      const std::string name = std::string(quantile_names[level]).append("_").append(measure.name);
      const auto read = [=, at = index++](Cell cell) { return cell.solvers[side].details->measures[at][level]; };
      add_estimate(columns, side, name, measure.kind != Measure::Kind::merit, read,
                   measure.kind != Measure::Kind::time);
      if (measure.kind != Measure::Kind::time) continue;
      add_estimate(columns, side, name + "_samples", true,
                   [=](Cell cell) { return read(cell).times(cell.solvers[side].batch_size); });
    }
  }
  if (sweep.gives("jump_at")) {
    const auto in_samples = [=](Cell cell) {
      return Estimate(cell.solvers[side].median_by(Criterion::time_to_recover));
    };
    add_estimate(columns, side, "median_time_to_recover", true,
                 [=](Cell cell) { return in_samples(cell).over(cell.solvers[side].batch_size); });
    add_estimate(columns, side, "median_time_to_recover_samples", true, in_samples);
  }
  if (judge != Judge::held_out) return;
  const auto add = [&](const char* name, auto read) {
    columns.push_back({side, name, [=](Cell cell) { return read(cell.solvers[side].details->agreement); }});
  };
  add("agreement", [](const Agreement& agreement) { return single_precision(agreement.mean()); });
  add("least_agreement", [](const Agreement& agreement) { return single_precision(agreement.least()); });
  add("agreement_trials", [](const Agreement& agreement) { return agreement.trials; });
  add("cluster_quality", [](Agreement agreement) {
    std::ranges::transform(agreement.quality, agreement.quality.begin(), single_precision);
    return agreement.quality;
  });
}

}  // namespace

std::string Column::full_name(const Sweep& sweep) const {
  if (!side) return name;
  const std::string role = *side == 0 ? "baseline" : "challenger";
  return (sweep.names_solvers() ? role : sweep.solvers().values[*side].label) + '_' + name;
}

std::vector<Column> summary_columns(const Sweep& sweep) {
  std::vector<Column> columns;
  add_pair_columns(columns, sweep);
  for (int side = 0; side < std::min(2, sweep.solver_count()); ++side) add_solver_columns(columns, side, sweep);
  return columns;
}

std::vector<std::string> around_grid(const Sweep& sweep, std::vector<std::string> before,
                                     const std::vector<std::string>& after) {
  std::set<std::string> ours(before.begin(), before.end());
  ours.insert(after.begin(), after.end());
  std::set<std::string> taken = ours;
  for (const GridParameter& parameter : sweep.grid_parameters()) taken.insert(parameter.name());
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    std::string& name = before.emplace_back(parameter.name());
    while (ours.contains(parameter.name()) && !taken.insert(name).second) name.insert(0, "grid_");
  }
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

std::vector<Column> table_columns(const Sweep& sweep) {
  std::vector<Column> table{{{}, "", [](Cell cell) { return cell.number; }}};
  for (const GridParameter& parameter : sweep.grid_parameters())
    table.push_back({{}, "", [=](Cell cell) { return number_or_label(parameter.value_in(cell.number)); }});
  std::vector<std::string> names{"baseline", "challenger"};
  names.resize(sweep.names_solvers() ? std::min(2, sweep.solver_count()) : 0);
  for (std::size_t side = 0; side < names.size(); ++side)
    table.push_back({{}, "", [=](Cell cell) { return sweep.solver_name(cell.solvers[side].place); }});
  for (const Column& column : summary_columns(sweep)) names.push_back(table.emplace_back(column).full_name(sweep));
  names = around_grid(sweep, {"cell"}, names);
  for (std::size_t index = 0; index < table.size(); ++index) table[index].name = names[index];
  return table;
}

Column sort_column(const Sweep& sweep, const std::string& name) {
  const std::vector<Column> columns = summary_columns(sweep);
  // A solver's column with no prefix is the last solver's.
  const auto named = std::find_if(columns.rbegin(), columns.rend(), [&](const Column& candidate) {
    return candidate.full_name(sweep) == name || candidate.name == name;
  });
  if (named != columns.rend()) return *named;
  throw InputError("--sort " + name +
                   ": there is no such column. Name one of the summary's table, such as diverged_share or "
                   "median_settled_at_samples");
}

void sort_cells(const Sweep& sweep, CellList& cells, const std::string& column, bool reverse,
                std::optional<std::int64_t> top) {
  const Column named = sort_column(sweep, column);
  // The budget, whether the value is unknown, and the value.
  std::vector<std::pair<std::tuple<std::int64_t, bool, double>, const CellSummary*>> keyed;
  for (const CellSummary* cell : cells) {
    const Json value = named.read(*cell);
    if (value.is_string() || value.is_array()) throw InputError("--sort " + column + ": that column holds no number");
    const double key =
        (named.smallest_first != reverse ? 1 : -1) * (value.is_boolean() ? value.get<bool>() : value.get<double>());
    keyed.push_back(
        {{named.side ? -cell->solvers[*named.side].budget : 0, std::isnan(key), std::isnan(key) ? 0 : key}, cell});
  }
  std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });
  cells.clear();
  for (std::int64_t at = 0; at < std::ssize(keyed); ++at) {
    if (!top || at < *top || std::get<0>(keyed[at - *top].first) != std::get<0>(keyed[at].first))
      cells.push_back(keyed[at].second);
  }
}

}  // namespace icasweep
