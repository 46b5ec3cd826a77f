#include <map>
#include <random>

#include "icasweep/error.hpp"
#include "icasweep/measures.hpp"
#include "tests/solver/examples.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;
using examples::same_bits;
using examples::varied_runs;
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Check>
void for_each_family(std::size_t kick_kinds, Check check) {
  for (const examples::Shape shape : examples::shapes) {
    for (std::size_t score = 0; score < score_names.size(); ++score) {
      for (const bool whiteness : {false, true}) {
        CAPTURE(shape.dimension, shape.batch_size, score, whiteness);
        const std::vector<Run> runs = varied_runs(shape, static_cast<Score>(score), whiteness, kick_kinds);
        for (const std::vector<Run>& in_precision : {runs, examples::in_double(runs)}) {
          CAPTURE(in_precision[0].options.precision);
          check(in_precision);
          if ((shape.batch_size + score) % 2 == 0) check(examples::with_algorithm(in_precision, "momentum"));
        }
      }
    }
  }
}

TileResults solved(std::span<const Run> runs, TrialRange trials, const TraceOptions& recording = {}) {
  return solve_tile(runs, 7, trials, recording).value();
}

// Rounding errors of 1e-16 grow over a few hundred operations; a wrong term would show at 1e-6 or more.
constexpr double tolerance = 1e-10;
// In float32 they are 1e-7, and tanh is right to 3e-7.
double tolerance_for(const Run& run) { return family_of(run).precision == Precision::full ? tolerance : 1e-5; }

void check_agreement(const TrialSummary& actual, const TrialSummary& expected, const Run& run) {
  CHECK(actual.status == expected.status);
  CHECK(actual.first_hit == expected.first_hit);
  CHECK(actual.settled_at == expected.settled_at);
  CHECK(actual.final_ici == Approx(expected.final_ici).epsilon(100 * tolerance_for(run)));
  CHECK(actual.final_missed == expected.final_missed);
  CHECK(actual.mean_ici == Approx(expected.mean_ici).epsilon(100 * tolerance_for(run)));
  CHECK(actual.final_amari == Approx(expected.final_amari).epsilon(100 * tolerance_for(run)));
}

TEST_CASE("the reference makes an update worked by hand") {
  const MatrixXd identity = MatrixXd::Identity(2, 2);
  const MatrixXd x{{1}, {2}};
  // f(y) yᵀ = [[1, 2], [8, 16]] and y yᵀ = [[1, 2], [2, 4]]
  CHECK(reference::direction(identity, x, Score::cubic, false) == MatrixXd{{0, -2}, {-8, -15}});
  CHECK(reference::direction(identity, x, Score::cubic, true) == MatrixXd{{0, 4}, {-8, -3}});
}

TEST_CASE("measures worked by hand") {
  const MatrixXd transfer{{2, 1}, {0, -4}};
  CHECK(ici(transfer) == 0.25);
  CHECK(amari_index(transfer) == (0.5 + 0.25) / 4);
}

TEST_CASE("the solver follows the reference for every algorithm, score, rule and kick") {
  for_each_family(kick_kind_names.size(), [](const std::vector<Run>& runs) {
    const TileResults tile = solved(runs, {3, 9});
    for (std::size_t r = 0; r < runs.size(); ++r) {
      CAPTURE(r);
      // The first trial is in a full vector, and the last is one too many for it.
      const std::int64_t trial = r % 2 == 0 ? 0 : 8;
      const reference::Path path = reference::solve(runs[r], {7, 3 + trial});
      check_agreement(tile.summaries[trial * runs.size() + r], path.summary, runs[r]);
      double worst = 0;
      solve(runs[r].problem, runs[r].options, {7, 3 + trial}, [&](const Iterate& now) {
        if (now.measures.status != Status::diverged)
          worst = std::max(worst, reference::distance(now.unmixing, path.unmixing.at(now.iteration)));
      });
      // A guided kick makes hundreds of rotations, which the reference finds another way.
      const auto& kick = runs[r].options.kick;
      CHECK(worst < (kick && kick->kind == KickKind::guided ? 100 : 1) * tolerance_for(runs[r]));
    }
  });
}

TEST_CASE("the solver follows the reference at d = 256") {
  for (const std::int64_t batch_size : {10, 130}) {
    Run run = varied_runs({256, batch_size}, Score::tanh, false, 1)[0];
    run.options.iterations = 2;
    run.options.kick = KickOptions{.size = 0.01};
    CHECK(reference::distance(solve(run.problem, run.options).unmixing, reference::solve(run, {}).unmixing.back()) <
          tolerance_for(run));
  }
}

