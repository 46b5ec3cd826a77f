// The stopping rules, on made-up trials whose true medians are known.

#include <fmt/format.h>

#include <random>

#include "analysis/statistics/looks.hpp"
#include "analysis/statistics/stopping_rule.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

constexpr double true_median = 10'000;

// Theory flags none of these steps.
Sweep stopping_sweep(std::string_view stop, int solvers, int cells, int trials = 20'000) {
  return parse_sweep(fmt::format(
      R"({{"stop": {}, "trials": {}, "iterations": 1000000, {} "fixed": {{"mixing": [[1, 0], [0, 1]], "batch_size": 1}},
          "grid": {{"step_size": {{"linspace": [1e-5, 2e-5, {}]}}}}}})",
      stop, trials, solvers == 1 ? R"("solvers": {"alone": {}},)" : "", cells));
}

// Log-normal times, of which a share of the variance is common to the solvers of a cell.
struct Simulation {
  Sweep sweep;
  double spread;
  double common = 0;
  std::function<double(Place)> median = [](Place) { return true_median; };
  std::mt19937_64 random{1};
  std::vector<SolverTrials> trials{};

  std::unique_ptr<StoppingRule> run() {
    auto rule = std::make_unique<StoppingRule>(sweep);
    std::normal_distribution<double> normal;
    std::vector<std::vector<double>> shared(sweep.cell_count());
    trials.resize(sweep.place_count());
    for (SolverTrials& each : trials) each.reset(Judge::known_sources, 0);
    for (std::vector<Place> raised = rule->decide(); !raised.empty(); raised = rule->decide()) {
      for (const Place place : raised) {
        std::vector<double>& of_cell = shared[sweep.cell_of(place)];
        for (std::int64_t trial = trials[place].size(); trial < rule->wanted(place); ++trial) {
          if (trial == std::ssize(of_cell)) of_cell.push_back(normal(random));
          const double z = std::sqrt(common) * of_cell[trial] + std::sqrt(1 - common) * normal(random);
          const double time = std::round(median(place) * std::exp(spread * z));
          const TrialSummary result{time == never ? Status::unsettled : Status::settled, time, time};
          trials[place].add(result);
          rule->add(place, trial, result);
        }
      }
    }
    REQUIRE(rule->finished());
    return rule;
  }

  // As `summary` has them.
  std::vector<CellSummary> cells() {
    CellSummariser summarise(sweep, misses_of_cells(sweep), {});
    std::vector<CellSummary> all;
    std::vector<Comparison*> comparisons;
    all.reserve(sweep.cell_count());
    for (Place cell = 0; cell < sweep.cell_count(); ++cell) {
      const Place last = sweep.place(cell, sweep.solver_count() - 1);
      const TrialRange both{0, std::min(trials[cell].size(), trials[last].size())};
      const SolverTrials baseline = trials[cell].part(both), challenger = trials[last].part(both);
      all.push_back(last == cell ? summarise.alone(cell, baseline) : summarise.pair(last, baseline, challenger));
      comparisons.push_back(&all.back());
    }
    judge_together(comparisons, count_looks(sweep));
    return all;
  }
};

bool holds(const Estimate& estimate, double truth) { return estimate.low <= truth && truth <= estimate.high; }

TEST_CASE("rounds grow by a third or a half") {
  std::vector<std::int64_t> sizes{0};
  while (sizes.size() < 8) sizes.push_back(round_after(sizes.back()));
  CHECK(sizes == std::vector<std::int64_t>{0, 8, 12, 16, 24, 32, 48, 64});
  CHECK(round_after(100) == 128);
}

// With 4,000 cells, a share of 95% has the standard error 0.35%.
TEST_CASE("intervals that end their own cells still hold 95% of the time") {
  const int solvers = GENERATE(1, 2);
  const double spread = GENERATE(0.08, 0.13, 0.2);
  const double ratio = GENERATE(1.0, 1.5);
  Simulation simulation{stopping_sweep(R"({"within": 0.05})", solvers, 4000), spread,
                        solvers == 1 || ratio == 1 ? 0 : 0.7};
  simulation.median = [&](Place place) { return place < 4000 ? ratio * true_median : true_median; };
  simulation.run();
  double covered = 0, widest = 0;
  for (const CellSummary& cell : simulation.cells()) {
    const Estimate estimate = solvers == 1 ? Estimate(cell.baseline().median) : Estimate(cell.speed_up);
    widest = std::max({widest, estimate.high / estimate.value, estimate.value / estimate.low});
    covered += holds(estimate, solvers == 1 ? ratio * true_median : ratio) / 4000.0;
  }
  CAPTURE(solvers, spread, ratio);
  CHECK(widest <= 1.05 + 1e-12);
  CHECK(covered == Approx(0.97).margin(0.025));
}

TEST_CASE("equal solvers seldom get a verdict, wherever their cells end") {
  const auto [stop, cells] =
      GENERATE(std::pair(R"({"within": 0.05})", 1), std::pair(R"({"within": 0.3})", 1), std::pair(R"("race")", 4));
  Simulation simulation{stopping_sweep(stop, 2, cells, 256), 0.5};
  int false_sweeps = 0;
  for (int sweep = 0; sweep < 1000; ++sweep) {
    simulation.run();
    false_sweeps += std::ranges::any_of(simulation.cells(),
                                        [](const CellSummary& cell) { return cell.adjusted_p_value <= error_rate; });
  }
  CHECK(false_sweeps <= 50);
}

TEST_CASE("a cell ends soon once it is clear that nothing settles") {
  Simulation simulation{stopping_sweep(R"({"within": 0.05})", 2, 1), 0.3};
  simulation.median = [](Place) { return never; };
  CHECK(simulation.run()->wanted(0) == 96);
}

TEST_CASE("a race finds a good setting, and its figures are free of the luck that chose it") {
  constexpr int races = 400, settings = 50;
  Simulation simulation{stopping_sweep(R"("race")", 1, settings, 1000), 0.3};
  simulation.median = [](Place place) { return true_median * std::pow(1.02, std::abs(place - 20)); };
  double near_best = 0, covered = 0, cells_covered = 0, bias = 0, trials = 0;
  for (int race = 0; race < races; ++race) {
    const std::vector<Winner> winners = simulation.run()->winners();
    const SolverSummary& winner = winners.at(0).figures.baseline();
    const double truth = simulation.median(winner.place);
    near_best += (truth <= 1.05 * true_median) / double{races};
    covered += holds(winner.median, truth) / double{races};
    bias += std::log(winner.median.value / truth) / races;
    for (const CellSummary& cell : simulation.cells()) {
      cells_covered += holds(cell.baseline().median, simulation.median(cell.number)) / double{races * settings};
      trials += static_cast<double>(cell.trials) / (races * settings);
    }
  }
  CHECK(near_best > 0.9);
  CHECK(covered > 0.93);  // its standard error is 1%
  CHECK(cells_covered > 0.95);
  CHECK(std::abs(bias) < 0.003);
  CHECK(trials < 150);  // of 1,000, on a grid this flat
}

}  // namespace
}  // namespace icasweep
