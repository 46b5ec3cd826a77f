// The algorithms other than infomax, and the work that each does.

#include "tests/solver/examples.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;

template <class Check>
void for_each_rival(Check check) {
  for (int turn = 0; const examples::Shape shape : examples::shapes) {
    for (const std::string name : {"easi", "adam", "orica", "mm", "saddle_kick"}) {
      const int score = name == "mm" ? 1 + turn / 5 % 2 : turn % 4;
      const auto runs = examples::varied_runs(shape, static_cast<Score>(score), turn++ % 8 < 4, 3);
      CAPTURE(name, shape.dimension, shape.batch_size, score);
      if (shape.dimension < 40) check(examples::with_algorithm(runs, name));
    }
  }
}

TEST_CASE("each online rival follows its reference, with every score and random kick") {
  for_each_rival([](const std::vector<Run>& runs) {
    // From these wild starts it kicks at almost every update, and each kick magnifies rounding. It has a test below.
    if (runs[0].options.algorithm == "saddle_kick") return;
    for (const Run& run : runs) {
      const MatrixXd expected = reference::solve(run, {7, 2}).unmixing.back();
      CHECK(reference::distance(solve(run.problem, examples::in_double({run})[0].options, {7, 2}).unmixing, expected) <
            1e-9);
      // Rounding errors of 1e-7 grow with the condition of mm's covariances, which is some hundreds.
      CHECK(reference::distance(solve(run.problem, run.options, {7, 2}).unmixing, expected) < 1e-4);
    }
  });
}

TEST_CASE("ORICA with its own forgetting follows the reference from its first, wild steps") {
  for (const int d : {2, 4, 9}) {
    const Run run{
        {RandomMixing{d, 3}, {3}},
        {.batch_size = d, .iterations = 300, .score = Score::tanh, .algorithm = "orica", .precision = Precision::full}};
    CHECK(reference::distance(solve(run.problem, run.options).unmixing, reference::solve(run, {}).unmixing.back()) <
          1e-6);
  }
}

TEST_CASE("the saddle kick is infomax until a jump, and then follows its reference back at once") {
  for (const int d : {2, 3, 5, 9, 27}) {
    for (const Score score : {Score::cubic, Score::tanh, Score::extended}) {
      CAPTURE(d, score);
      Run run{{RandomMixing{d, 3}, {score == Score::cubic ? -1.2 : 3}},
              {.iterations = 600, .score = score, .initial = TurnedStart{0}, .precision = Precision::full}};
      SolverOptions kicking = run.options;
      kicking.algorithm = "saddle_kick";
      CHECK(reference::distance(solve(run.problem, run.options).unmixing, solve(run.problem, kicking).unmixing) <
            1e-12);

      run.problem.jump_at = 1000;
      const Solution kicked = solve(run.problem, kicking);
      const MatrixXd expected = reference::solve({run.problem, kicking}, {}).unmixing.back();
      CHECK(reference::distance(kicked.unmixing, expected) < 1e-7);
      CHECK(kicked.final_ici < solve(run.problem, run.options).final_ici / 4);
      kicking.precision = Precision::mixed;
      CHECK(reference::distance(solve(run.problem, kicking).unmixing, expected) < 1e-3);
    }
  }
}

TEST_CASE("a rival's result depends on neither the tile nor the instruction set") {
  const auto check = [](const std::vector<Run>& runs) {
    const TileResults whole = solve_tile(runs, 7, {0, 5}).value();
    CHECK(solve(runs.back().problem, runs.back().options, {7, 4}) == whole.summaries.back());
    for (const std::string& name : instruction_sets()) {
      use_instruction_set(name);
      const TileResults other = solve_tile(runs, 7, {3, 1}).value();
      use_instruction_set("");
      CHECK(std::ranges::equal(other.summaries, std::span(whole.summaries).subspan(3 * runs.size(), runs.size())));
    }
  };
  for_each_rival(check);
  for (const std::string name : {"fastica", "picard"}) {
    for (const int d : {2, 9})
      check(examples::with_algorithm(examples::varied_runs({d, 20}, Score::extended, false, 0), name));
  }
}