TEST_CASE("first hit, settling and divergence follow the reference over whole trials") {
  std::vector<Run> runs = examples::paper(2);
  for (Run& run : runs) {
    run.options.iterations = 1200;
    run.options.threshold = 0.002;
  }
  const TileResults tile = solved(runs, {0, 12});
  std::map<Status, int> seen;
  for (std::size_t i = 0; i < tile.summaries.size(); ++i) {
    check_agreement(tile.summaries[i], reference::solve(runs[i % 2], {7, static_cast<std::int64_t>(i / 2)}).summary,
                    runs[i % 2]);
    ++seen[tile.summaries[i].status];
  }
  CHECK(seen.size() == 3);
}

TEST_CASE("the extended score turns its signs as the reference does, and separates both kinds of source") {
  Run run;
  run.problem = {MatrixXd{{1, 0.5, 0.2}, {0.3, 1, 0.4}, {0.1, 0.6, 1}}, {-1.2, 3, -2}};
  run.options = {.step_size = 0.02, .batch_size = 50, .iterations = 1500, .score = Score::extended};
  const Solution solution = solve(run.problem, run.options);
  check_agreement(solution, reference::solve(run, {}).summary, run);
  CHECK(solution.status == Status::settled);
}

TEST_CASE("a result depends on its own run and trial alone") {
  std::mt19937 random(1);
  for_each_family(kick_kind_names.size(), [&](const std::vector<Run>& runs) {
    const TileResults whole = solved(runs, {0, 11});
    const std::size_t first_run = random() % runs.size();
    const std::size_t run_count = 1 + random() % (runs.size() - first_run);
    const TrialRange trials{static_cast<std::int64_t>(random() % 6), static_cast<std::int64_t>(1 + random() % 6)};
    const TileResults part = solved(std::span(runs).subspan(first_run, run_count), trials);
    for (std::size_t i = 0; i < part.summaries.size(); ++i) {
      REQUIRE(part.summaries[i] ==
              whole.summaries[(trials.first + i / run_count) * runs.size() + first_run + i % run_count]);
    }
    const TrialSummary alone = solve(runs.back().problem, runs.back().options, {7, 10});
    CHECK(alone == whole.summaries.back());
  });
}

TEST_CASE("more runs than one pack holds give the results of each alone") {
  std::vector<Run> runs(1000, examples::paper(2)[1]);
  for (std::size_t r = 0; r < runs.size(); ++r) {
    runs[r].options.iterations = 50;
    runs[r].options.kick->size = 0.002 * r;
  }
  const TileResults tile = solved(runs, {0, 3});
  for (std::size_t i = 0; i < tile.summaries.size(); i += 37) {
    const Run& run = runs[i % 1000];
    const TrialSummary alone = solve(run.problem, run.options, {7, static_cast<std::int64_t>(i / 1000)});
    CHECK(alone == tile.summaries[i]);
  }
}

TEST_CASE("every instruction set gives the same bits") {
  const TraceOptions recording{{0, 1, 5, 12}, 100, 100};

  for_each_family(kick_kind_names.size(), [&](const std::vector<Run>& runs) {
    const TrialRange trials{0, runs[0].problem.dimension() > 8 ? 2 : 9};
    const TileResults best = solved(runs, trials, recording);
    for (const std::string& name : instruction_sets()) {
      if (name == instruction_sets().front()) continue;
      use_instruction_set(name);
      const std::string used = instruction_sets().front();
      const TileResults other = solved(runs, trials, recording);
      use_instruction_set("");
      REQUIRE(used == name);
      CHECK(same_bits(other, best));
    }
  });
}

TEST_CASE("a kick of size zero changes no bit") {
  for_each_family(kick_kind_names.size(), [](std::vector<Run> runs) {
    for (std::size_t r = 1; r < runs.size(); ++r) {
      runs[r] = runs[0];
      runs[r].options.kick = KickOptions{.kind = static_cast<KickKind>(r - 1), .size = 0};
    }
    const TileResults tile = solved(runs, {0, 1});
    for (const TrialSummary& summary : tile.summaries) CHECK(summary == tile.summaries[0]);
  });
}

