#include "solver/kernels/scalar.hpp"
#include "solver/setup/dense.hpp"
#include "tests/solver/examples.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;
using AnySize = scalar::LaneLayout<int>;

// The kernel, on a matrix and samples of our choosing.
MatrixXd after_guided_kick(Rule rule, MatrixXd matrix, MatrixXd samples) {
  const AnySize layout{static_cast<int>(matrix.rows())};
  MatrixXd signs = MatrixXd::Ones(layout.size, 4);
  MatrixXd scratch(layout.size, scratch_rows(layout.size));
  const auto count = static_cast<int>(samples.cols());
  double passes = 0;
  scalar::guided_kick<AnySize>(rule, {matrix.data(), layout}, {{signs.data(), layout}},
                               scalar::StoredWindow<AnySize>{{samples.data(), layout}, count}, {count}, true, passes,
                               {{scratch.data(), layout}, scratch_rows(layout.size)});
  return matrix;
}

// J from its definition, for the scores whose q is fixed.
double contrast(Score score, const MatrixXd& unmixing, const MatrixXd& observations) {
  const double gain = score == Score::logistic ? 0.5 : 1;
  const auto cost = [&](double y) {
    return score == Score::cubic ? y * y * y * y / 4 : std::log(std::cosh(gain * y)) / gain;
  };
  return std::log(reference::singular_values(unmixing).prod()) -
         dense::product(unmixing, observations).unaryExpr(cost).sum() / static_cast<double>(observations.cols());
}

TEST_CASE("the guided kick is blind: W and the observations alone give the same jump") {
  const Problem problem{RandomMixing{3, 10}, {-1.2, 3, -0.5}};
  const MatrixXd mixing = mixing_matrix(problem, {});
  const MatrixXd sources = source_batch(problem, {}, 1, 100);
  for (std::size_t score = 0; score < score_names.size(); ++score) {
    for (const bool whiteness : {false, true}) {
      const Rule rule{static_cast<Score>(score), whiteness};
      const MatrixXd blind = after_guided_kick(rule, MatrixXd::Identity(3, 3), dense::product(mixing, sources));
      CHECK(reference::distance(blind, MatrixXd::Identity(3, 3)) > 1);
      // One batch of 100 samples, no movement but the kick's
      const SolverOptions options{.step_size = 0,
                                  .batch_size = 100,
                                  .iterations = 1,
                                  .score = rule.score,
                                  .whiteness = whiteness,
                                  .kick = KickOptions{.kind = KickKind::guided}};
      CHECK(reference::distance(solve(problem, options).unmixing, blind) < 1e-10);
    }
  }
}

TEST_CASE("the guided kick follows the reference until it stops") {
  // The first kick finds a window that is short, full, or long overtaken by the updates.
  for (const double spacing : {1.0, 40.0, 90.0}) {
    for (std::int64_t trial = 0; trial < 6; ++trial) {
      CAPTURE(spacing, trial);
      Run run{
          {RandomMixing{2, 3}, {trial == 5 ? 0 : -1.2}},
          {.step_size = trial % 2 == 0 ? 0.2 : 0.001, .batch_size = 250, .iterations = 400, .whiteness = trial >= 4}};
      run.options.kick = {.kind = KickKind::guided, .times = Schedule([=](std::int64_t k) { return spacing * k; })};
      run.options.precision = Precision::full;
      const reference::Path path = reference::solve(run, {1, trial});
      double worst = 0;
      solve(run.problem, run.options, {1, trial}, [&](const Iterate& now) {
        worst = std::max(worst, reference::distance(now.unmixing, path.unmixing.at(now.iteration)));
      });
      CHECK(worst < 1e-10);
    }
  }
}

TEST_CASE("the guided kick never lowers the contrast on its window") {
  int raised = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Score score = std::array{Score::cubic, Score::tanh, Score::logistic}[trial % 3];
    const Problem problem{RandomMixing{2 + trial % 4, 5}, {std::array{-2.0, -1.2, 0.0, 3.0, 20.0}[trial % 5]}};
    const MatrixXd x = dense::product(mixing_matrix(problem, {1, trial}), source_batch(problem, {1, trial}, 1, 70));
    MatrixXd unmixing = MatrixXd::Identity(x.rows(), x.rows());
    for (int kick = 0; kick < 4; ++kick) {
      const double before = contrast(score, unmixing, x);
      unmixing = after_guided_kick({score, false}, unmixing, x);
      const double gain = contrast(score, unmixing, x) - before;
      REQUIRE(gain > -1e-12);
      raised += gain > 1e-6 ? 1 : 0;
    }
  }
  CHECK(raised > 100);
}

TEST_CASE("the guided kick acts only at kick times, and fades") {
  Run run = examples::paper(3)[1];
  run.options.iterations = 6000;
  run.options.kick->kind = KickKind::guided;
  run.options.kick->times = Schedule([](std::int64_t k) { return 5.0 * k; });
  std::vector<std::int64_t> jumps;
  solve(run.problem, run.options, {}, [&](const Iterate& now) {
    if (!now.kick_change.isZero(0)) jumps.push_back(now.iteration);
  });
  REQUIRE(jumps.size() >= 3);
  for (const std::int64_t iteration : jumps) CHECK(iteration % 5 == 0);
  CHECK(jumps.back() < 2500);
}

TEST_CASE("the guided kick settles ten times sooner than either rival, and as closely") {
  std::vector<std::vector<Run>> problems{examples::paper(1), examples::paper(2), examples::paper(3)};
  for (const auto& [score, kurtosis] :
       {std::pair(Score::cubic, std::vector{-1.2}), std::pair(Score::tanh, std::vector{3.0}),
        std::pair(Score::extended, std::vector{3.0, -1.2, 3.0})}) {
    problems.push_back(examples::paper(3));
    for (Run& run : problems.back()) {
      run.problem = {RandomMixing{3, 30}, kurtosis};
      run.options.score = score;
    }
  }
  constexpr int trials = 64;
  for (std::vector<Run>& runs : problems) {
    CAPTURE(&runs - problems.data());
    runs.push_back(runs[1]);
    runs[2].options.kick->kind = KickKind::guided;
    const TileResults tile = solve_tile(runs, 5, {0, trials}).value();
    const auto median = [&](std::size_t run, double TrialSummary::* measure) {
      return examples::sorted(tile, run, 3, measure)[trials / 2];
    };
    const auto best_rival = [&](double TrialSummary::* measure) {
      return std::min({median(0, measure), median(1, measure), 20000.0});
    };
    CHECK(median(2, &TrialSummary::settled_at) <= best_rival(&TrialSummary::settled_at) / 10);
    CHECK(median(2, &TrialSummary::final_ici) <= 1.5 * best_rival(&TrialSummary::final_ici));
    CHECK(std::isfinite(examples::sorted(tile, 2, 3, &TrialSummary::settled_at).back()));
  }
}

}  // namespace
}  // namespace icasweep
