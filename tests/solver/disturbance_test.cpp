// Noise, outliers, drift, jumps, turned starts, and laws of any shape.

#include <numbers>
#include <numeric>

#include "icasweep/error.hpp"
#include "icasweep/measures.hpp"
#include "solver/theory/separation.hpp"
#include "tests/solver/examples.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;

const std::vector<std::pair<const char*, void (*)(Run&)>> disturbances{
    {"noise", [](Run& run) { run.problem.snr_db = 15; }},
    {"outliers", [](Run& run) { run.problem.outlier_share = 0.1, run.problem.outlier_size = 0.7; }},
    {"drift", [](Run& run) { run.problem.drift = 0.02 / static_cast<double>(run.options.batch_size); }},
    {"jump",
     [](Run& run) {
       run.problem.jump_at = 4.5 * static_cast<double>(run.options.batch_size), run.problem.jump_angle = -70;
     }},
    {"angle", [](Run& run) { run.options.initial = TurnedStart{5 * run.options.step_size * 1000}; }},
    {"laws",
     [](Run& run) {
       static const Law skewed = Law::of(QuantileLaw::mixture({{2, 1}}, {{0, 3}}, {{0.5, 0.2}}));
       run.problem.source_law.assign(run.problem.dimension(), skewed);
       run.problem.source_law[1] = {-1.2};
     }},
    {"time",
     [](Run& run) {
       static std::map<int, std::shared_ptr<const SampleSet>> recordings;
       const int d = run.problem.dimension();
       const Eigen::MatrixXf values = source_batch({RandomMixing{d}}, {}, 1, 211).cast<float>();
       const SampleSet made{d, 211, 0, {values.data(), values.data() + values.size()}};
       run.problem.samples = recordings.try_emplace(d, std::make_shared<const SampleSet>(made)).first->second;
       run.problem.sample_order = SampleOrder::time;
     }},
    {"all", [](Run& run) {
       for (const int each : {0, 1, 2, 3, 5}) disturbances[each].second(run);
       run.problem.jump_at = 0;
     }}};

// The disturbances meet each way of making the update, and in turn each algorithm, score, rule and precision.
template <class Check>
void for_each_disturbed_family(Check check) {
  int turn = 0;
  for (const auto& [name, disturb] : disturbances) {
    for (const examples::Shape shape : examples::shapes) {
      if (shape.dimension > 11 && name != std::string("all") && (shape.dimension != 33 || turn % 2 == 0)) continue;
      const std::string algorithm =
          std::array{"infomax", "adam", "infomax", "mm", "easi", "infomax", "orica"}[++turn % 7];
      const auto score = algorithm == "mm" ? Score::tanh
                                           : std::array{Score::cubic, Score::tanh, Score::cubic, Score::extended,
                                                        Score::cubic}[turn % 5];
      CAPTURE(name, shape.dimension, shape.batch_size, algorithm, score, turn);
      auto runs = examples::with_algorithm(examples::varied_runs(shape, score, turn % 4 == 0, 4), algorithm);
      for (Run& run : runs) {
        run.problem = runs[turn % 2 == 0 ? 0 : 2].problem;  // noise is shared only where the mixing is
      }
      std::ranges::for_each(runs, disturb);
      check(runs);
    }
  }
}

TEST_CASE("disturbed runs follow the reference, which works on W and x") {
  for_each_disturbed_family([](const std::vector<Run>& runs) {
    for (const Run& run : runs) {
      const bool guided = run.options.kick && run.options.kick->kind == KickKind::guided;
      const reference::Path path = reference::solve(run, {7, 2});
      CAPTURE(&run - runs.data());
      for (const Run& in_precision : {run, examples::in_double({run})[0]}) {
        // On so few samples for each source, a guided kick's hundreds of rotations magnify float32's rounding.
        if (guided && in_precision.options.precision == Precision::mixed && run.problem.dimension() > 20) continue;
        // Rounding errors of 1e-16 or 1e-7 grow over the run; a wrong term would show at 1e-2.
        const double tolerance = (in_precision.options.precision == Precision::full ? 1e-9 : 1e-4) * (guided ? 10 : 1);
        const Solution solution = solve(run.problem, in_precision.options, {7, 2});
        REQUIRE(solution.status == path.summary.status);
        if (solution.status == Status::diverged) continue;
        CHECK(reference::distance(solution.unmixing, path.unmixing.back()) < tolerance);
        CHECK(solution.first_hit == path.summary.first_hit);
        CHECK(solution.settled_at == path.summary.settled_at);
        CHECK(solution.final_ici == Approx(path.summary.final_ici).epsilon(10 * tolerance));
        CHECK(solution.mean_ici == Approx(path.summary.mean_ici).epsilon(10 * tolerance));
      }
    }
  });
}