TEST_CASE("traces hold the observed iterates, and mark divergence") {
  std::vector<Run> runs = examples::paper(2);
  for (Run& run : runs) run.options.iterations = 300;
  const TraceOptions recording{{0, 1, 2, 30, 300}, 12, 7};
  const TileResults tile = solved(runs, {2, 16}, recording);
  std::vector<float> ici_trace(10 * 2 * 5, std::numeric_limits<float>::infinity());
  std::vector<float> unmixing_trace(5 * 2 * 5 * 4, std::numeric_limits<float>::quiet_NaN());
  for (std::size_t i = 0; i < 20; ++i) {
    solve(runs[i % 2].problem, runs[i % 2].options, {7, static_cast<std::int64_t>(2 + i / 2)}, [&](const Iterate& now) {
      const auto& points = recording.checkpoints;
      const std::size_t point = std::find(points.begin(), points.end(), now.iteration) - points.begin();
      if (point == points.size() || now.measures.status == Status::diverged) return;
      ici_trace[i * 5 + point] = static_cast<float>(now.measures.final_ici);
      for (int e = 0; e < 4 && i < 10; ++e) unmixing_trace[(i * 5 + point) * 4 + e] = now.unmixing(e / 2, e % 2);
    });
  }
  CHECK(same_bits(tile.traces.at("ici"), ici_trace));
  CHECK(same_bits(tile.traces.at("unmixing"), unmixing_trace));
  CHECK(std::count(ici_trace.begin(), ici_trace.end(), infinity) > 0);
}

TEST_CASE("an observer sees each kick at its time") {
  Run run = examples::paper(3)[1];
  run.options.iterations = 12;
  std::vector<std::int64_t> times;
  solve(run.problem, run.options, {}, [&](const Iterate& now) {
    if (now.kick == 0) return;
    times.push_back(now.iteration);
    CHECK(reference::distance(now.kick_change, kick_noise(KickNoise::uniform, 3, {}, now.kick) / now.kick) < tolerance);
  });
  CHECK(times == std::vector<std::int64_t>{1, 2, 4, 7, 11});
}

TEST_CASE("two outputs that hold one source are not separated") {
  for (const int d : {2, 3, 8, 12, 20}) {
    MatrixXd initial = MatrixXd::Identity(d, d);
    const Problem problem{initial};
    CHECK(solve(problem, {.iterations = 0, .initial = initial}).first_hit == 0);
    initial.row(d - 1) = initial.row(0);
    const Solution solution = solve(problem, {.iterations = 0, .initial = initial});
    CHECK(solution.final_ici == 0);
    CHECK(solution.status == Status::unsettled);
  }
}

TEST_CASE("under the default threshold, one output cannot use up the allowance of all") {
  for (const int d : {6, 8, 13, 21, 32}) {
    CAPTURE(d);
    const auto settles = [&](double interference, std::optional<double> threshold) {
      MatrixXd initial = MatrixXd::Identity(d, d);
      initial(d - 1, 0) = std::sqrt(interference);
      const Problem problem{MatrixXd(MatrixXd::Identity(d, d))};
      return solve(problem, {.iterations = 0, .initial = initial, .threshold = threshold}).status == Status::settled;
    };
    CHECK(settles(0.099, {}));
    CHECK_FALSE(settles(0.101, {}));
    CHECK(settles(0.101, 0.15));
  }
}

TEST_CASE("a trial has settled only if it is separated for the last tenth of its updates") {
  Run run = examples::paper(2)[0];
  const double separated_at = solve(run.problem, run.options).settled_at;
  REQUIRE(separated_at < 1000);
  run.options.iterations = static_cast<std::int64_t>(std::ceil(separated_at / 0.9 - 1e-9));
  CHECK(solve(run.problem, run.options).settled_at == separated_at);
  --run.options.iterations;
  const Solution late = solve(run.problem, run.options);
  CHECK((late.status == Status::unsettled && late.settled_at == infinity && late.first_hit <= separated_at));
}

TEST_CASE("runs that differ only in their thresholds have the results of each alone") {
  const TraceOptions traces{{0, 1, 5, 12}, 2, 1};
  for (const examples::Shape shape : examples::shapes) {
    CAPTURE(shape.dimension, shape.batch_size);
    const std::vector<Run> runs = examples::with_more_thresholds(varied_runs(shape, Score::cubic, false, 4));
    const TileResults together = solved(runs, {0, 3}, traces);
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const TileResults alone = solved(std::span(runs).subspan(r, 1), {0, 3}, traces);
      for (std::size_t trial = 0; trial < 3; ++trial)
        CHECK(alone.summaries[trial] == together.summaries[trial * runs.size() + r]);
      CHECK(alone.traces.at("ici")[7] == together.traces.at("ici")[(runs.size() + r) * 4 + 3]);
    }
  }
}

TEST_CASE("overflow in a single update is divergence") {
  for (const int d : {2, 5, 20}) {
    for (std::size_t score = 0; score < score_names.size(); ++score) {
      const SolverOptions options{
          .step_size = 1e308, .iterations = 3, .score = static_cast<Score>(score), .max_norm = 1e300};
      CHECK(solve({RandomMixing{d, 2}, {-1.2}, {1e20}}, options).status == Status::diverged);
    }
  }
}