TEST_CASE("the algorithms have the medians of an independent simulation") {
  struct Expected {
    std::string algorithm;
    Score score;
    double first_hit, mean_ici;
  };
  // From 2,000 trials, as here. Two such medians differ by about 1% in time, or 4% for mm, and 2% in ICI.
  const std::vector<Expected> table{{"infomax", Score::cubic, 880, 2.2e-4},  {"easi", Score::cubic, 220, 4.0e-4},
                                    {"momentum", Score::cubic, 881, 2.2e-4}, {"adam", Score::cubic, 389, 6.3e-4},
                                    {"infomax", Score::tanh, 1813, 4.2e-4},  {"easi", Score::tanh, 2104, 9.3e-4},
                                    {"momentum", Score::tanh, 1819, 4.2e-4}, {"adam", Score::tanh, 638, 8.8e-4},
                                    {"mm", Score::tanh, 27, 1.5e-4}};
  constexpr int trials = 2000;
  for (const auto& [algorithm, score, first_hit, mean_ici] : table) {
    CAPTURE(algorithm, score);
    const Run run{{MatrixXd{{1, 0.6}, {-0.4, 0.9}}, {score == Score::cubic ? -1.2 : 3}},
                  {.step_size = 0.004, .iterations = 5000, .score = score, .algorithm = algorithm}};
    const TileResults tile = solve_tile({&run, 1}, 1, {0, trials}).value();
    CHECK(examples::sorted(tile, 0, 1, &TrialSummary::first_hit)[trials / 2] ==
          Approx(first_hit).epsilon(0.03).margin(2));
    CHECK(examples::sorted(tile, 0, 1, &TrialSummary::mean_ici)[trials / 2] == Approx(mean_ici).epsilon(0.08));
  }
}

TEST_CASE("both precisions give the rivals' trials the same answers") {
  for (const std::string name : {"easi", "adam", "orica", "mm", "saddle_kick"}) {
    for (const int d : {2, 5}) {
      CAPTURE(name, d);
      const Run run{{RandomMixing{d, 5}, {3}},
                    {.step_size = 0.01, .batch_size = 20, .iterations = 3000, .score = Score::tanh, .algorithm = name}};
      const auto mixed = solve_tile({&run, 1}, 3, {0, 200}).value().summaries;
      const auto full = solve_tile(examples::in_double({run}), 3, {0, 200}).value().summaries;
      int same = 0, settled = 0;
      for (std::size_t trial = 0; trial < mixed.size(); ++trial) {
        same += mixed[trial].settled_at == full[trial].settled_at;
        settled += full[trial].status == Status::settled;
      }
      CHECK(same >= 196);
      CHECK(settled > 100);
    }
  }
}

TEST_CASE("work counts each reading of a sample") {
  Run run = examples::paper(2)[0];
  Solution solution = solve(run.problem, run.options);
  CHECK(solution.work_to_settle == 10 * solution.settled_at);

  // One batch, then one long jump: a look, one round of turns, a look at the landing, and one at the Newton step.
  run.options = {.step_size = 0, .batch_size = 1000, .iterations = 10, .kick = KickOptions{.kind = KickKind::guided}};
  solution = solve(run.problem, run.options);
  CHECK(solution.settled_at == 1);
  CHECK(solution.work_to_settle == 1000 + 4 * 1000);

  // With no tolerance to meet, a fit whitens its samples and makes one round. Later fits do not count.
  run.options = {.batch_size = 1000,
                 .iterations = 40,
                 .algorithm = "fastica",
                 .constants = {{"fastica_tolerance", 1}, {"refit_growth", 2}}};
  solution = solve(run.problem, run.options);
  REQUIRE(solution.settled_at < 32);
  CHECK(solution.work_to_settle == 2 * 1000 * (2 * solution.settled_at - 1));

  run.options = {.iterations = 5};
  CHECK(solve(run.problem, run.options).work_to_settle == never);
}

}  // namespace
}  // namespace icasweep