TEST_CASE("a disturbed result depends on neither the tile nor the instruction set") {
  for_each_disturbed_family([](const std::vector<Run>& all) {
    for (const std::vector<Run>& runs : {all, examples::in_double(all)}) {
      const std::int64_t trials = runs[0].problem.dimension() < 9 ? 19 : 3;
      const TileResults whole = solve_tile(runs, 7, {0, trials}).value();
      const TileResults lone_run = solve_tile({&runs[1], 1}, 7, {0, trials}).value();
      for (std::int64_t trial = 0; trial < trials; ++trial)
        REQUIRE(lone_run.summaries[trial] == whole.summaries[trial * runs.size() + 1]);
      CHECK(solve(runs.back().problem, runs.back().options, {7, trials - 1}) == whole.summaries.back());
      for (const std::string& name : instruction_sets()) {
        use_instruction_set(name);
        const TileResults other = solve_tile(runs, 7, {2, 1}).value();
        use_instruction_set("");
        CHECK(std::ranges::equal(other.summaries, std::span(whole.summaries).subspan(2 * runs.size(), runs.size())));
      }
    }
  });
}

TEST_CASE("a batch method is judged against the mixture of each update") {
  Run run{{RandomMixing{3, 2}, {3}}, {.iterations = 400, .score = Score::tanh, .algorithm = "fastica"}};
  run.problem.snr_db = 30;
  run.problem.drift = 1e-5;
  run.problem.jump_at = 3000;
  reference::Mixture mixture(run, {}, mixing_matrix(run.problem, {}));
  double sum = 0, last_separated = 0;
  const Solution solution = solve(run.problem, run.options, {}, [&](const Iterate& now) {
    if (now.iteration > 0) mixture.next_batch();
    const double expected = ici(now.unmixing * mixture.mixing);
    REQUIRE(now.measures.final_ici == Approx(expected).epsilon(1e-9));
    if (now.iteration > 200 && now.iteration % 8 == 0) sum += expected;
    if (now.separated) last_separated = static_cast<double>(now.iteration);
  });
  CHECK(last_separated == 300);
  CHECK(solution.mean_ici == Approx(sum / 25).epsilon(1e-9));
  CHECK(solve_tile({&run, 1}, 1, {0, 1}).value().summaries[0] == solution);
}

TEST_CASE("K is skew, with the spectral norm 1") {
  for (const int d : {2, 3, 4, 9, 40}) {
    const MatrixXd k = turn_generator(d, {1, d});
    CHECK(k == -k.transpose());
    CHECK(reference::singular_values(k)[d - 1] == Approx(1).epsilon(1e-13));
    CHECK((k == turn_generator(d, {1, d + 1})) <= (d == 2));
  }
}

TEST_CASE("a turned start is the separating equilibrium times the turn") {
  Problem problem{RandomMixing{3, 50}, {-1.2, -2, -1.2}, {1, 4, 9}};
  const MatrixXd mixing = mixing_matrix(problem, {}) * Eigen::Vector3d(1, 2, 3).asDiagonal();
  const MatrixXd turn = reference::turn(3, {}, std::numbers::pi / 9);
  const double uniform = std::pow(1.8, -0.25);
  SolverOptions options{.initial = TurnedStart{20}};
  CHECK(reference::distance(initial_unmixing(problem, options, {}) * mixing,
                            Eigen::Vector3d(uniform, 1, uniform).asDiagonal() * turn) < 1e-7);
  options.algorithm = "easi";
  CHECK(reference::distance(initial_unmixing(problem, options, {}) * mixing, turn) < 1e-12);
}