TEST_CASE("a tile reports its progress, and can be abandoned") {
  std::vector<Run> runs = examples::paper(1);
  for (Run& run : runs) run.options.iterations = 2'000'000'000;
  std::vector<double> shares;
  const auto keep_going = [&](double share) {
    shares.push_back(share);
    return shares.size() < 3;
  };
  CHECK_FALSE(solve_tile(runs, 1, {0, 1}, {}, keep_going).has_value());
  REQUIRE(shares.size() == 3);
  CHECK((0 < shares[0] && shares[0] < shares[1] && shares[2] < 0.01));
}

TEST_CASE("impossible options are refused by name") {
  const Problem problem{RandomMixing{}};
  const Schedule stuck([](std::int64_t) { return 5.0; });
  const Schedule pole([](std::int64_t n) { return 1 / std::abs(static_cast<double>(n - 3)); });
  CHECK_THROWS_WITH(solve(problem, {.step_size = -1}), ContainsSubstring("step_size is -1"));
  CHECK_THROWS_WITH(solve(problem, {.batch_size = 0}), ContainsSubstring("batch_size is 0"));
  const Schedule negative([](std::int64_t n) { return n == 50'001 ? -1 : 1; });
  CHECK_THROWS_WITH(solve(problem, {.step_decay = negative, .iterations = 60'000}),
                    ContainsSubstring("step_decay is -1 at n = 50001"));
  CHECK_THROWS_WITH(solve(problem, {.algorithm = "magic"}), ContainsSubstring("no algorithm called magic"));
  CHECK_THROWS_WITH(solve(problem, {.constants = {{"momentum", 0.5}}}), ContainsSubstring("infomax has no constant"));
  CHECK_NOTHROW(solve({RandomMixing{}, {0}, {1e-24, 1e24}}, {.iterations = 1}));
  CHECK_THROWS_WITH(solve(problem, {.step_decay = pole}), ContainsSubstring("step_decay is inf at n = 3"));
  CHECK_THROWS_WITH(solve(problem, {.kick = KickOptions{.decay = pole}}),
                    ContainsSubstring("kick_decay is inf at k = 3"));
  CHECK_THROWS_WITH(solve(problem, {.kick = KickOptions{.times = stuck}}),
                    ContainsSubstring("kick_times is 5 at k = 2"));
  CHECK_THROWS_WITH(solve({MatrixXd{{1, 2}, {2, 4}}}, {}), ContainsSubstring("singular"));
  CHECK_THROWS_WITH(solve({RandomMixing{}, {-3}}, {}), ContainsSubstring("source_kurtosis is -3"));
  CHECK_THROWS_AS(solve({RandomMixing{}, {0, 0, 0}}, {}), InputError);
}

TEST_CASE("the paper's examples have the distributions of an independent simulation") {
  struct Expected {
    double diverged, tenth, median, ninth_tenth, hit_by_4000;
  };
  // From 5,000 trials, as here. Two such samples differ by about 2% in a quantile and 0.01 in a share.
  const Expected table[3][2] = {{{0, 12680, 14450, 17770, 0}, {0, 1540, 4190, 7840, 0.47}},
                                {{0.001, 237, 283, 329, 0.999}, {0.60, 1660, infinity, infinity, 0.41}},
                                {{0, 10210, 11640, 14820, 0}, {0, 3910, 6350, 10340, 0.15}}};
  constexpr int trials = 5000;
  for (int example = 1; example <= 3; ++example) {
    const TileResults tile = solve_tile(examples::paper(example), 1, {0, trials}).value();
    for (std::size_t run = 0; run < 2; ++run) {
      CAPTURE(example, run);
      const Expected& expected = table[example - 1][run];
      const auto settled_at = examples::sorted(tile, run, 2, &TrialSummary::settled_at);
      const auto share_up_to = [&](double TrialSummary::* measure, double bound) {
        const auto values = examples::sorted(tile, run, 2, measure);
        return double(std::upper_bound(values.begin(), values.end(), bound) - values.begin()) / trials;
      };
      CHECK(1 - share_up_to(&TrialSummary::final_ici, 1e300) == Approx(expected.diverged).margin(0.02));
      CHECK(share_up_to(&TrialSummary::first_hit, 4000) == Approx(expected.hit_by_4000).margin(0.02));
      CHECK(settled_at[trials / 2] == Approx(expected.median).epsilon(0.03));
      CHECK(share_up_to(&TrialSummary::settled_at, expected.tenth) == Approx(0.1).margin(0.02));
      if (expected.ninth_tenth == infinity) continue;
      CHECK(share_up_to(&TrialSummary::settled_at, expected.ninth_tenth) == Approx(0.9).margin(0.02));
    }
  }
}

}  // namespace
}  // namespace icasweep
