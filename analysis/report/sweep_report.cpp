

#include <algorithm>
#include <numeric>

#include "analysis/report/page.hpp"
#include "analysis/statistics/effects.hpp"
#include "analysis/summary/columns.hpp"

#include "analysis/summary/phrases.hpp"
#include "analysis/summary/summary.hpp"
#include "experiments/build_info.hpp"

namespace icasweep {

namespace {

// The grid may take up to its share of the page's data, and the cells' traces take what is left.
constexpr std::size_t page_data_bytes = 9'000'000;
constexpr std::size_t grid_bytes = 5'500'000;
constexpr std::size_t most_grid_cells = 50'000;
constexpr std::size_t longest_sweep_text = 200'000;
constexpr std::size_t most_levels_drawn = 24;
constexpr std::int64_t most_problems_ranked = 50;

Json findings_json(const Sweep& sweep, const Findings& findings) {
  Json details = Json::array();
  for (const Finding& finding : findings.details) {
    Json& entry = details.emplace_back(Json{{"text", finding.text}});
    if (!finding.cell || sweep.axes().empty()) continue;
    entry.update({{"place", finding.cell->place()}, {"settings", sweep.describe_cell(finding.cell->number)}});
  }
  return {{"headline", findings.headline},
          {"details", details},
          {"cautions", findings.cautions},
          {"commands", findings.commands}};
}

Json effects_json(const Sweep& sweep, const CellList& cells) {
  Json by_outcome;
  for (std::size_t outcome = 0; outcome < outcome_names.size(); ++outcome) {
    Json& list = by_outcome[std::string(outcome_names[outcome])] = Json::array();
    for (Effect& effect : main_effects(sweep, cells, static_cast<Outcome>(outcome))) {
      const std::size_t level_count = effect.levels.size();
      effect.levels.resize(std::min(level_count, most_levels_drawn));
      effect.means.resize(effect.levels.size());
      list.push_back({{"parameter", effect.parameter},
                      {"own", effect.own_share},
                      {"total", effect.total_share},
                      {"levelCount", level_count},
                      {"levels", effect.levels},
                      {"means", effect.means}});
    }
  }
  return by_outcome;
}

Json provenance_json(const ResultsReader& results, const std::filesystem::path& file,
                     const std::vector<std::string>& where) {
  Json writers = Json::array();
  for (const WriterRecord& writer : results.writers()) {
    writers.push_back({{"started", writer.started},
                       {"host", writer.host},
                       {"workers", writer.workers},
                       {"seconds", writer.wall_seconds},
                       {"build", writer.build}});
  }
  const std::string& sweep_text = results.sweep().resolved_json();
  return {{"file", file.filename().string()},
          {"where", where},

          {"build", build_description()},
          {"writers", writers},
          {"sweepText", sweep_text.size() <= longest_sweep_text ? Json(Json::parse(sweep_text).dump(1)) : Json()}};
}

Json parameters_json(const Sweep& sweep, const Selection& selection) {
  Json list = Json::array();
  for (const GridParameter& parameter : sweep.grid_parameters(true)) {
    const std::vector<std::size_t>& indices = selection.along(parameter.axis);
    Json labels = Json::array();
    for (const std::size_t index : indices) labels.push_back(parameter.coordinate->values[index].label);
    Json entry{{"name", parameter.name()}, {"axis", parameter.axis}, {"labels", std::move(labels)}};
    if (!parameter.is_member) {
      entry.update({{"indices", indices}, {"stride", parameter.stride}, {"size", parameter.size()}});
    } else if (parameter.coordinate->numeric()) {
      for (const std::size_t index : indices) {
        entry["numbers"].push_back(to_digits(*parameter.coordinate->values[index].number, 4));
      }
    }
    list.push_back(std::move(entry));
  }
  return list;
}

// Some of the summary's columns. Those of the two solvers start with 0_ and 1_, and a word is stored as its place in a
// list.
Json columns_json(const Sweep& sweep, const CellList& cells, bool with_work) {
  Json table;
  for (const CellSummary* cell : cells) table["place"]["values"].push_back(cell->place());
  for (const Column& column : summary_columns(sweep)) {
    const auto has = [&](std::string_view part) { return column.name.find(part) != std::string::npos; };
    const bool is_limit = has("_low") || has("_high");
    const bool of_solver = has("_share") || ((has("median_settled_at") || has("median_time_to")) && !has("samples")) ||
                           has("median_mean") || column.name == "agreement" ||
                           ((has("median_final") || has("median_work")) && !is_limit);
    if (column.side ? !of_solver
                    : has("p_value") || has("pending") || has("skipped") || has("floor") || has("diverges"))
      continue;
    if (has("work_") && !with_work) continue;
    Json& entry = table[(column.side ? fmt::format("{}_", *column.side) : "") + column.name];
    Json values, words;
    for (const CellSummary* cell : cells) {
      Json value = column.read(*cell);
      // Only a contrast is negative, and contrasts differ in their late digits.
      if (value.is_number_float() && value < 100) value = to_digits(value, value < 0 ? 6 : 4);
      if (value.is_string() && std::count(words.begin(), words.end(), value) == 0) words.push_back(value);
      values.push_back(
          value.is_string() ? Json(std::distance(words.begin(), std::find(words.begin(), words.end(), value))) : value);
    }
    entry = {{"values", std::move(values)}, {"words", std::move(words)}};
  }
  return table;
}

Json ranking_json(const SweepSummary& summary) {
  Json rows = Json::array();
  for (const Rank& rank : summary.ranking) {
    if (rank.problem >= most_problems_ranked) break;
    rows.push_back({{"problem", rank.problem},
                    {"flag", flag_names[static_cast<int>(rank.flag)]},
                    {"solver", summary.sweep.solver_name(rank.solver->place)},
                    {"place", rank.cell->place()},
                    {"heading", phrase::cost_heading(rank.criterion)},
                    {"cost", phrase::cost(rank, summary.is_race())},
                    {"work", phrase::count(rank.work())},
                    {"settings", rank.flagged() ? Json() : Json(phrase::settings(summary.sweep, rank.solver->place))}});
  }
  return rows;
}

// Thins the selection until its cells fit, keeping the one with which the page opens.
Json grid_json(SweepSummary& summary, Place opening) {
  const Sweep& sweep = summary.sweep;
  Selection& selection = summary.selection;
  for (;; selection.thin(opening)) {
    const CellList cells = selection.among(summary.all);
    if (cells.size() > most_grid_cells) continue;
    Json grid{{"parameters", parameters_json(sweep, selection)},
              {"columns", columns_json(sweep, cells, summary.shows_work())}};
    if (cells.size() == 1 || json_text(grid).size() <= grid_bytes) return grid;
  }
}

// Those that the findings name come first. The rest are in an order of which any beginning is spread over the grid.
CellList in_order_of_interest(const CellList& cells, const CellList& named, const Selection& selection) {
  CellList ordered;
  std::copy_if(named.begin(), named.end(), std::back_inserter(ordered),
               [&](const CellSummary* cell) { return selection.contains(cell->place()); });
  auto step = static_cast<std::size_t>(0.618 * static_cast<double>(cells.size()));
  while (std::gcd(step, cells.size()) != 1) ++step;
  for (std::size_t turn = 0; turn < cells.size(); ++turn) {
    const CellSummary* cell = cells[turn * step % cells.size()];
    if (std::find(named.begin(), named.end(), cell) == named.end()) ordered.push_back(cell);
  }
  return ordered;
}

// Those that the findings name; failing that, the one in which most trials settle.
CellList cells_named(const Findings& findings, const CellList& cells) {
  CellList named;
  for (const Finding& finding : findings.details) {
    if (finding.cell && std::find(named.begin(), named.end(), finding.cell) == named.end())
      named.push_back(finding.cell);
  }
  const auto fewer_settle = [](const CellSummary* a, const CellSummary* b) {
    return std::pair(a->challenger().settled, a->trials) < std::pair(b->challenger().settled, b->trials);
  };
  return named.empty() ? CellList{*std::max_element(cells.begin(), cells.end(), fewer_settle)} : named;
}

}  // namespace

Json sweep_report(const std::filesystem::path& file, SummaryOptions options) {
  const ResultsReader results(latest_files(file));
  const Sweep& sweep = results.sweep();
  options.curve_points = sweep.place_count() <= 400 ? 200 : sweep.place_count() <= 40'000 ? 50 : 20;
  SweepSummary summary(results, options);
  const CellList named = cells_named(summary.findings, summary.chosen);

  std::vector<std::string_view> criteria;
  for (const Criterion criterion : criteria_of(summary.chosen))
    criteria.push_back(criterion_names[static_cast<int>(criterion)]);

  Json data{{"title", sweep.name()},
            {"sweep", describe_sweep(sweep)},
            {"trialsText", sweep.describe_trials()},
            {"criteria", criteria},
            {"showsWork", summary.shows_work()},
            {"cellCount", summary.chosen.size()},
            {"openingPlace", named.front()->place()},
            {"curvePoints", options.curve_points},
            {"findings", findings_json(sweep, summary.findings)},
            {"ranking", ranking_json(summary)},
            {"effects", effects_json(sweep, summary.chosen)},
            {"provenance", provenance_json(results, file, options.where)}};
  data["sweep"]["seed"] = std::to_string(sweep.seed());  // JavaScript's numbers would round it
  for (const Setting& setting : sweep.fixed_settings())
    data["sweep"]["fixed"][setting.name] = number_or_label(setting.value);
  if (sweep.dataset()) data["sweep"]["data"] = sweep.dataset()->key();
  for (int solver = 0; solver < sweep.solver_count(); ++solver)
    data["solvers"].push_back(phrase::with_solver(sweep, sweep.place(0, solver)));
  for (const Measure& measure : summarised_measures(sweep.judge())) {
    if (!measure.is_count())
      data["measures"].push_back({{"name", measure.name}, {"merit", measure.kind == Measure::Kind::merit}});
  }
  for (std::size_t flag = 0; flag < flag_names.size(); ++flag) {
    data["flagReasons"][std::string(flag_names[flag])] = flag_reason(static_cast<Flag>(flag));
  }
  data["grid"] = grid_json(summary, named.front()->place());
  const std::size_t room = page_data_bytes - std::min(json_text(data).size(), page_data_bytes);
  data["traces"] =
      traces_json(results, in_order_of_interest(summary.selection.among(summary.all), named, summary.selection), room);
  return data;
}

}  // namespace icasweep
