#include <algorithm>
#include <numbers>

#include "analysis/report/page.hpp"
#include "analysis/report/sweep/measure_effects.hpp"
#include "analysis/report/sweep/pair_tables.hpp"
#include "analysis/report/sweep/run_traces.hpp"
#include "analysis/summary/phrases.hpp"
#include "experiments/build_info.hpp"

namespace icasweep {

namespace {

// The grid may take up to its share of the page's data, and the runs' traces take what is left.
constexpr std::size_t page_data_bytes = 9'300'000;
constexpr std::size_t grid_bytes = 7'100'000;
constexpr std::size_t most_grid_cells = 50'000;
constexpr std::size_t longest_sweep_text = 200'000;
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
  for (const GridParameter& parameter : sweep.grid_parameters()) {
    const std::vector<std::size_t>& indices = selection.along(parameter.axis);
    Json labels = Json::array();
    for (const std::size_t index : indices) labels.push_back(parameter.coordinate->values[index].label);
    Json entry{{"name", parameter.name()}, {"axis", parameter.axis}, {"labels", std::move(labels)}};
    if (!parameter.is_member) {
      entry.update({{"indices", indices}, {"stride", parameter.stride}, {"size", parameter.size()}});
    } else if (parameter.coordinate->numeric()) {
      for (const std::size_t index : indices)
        entry["numbers"].push_back(drawn(*parameter.coordinate->values[index].number, 6));
    }
    list.push_back(std::move(entry));
  }
  return list;
}

// Those that --where leaves, and the first.
Json solvers_json(const Sweep& sweep, const Selection& selection) {
  Json list;
  for (int solver = 0; solver < sweep.solver_count(); ++solver) {
    if (solver > 0 && std::ranges::count(selection.solvers(), solver) == 0) continue;
    const Place place = sweep.place(0, solver);
    list.push_back(
        {{"number", solver}, {"name", sweep.solver_name(place)}, {"phrase", phrase::with_solver(sweep, place)}});
  }
  return list;
}

// The varied parameters on which a run depends, as "name=value": those that tuning may change, or those of the problem.
std::vector<std::string> varied_settings(const Sweep& sweep, Place place, bool tuned) {
  const std::vector<GridParameter> varied = sweep.grid_parameters();
  std::vector<std::string> texts;
  for (const auto& [name, value, role] : sweep.settings(place)) {
    if ((role == Role::solver || role == Role::kick) == tuned &&
        std::ranges::count(varied, name, &GridParameter::name) > 0)
      texts.push_back(name + '=' + value.label);
  }
  return texts;
}

Json ranking_json(const SweepSummary& summary, std::span<const Rank> ranking) {
  const Sweep& sweep = summary.sweep;
  Json problems = Json::array();
  for (const Rank& rank : ranking) {
    if (rank.problem == std::ssize(problems)) {
      problems.push_back({{"settings", varied_settings(sweep, rank.cell->number, false)},
                          {"budget", rank.solver->budget},
                          {"measure", criterion_names[static_cast<int>(rank.criterion)]},
                          {"heading", phrase::cost_heading(rank.criterion)}});
    }
    Json entry{{"solver", sweep.solver_of(rank.solver->place)}, {"cell", rank.cell->number}};
    if (rank.flagged()) {
      entry["passedOver"] = rank.reason();
    } else {
      const Median median = rank.solver->median_by(rank.criterion);
      entry.update({{"median", printed(median.value)},
                    {"low", printed(median.low)},
                    {"high", printed(median.high)},
                    {"work", printed(rank.work())},
                    {"settings", varied_settings(sweep, rank.solver->place, true)}});
    }
    problems.back()["ranks"].push_back(std::move(entry));
  }
  return problems;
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

// The pairs that the page holds, and their tables.
struct PageGrid {
  PairList in_cells;
  PairTables tables;
  Json json;
};

// Drops the later baselines, and then thins the selection, until the rest fits. The opening pair stays.
PageGrid fitted_grid(const SweepSummary& summary, std::span<const RunMeasure> measures,
                     std::span<const PairList> by_baseline, const PairList& at_best, Place opening) {
  for (Selection selection = summary.selection;;) {
    PageGrid grid{{}, PairTables(summary, measures), {}};
    std::ranges::copy_if(by_baseline.front(), std::back_inserter(grid.in_cells),
                         [&](const SolverPair& pair) { return selection.contains(pair.place(1)); });
    for (const PairList& pairs : by_baseline.subspan(1)) std::ranges::copy(pairs, std::back_inserter(grid.in_cells));
    if (grid.in_cells.size() <= most_grid_cells) {
      grid.json["parameters"] = parameters_json(summary.sweep, selection);
      grid.json["pairs"] = grid.tables.pairs_json(grid.in_cells);
      grid.json["bestPairs"] = grid.tables.pairs_json(at_best);
      grid.json["runs"] = grid.tables.runs_json();
      if (grid.in_cells.size() == 1 || json_text(grid.json).size() <= grid_bytes) return grid;
    }
    if (by_baseline.size() == 1) selection.thin(opening);
    by_baseline = by_baseline.first((by_baseline.size() + 1) / 2);
  }
}

// The runs whose curves are wanted most: those that the findings name, those at their best settings, and then whole
// cells, in an order of which any beginning is spread over the grid.
std::vector<std::size_t> in_order_of_interest(const Sweep& sweep, PageGrid& grid, const CellList& named,
                                              const PairList& at_best) {
  std::vector<std::size_t> runs;
  const auto add = [&](const SolverPair& pair) {
    for (const PairSide& side : pair.sides) runs.push_back(grid.tables.run_number(side));
  };
  for (const CellSummary* cell : named) {
    if (std::ranges::count(grid.in_cells, cell, &SolverPair::comparison) > 0) add(SolverPair::of(*cell));
  }
  std::ranges::for_each(at_best, add);
  PairList pairs = grid.in_cells;
  const auto golden_turn = [&](const SolverPair& pair) {
    return std::fmod(std::numbers::phi * static_cast<double>(sweep.cell_of(pair.place(0))), 1);
  };
  std::ranges::stable_sort(pairs, {}, golden_turn);
  std::ranges::for_each(pairs, add);
  return runs;
}

}  // namespace

Json sweep_report(const std::filesystem::path& file, SummaryOptions options) {
  const ResultsReader results(latest_files(file));
  const Sweep& sweep = results.sweep();
  options.curve_points = sweep.place_count() <= 400 ? 200 : sweep.place_count() <= 40'000 ? 50 : 20;
  const SweepSummary summary(results, options);
  const CellList named = cells_named(summary.findings, summary.chosen);
  const std::vector<RunMeasure> measures = run_measures(summary);
  const std::span ranking(summary.ranking.begin(),
                          std::ranges::lower_bound(summary.ranking, most_problems_ranked, {}, &Rank::problem));
  PairJudge judge(results, summary, options.curve_points);
  const std::vector<PairList> by_baseline = judge.by_baseline();
  const PairList at_best = judge.at_best_settings(ranking);

  Json data{{"title", sweep.name()},
            {"sweep", describe_sweep(sweep)},
            {"trialsText", sweep.describe_trials()},
            {"isRace", summary.is_race()},
            {"solvers", solvers_json(sweep, summary.selection)},
            {"solverCount", sweep.solver_count()},
            {"placeStride", sweep.cell_count()},
            {"cellCount", summary.chosen.size() / summary.selection.solvers().size()},
            {"openingPlace", named.front()->place()},
            {"curvePoints", options.curve_points},
            {"findings", findings_json(sweep, summary.findings)},
            {"ranking", ranking_json(summary, ranking)},
            {"problemCount", summary.ranking.empty() ? 0 : summary.ranking.back().problem + 1},
            {"effects", measure_effects_json(summary, measures, by_baseline)},
            {"provenance", provenance_json(results, file, options.where)}};
  data["sweep"]["seed"] = std::to_string(sweep.seed());  // JavaScript's numbers would round it
  for (const Setting& setting : sweep.fixed_settings())
    data["sweep"]["fixed"][setting.name] = number_or_label(setting.value);
  if (sweep.dataset()) data["sweep"]["data"] = sweep.dataset()->key();
  for (const RunMeasure& measure : measures)
    data["measures"].push_back(
        {{"column", measure.column}, {"kind", measure_style_names[static_cast<int>(measure.kind)]}});
  for (std::size_t flag = 0; flag < flag_names.size(); ++flag) {
    data["flagReasons"][std::string(flag_names[flag])] = flag_reason(static_cast<Flag>(flag));
  }
  PageGrid grid = fitted_grid(summary, measures, by_baseline, at_best, named.front()->place());
  data["grid"] = std::move(grid.json);
  const std::size_t room = page_data_bytes - std::min(json_text(data).size(), page_data_bytes);
  const std::vector<std::size_t> order = in_order_of_interest(sweep, grid, named, at_best);
  data["traces"] = traces_json(results, grid.tables.runs(), order, room);
  return data;
}

}  // namespace icasweep