TEST_CASE("the noise is Gaussian, independent of the sources, and has outliers as often as asked") {
  constexpr int count = 100'000;
  const NoiseDraws draws = noise_draws(2, {}, 1, count);
  MatrixXd all(5, count);
  all << draws.normal, source_batch({RandomMixing{}}, {}, 1, count), (draws.uniform.array() - 0.5) * std::sqrt(12);
  // The standard errors are 0.0045 at most, 0.02 and 0.0003.
  CHECK((all * MatrixXd(all.transpose()) / count - MatrixXd::Identity(5, 5)).cwiseAbs().maxCoeff() < 0.016);
  CHECK(draws.normal.array().pow(4).mean() == Approx(3).margin(0.08));
  CHECK((draws.uniform.array() < 0.01).cast<double>().mean() == Approx(0.01).margin(0.0012));
}

std::vector<double> sorted_measure(const Run& run, double TrialSummary::* measure) {
  return examples::sorted(solve_tile({&run, 1}, 1, {0, 2000}).value(), 0, 1, measure);
}

// The values are those of an independent simulation, and of the theory as it was worked out by hand.
TEST_CASE("drift, noise and a jump give the reference values") {
  const MatrixXd identity = MatrixXd::Identity(2, 2);
  Run drifting{{identity}, {.iterations = 6000, .whiteness = true}};
  drifting.problem.drift = 2e-5;
  const theory::Tracking tracking(theory::SeparationFinder()(theory::model_of(drifting)), 2e-5);
  for (const auto& [step, simulated, predicted] : {std::tuple(0.001, 0.0145, 0.0140),
                                                   {0.002, 0.00368, 0.00368},
                                                   {0.004, 0.00126, 0.00127},
                                                   {0.008, 0.00103, 0.00103},
                                                   {0.016, 0.00171, 0.00168}}) {
    drifting.options.step_size = step;
    const std::vector<double> values = sorted_measure(drifting, &TrialSummary::mean_ici);
    CHECK(std::accumulate(values.begin(), values.end(), 0.0) / 2000 == Approx(simulated).epsilon(0.02));
    CHECK(tracking.trusted_error(step, 10) == Approx(predicted).epsilon(0.025));
  }
  // Where 0.1014 ν + 1.389e-8 / ν² is least.
  CHECK(tracking.best_step(10).first == Approx(0.0065).epsilon(0.02));

  Run noisy{{MatrixXd{{1, 0.8}, {0.2, 0.6}}}, {.step_size = 0.004, .iterations = 6000}};
  for (const auto& [snr, median] : {std::pair(30, 0.00024), {20, 0.0018}, {10, 0.066}, {5, 0.24}}) {
    noisy.problem.snr_db = snr;
    CHECK(sorted_measure(noisy, &TrialSummary::mean_ici)[1000] == Approx(median).epsilon(0.05));
  }

  Run jumping{{identity}, {.step_size = 0.004}};
  jumping.problem.jump_at = 10'000;
  CHECK(sorted_measure(jumping, &TrialSummary::settled_at)[1000] == Approx(4050).epsilon(0.03));
}

