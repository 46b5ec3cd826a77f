#include "analysis/statistics/comparison.hpp"

#include <functional>
#include <random>

#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

constexpr double blows_up = -1;

// A solver whose trials settle at the times given.
struct MadeUpSolver {
  SolverTrials trials;
  SolverSummary summary;

  MadeUpSolver(int count, const std::function<double(int)>& time, std::int64_t batch_size = 1,
               std::int64_t budget = 100'000) {
    summary.batch_size = batch_size;
    summary.iterations = budget / batch_size;
    summary.budget = budget;
    trials.reset(Judge::known_sources, count);
    for (int trial = 0; trial < count; ++trial) {
      const double settled_at = std::round(time(trial));
      trials.add(settled_at == blows_up
                     ? diverged_trial(Judge::known_sources)
                     : TrialSummary{settled_at == never ? Status::unsettled : Status::settled, settled_at, settled_at});
    }
    RankTable ranks;
    trials.summarise(summary, Criterion::settled_at, 0, ranks);
  }
};

Comparison judged(const MadeUpSolver& baseline, const MadeUpSolver& challenger) {
  Comparison pairs = compare({baseline.trials, baseline.summary}, {challenger.trials, challenger.summary});
  judge_together({&pairs});
  return pairs;
}

double usual_time(int trial) { return 1000 + trial; }

TEST_CASE("counts have the intervals and tests of the textbooks") {
  // Newcombe (1998), the first example of Table I.
  CHECK(share_of(81, 263).low == Approx(0.2553).margin(5e-5));
  CHECK(share_of(81, 263).high == Approx(0.3662).margin(5e-5));
  CHECK(sign_test({9, 1}) == Approx(2 * 11 / 1024.0));
  CHECK(sign_test({0, 0}) == 1);
  CHECK(holm_adjusted(std::vector{0.25, 0.0625, 0.125}) == std::vector{0.25, 0.1875, 0.25});
  // The 40th and the 61st of 100.
  CHECK(quantile_ranks(0.5, 100).low == 39);
  CHECK(quantile_ranks(0.5, 100).high == 60);
}

TEST_CASE("a verdict needs the pairs and the medians") {
  const MadeUpSolver baseline(200, usual_time);
  const auto against = [&](const std::function<double(int)>& time) { return judged(baseline, {200, time}); };
  const Comparison faster = against([](int trial) { return usual_time(trial) / 2; });
  CHECK(faster.verdict == Verdict::helps);
  CHECK(faster.speed_up.value == Approx(2).epsilon(1e-3));
  CHECK(against([](int trial) { return 2 * usual_time(trial); }).verdict == Verdict::harms);
  CHECK(against(usual_time).verdict == Verdict::no_effect);
  // It wins every pair, by too little to matter.
  CHECK(against([](int trial) { return usual_time(trial) - 5; }).verdict == Verdict::no_effect);
  const Comparison risky = against([](int trial) { return trial % 10 == 0 ? blows_up : usual_time(trial) / 2; });
  CHECK((risky.doubt == Doubt::faster_but_fails && risky.diverges_more));
  // The same median, but one trial in twenty fails.
  CHECK(against([](int trial) { return trial >= 190 ? never : usual_time(trial); }).verdict == Verdict::harms);
}

TEST_CASE("losing every pair harms, even if the baseline starts separated") {
  const MadeUpSolver separated(40, [](int) { return 0; });
  const MadeUpSolver thrown_out(40, [](int) { return never; });
  CHECK(judged(separated, thrown_out).verdict == Verdict::harms);
  CHECK(judged(thrown_out, separated).verdict == Verdict::helps);
  CHECK(judged(thrown_out, separated).speed_up.kind == SpeedUpKind::at_least);
  CHECK(judged(thrown_out, separated).speed_up.value == 90'000);
  CHECK(judged(thrown_out, thrown_out).doubt == Doubt::nothing_settles);
}

TEST_CASE("solvers are compared in samples, and only on equal budgets") {
  const MadeUpSolver single(200, [](int trial) { return 10 * usual_time(trial); });
  CHECK(judged(single, {200, usual_time, 10}).verdict == Verdict::no_effect);
  const Comparison unfair = judged(single, {200, usual_time, 10, 1'000'000});
  CHECK(unfair.doubt == Doubt::unequal_budgets);
  CHECK(std::isnan(unfair.speed_up.value));
}

TEST_CASE("exchanging the solvers mirrors the comparison, and its interval holds the true speed-up") {
  std::mt19937 random(7);
  std::lognormal_distribution<double> spread(0, 0.5);
  int misses = 0;
  constexpr int repeats = 300;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    std::vector<double> shared(60);
    for (double& time : shared) time = 1000 * spread(random);
    const MadeUpSolver slow(60, [&](int trial) { return 1.5 * shared[trial] * spread(random); });
    const MadeUpSolver fast(60, [&](int trial) { return shared[trial] * spread(random); });
    const Comparison forth = judged(slow, fast), back = judged(fast, slow);
    REQUIRE(forth.speed_up.low * back.speed_up.high == Approx(1));
    REQUIRE((forth.verdict == Verdict::helps) == (back.verdict == Verdict::harms));
    REQUIRE(forth.p_value == back.p_value);
    misses += forth.speed_up.low > 1.5 || forth.speed_up.high < 1.5 ? 1 : 0;
  }
  // 5% of them, give or take three standard errors.
  CHECK((misses >= 4 && misses <= 26));
}

}  // namespace
}  // namespace icasweep
