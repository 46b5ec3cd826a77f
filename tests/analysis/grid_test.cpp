#include <fmt/format.h>

#include "analysis/statistics/effects.hpp"
#include "analysis/summary/columns.hpp"
#include "analysis/summary/selection.hpp"
#include "icasweep/error.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

Sweep grid_of(const std::string& axes, const std::string& more = "") {
  return parse_sweep(fmt::format(R"({{"fixed": {{"mixing": [[1, 1], [-1, 1]]}}, "grid": {{{}}}{}}})", axes, more));
}

// Made-up cells of a sweep of two solvers.
struct MadeUpCells {
  std::vector<CellSummary> all;
  CellList list;

  MadeUpCells(const Sweep& sweep, const std::function<void(CellSummary&, const SolverOptions&)>& fill)
      : all(sweep.cell_count()) {
    for (std::int64_t number = 0; CellSummary& cell : all) {
      cell.number = number++;
      cell.trials = 100;
      for (const int solver : {0, 1}) {
        SolverSummary& summary = cell.solvers.emplace_back();
        summary.place = sweep.place(cell.number, solver);
        summary.budget = sweep.budget(summary.place);
        summary.trials = summary.settled = cell.trials;
      }
      fill(cell, sweep.run(cell.place()).options);
      list.push_back(&cell);
    }
  }
};

TEST_CASE("no solver can have the name of a key that stands beside it in the summary's JSON") {
  const Sweep sweep = grid_of(R"("step_size": [1, 3])", R"(, "stop": {"within": 0.1})");
  for (const Column& column : summary_columns(sweep)) {
    if (column.side) continue;
    CAPTURE(column.name);
    CHECK_THROWS_AS(grid_of(R"("step_size": [1, 3])", fmt::format(R"(, "solvers": {{"{}": {{}}}})", column.name)),
                    InputError);
  }
}

std::map<std::string, Effect> effects_of(const std::function<double(double, double)>& logarithm) {
  const Sweep sweep = grid_of(R"("step_size": [1, 3], "kick_size": [1, 3], "whiteness": [false, true])");
  const MadeUpCells cells(sweep, [&](CellSummary& cell, const SolverOptions& options) {
    cell.speed_up = {{std::exp(logarithm(options.step_size - 2, options.kick->size - 2))}, SpeedUpKind::estimate};
  });
  std::map<std::string, Effect> effects;
  for (const Effect& effect : effects_on_speed_up(sweep, cells.list)) effects[effect.parameter] = effect;
  return effects;
}

TEST_CASE("own and total shares are those of the variance") {
  // With x and y each -1 or 1, the terms have variances 9, 1 and 4.
  const auto effects = effects_of([](double x, double y) { return 3 * x + y + 2 * x * y; });
  CHECK(effects.at("step_size").own_share == Approx(9.0 / 14));
  CHECK(effects.at("step_size").total_share == Approx(13.0 / 14));
  CHECK(effects.at("kick_size").own_share == Approx(1.0 / 14));
  CHECK(effects.at("kick_size").total_share == Approx(5.0 / 14));
  CHECK(effects.at("whiteness").total_share == Approx(0).margin(1e-12));

  const auto opposed = effects_of([](double x, double y) { return x * y; });
  CHECK(opposed.at("kick_size").own_share == Approx(0).margin(1e-12));
  CHECK(opposed.at("kick_size").total_share == Approx(1));
}

TEST_CASE("a parameter gets no share from another that is excluded along with it") {
  const Sweep sweep = grid_of(R"("step_size": [1, 3], "kick_size": [1, 2, 3])");
  MadeUpCells cells(sweep, [](CellSummary& cell, const SolverOptions& options) {
    cell.speed_up = {{options.step_size}, SpeedUpKind::estimate};
  });
  cells.list.resize(4);  // the larger step has only the smallest kick
  const std::vector<Effect> effects = effects_on_speed_up(sweep, cells.list);
  CHECK(effects.at(0).parameter == "step_size");
  CHECK(effects.at(0).own_share == Approx(1));
  CHECK(effects.at(1).total_share == Approx(0).margin(1e-9));
}

TEST_CASE("a solver's best settings skip flagged runs, and stay within one budget") {
  const Sweep sweep = grid_of(R"("iterations": [1000, 2000], "step_size": [1, 2, 3])");
  const MadeUpCells cells(sweep, [](CellSummary& cell, const SolverOptions& options) {
    for (SolverSummary& solver : cell.solvers) {
      solver.median.value = (&solver == &cell.baseline() ? 600 : 60) / options.step_size;
      solver.noise_floor = options.step_size / 1000;
      solver.flag = options.step_size == 3 ? Flag::noise_floor : Flag::none;
    }
  });
  std::vector<std::tuple<std::int64_t, std::int64_t, double>> ranks;
  for (const Rank& rank : rank_solvers(sweep, cells.list))
    ranks.emplace_back(rank.problem, rank.cell->number, rank.cost());
  CHECK(ranks == decltype(ranks){{0, 1, 30}, {0, 1, 300}, {1, 4, 30}, {1, 4, 300}});
}

TEST_CASE("conditions choose solvers as they do values") {
  const Sweep sweep =
      grid_of(R"("step_size": [1, 2])", R"(, "solvers": {"a": {}, "b": {"kicks": true}, "c": {"kick_size": 3}})");
  const Selection selection(sweep, {"solver!=b", "step_size>1"});
  std::vector<Place> chosen;
  for (Place place = 0; place < sweep.place_count(); ++place) {
    if (selection.contains(place)) chosen.push_back(place);
  }
  CHECK(chosen == std::vector{sweep.place(1, 0), sweep.place(1, 2)});
  CHECK_THROWS_AS(Selection(sweep, {"solver=d"}), InputError);
}

TEST_CASE("no solver may take a name that a cell of the summary has already") {
  for (const Column& column : summary_columns(grid_of(""))) {
    if (column.side) continue;
    CAPTURE(column.name);
    CHECK_THROWS_AS(grid_of("", fmt::format(R"(, "solvers": {{"{}": {{}}}})", column.name)), InputError);
  }
}

}  // namespace
}  // namespace icasweep