TEST_CASE("the theory of tracking holds for other scores, laws and dimensions") {
  const Law skewed = Law::of(QuantileLaw::exponential()), heavy = Law::of(QuantileLaw::student(5));
  for (const auto& [laws, score] : {std::pair(std::vector<Law>(5, {3}), Score::tanh),
                                    {{skewed, heavy, {3}}, Score::tanh},
                                    {{skewed, {-1.2}}, Score::extended}}) {
    Run run{{RandomMixing{static_cast<int>(laws.size())}},
            {.iterations = 16'000, .score = score, .initial = TurnedStart{0}}};
    run.problem.source_law = laws;
    run.problem.drift = 5e-6;
    const auto [best, error] = theory::Tracking(theory::SeparationFinder()(theory::model_of(run)), 5e-6).best_step(10);
    const auto simulated = [&](double step) {
      run.options.step_size = step;
      const auto trials = solve_tile({&run, 1}, 1, {0, 160}).value().summaries;
      return std::accumulate(trials.begin(), trials.end(), 0.0,
                             [](double sum, const TrialSummary& trial) { return sum + trial.mean_ici / 160; });
    };
    CAPTURE(laws.size(), best);
    CHECK(simulated(best) == Approx(error).epsilon(0.1));
    CHECK(std::min(simulated(best / 1.6), simulated(best * 1.6)) > simulated(best));
  }
}

TEST_CASE("each law is drawn with its own distribution, centred and scaled") {
  struct Case {
    QuantileLaw law;
    double (*share_below)(double);
  };
  const std::vector<Case> cases{
      {QuantileLaw::exponential(), [](double s) { return -std::expm1(-s - 1); }},
      // The variance of Student's t is here 2.
      {QuantileLaw::student(4), [](double s) { return 0.5 + s * (s * s + 3) / std::pow(s * s + 2, 1.5) / 2; }},
      // Its mean is 4, and its variance 21.04.
      {QuantileLaw::mixture({{7, 3}}, {{1, 11}}, {{0.2, 0.2}}),
       [](double s) {
         const auto below = [&](double mean) {
           return std::erfc((mean - 4 - s * std::sqrt(21.04)) / 0.2 / std::sqrt(2)) / 2;
         };
         return 0.7 * below(1) + 0.3 * below(11);
       }},
      {{"", [](double u) { return 1e6 + u * u; }},
       [](double s) { return std::sqrt(std::max(0.0, 1 / 3.0 + s * std::sqrt(4 / 45.0))); }}};
  // Every law is an increasing function of the uniform law's draw, which tells the share below each value.
  const Eigen::ArrayXd shares = source_batch({RandomMixing{}}, {}, 1, 50'000).row(0).array() / std::sqrt(12) + 0.5;
  for (const auto& [law, share_below] : cases) {
    Problem problem{RandomMixing{}};
    problem.source_law = {Law::of(law)};
    const Eigen::ArrayXd drawn = source_batch(problem, {}, 1, 50'000).row(0);
    CAPTURE(law.description());
    // Where a density is very high, the least error in the centring shows in the shares.
    const double tolerance = law.description().empty() ? 0.01 : law.kurtosis() < 0 ? 0.003 : 0.0005;
    CHECK((drawn.unaryExpr(share_below) - shares).abs().maxCoeff() < tolerance);
  }
  CHECK(cases[0].law.kurtosis() == Approx(6).epsilon(1e-3));
  CHECK(cases[0].law.moment(3) == Approx(2).epsilon(1e-3));
  CHECK(cases[1].law.moment_limit() == Approx(4).epsilon(1e-3));
}

TEST_CASE("no draw falls in a gap of a law") {
  Problem problem{RandomMixing{}};
  problem.source_law = {Law::of({"", [](double u) { return u < 0.3 ? 0.0 : 1.0; }})};
  const MatrixXd drawn = source_batch(problem, {}, 1, 50'000);
  const double low = drawn.minCoeff(), high = drawn.maxCoeff();
  CHECK((drawn.array() == low || drawn.array() == high).all());
  CHECK(low == Approx(-std::sqrt(0.7 / 0.3)).epsilon(0.002));
}

TEST_CASE("what is no law of finite variance is refused") {
  const auto refusal = [](double (*quantile)(double)) -> std::string {
    try {
      return QuantileLaw("", quantile).description();
    } catch (const InputError& error) {
      return error.what();
    }
  };
  CHECK_THAT(refusal([](double u) { return -std::log(u); }), ContainsSubstring("must increase"));
  CHECK_THAT(refusal([](double u) { return u + 0.02 * std::sin(60 * u); }), ContainsSubstring("must increase"));
  CHECK_THAT(refusal([](double) { return 3.0; }), ContainsSubstring("constant"));
  CHECK_THAT(refusal([](double u) { return std::log(u - 0.1); }), ContainsSubstring("must be finite"));
  CHECK_THAT(refusal([](double u) { return std::tan(std::numbers::pi * (u - 0.5)); }),
             ContainsSubstring("no finite variance"));
  CHECK_THAT(refusal([](double u) { return -1 / std::sqrt(u); }), ContainsSubstring("no finite variance"));
  CHECK(refusal([](double u) { return std::pow(1 - u, -0.45); }).empty());
}

}  // namespace
}  // namespace icasweep
