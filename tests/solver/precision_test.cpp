// The default precision beside float64, trial by trial.

#include <functional>
#include <map>

#include "solver/kernels/scalar.hpp"
#include "tests/solver/examples.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXd;

Run plain_run(int d, Score score) {
  Run run{{RandomMixing{d, 5}, {score == Score::cubic ? -1.2 : 3}},
          {.step_size = score == Score::cubic ? 0.004 : 0.01, .batch_size = 5 * d, .iterations = 4000, .score = score}};
  run.options.kick = KickOptions{.size = 0.2 / d};
  return run;
}

using Change = std::function<void(Problem&, SolverOptions&)>;

Run changed(const Change& change) {
  Run run = plain_run(2, Score::tanh);
  change(run.problem, run.options);
  return run;
}

// ICI carries errors of about 1e-5 of itself, so now and then it crosses the threshold one update sooner or later. If
// that was a last excursion, the trial settles at quite another time.
void check_same_answers(const Run& run, int trials) {
  REQUIRE(family_of(run).precision == Precision::mixed);
  const auto mixed = solve_tile({&run, 1}, 3, {0, trials}).value().summaries;
  const auto full = solve_tile(examples::in_double({run}), 3, {0, trials}).value().summaries;
  int same_times = 0, same_bits = 0, separated = 0;
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    CHECK(mixed[trial].status == full[trial].status);
    if (full[trial].status != Status::diverged)
      CHECK(mixed[trial].final_ici == Approx(full[trial].final_ici).epsilon(2e-3));
    same_times += mixed[trial].settled_at == full[trial].settled_at && mixed[trial].first_hit == full[trial].first_hit;
    same_bits += mixed[trial].final_ici == full[trial].final_ici;
    separated += full[trial].first_hit != never;
  }
  CHECK(same_times >= trials - 1 - trials / 100);
  // Or the comparison would show nothing.
  CHECK(separated > trials / 4);
  CHECK(same_bits < trials - trials / 4);
}

TEST_CASE("on the paper's examples, both precisions give each trial the same answer") {
  for (int example = 1; example <= 3; ++example) {
    CAPTURE(example);
    for (const Run& run : examples::paper(example)) check_same_answers(run, 400);
  }
}

TEST_CASE("so they do for every score, rule, kick and way of updating") {
  for (int turn = 0; const int d : {2, 3, 4, 5, 8, 12, 24, 2, 3, 4, 6, 2, 3, 4, 7, 33}) {
    Run run = plain_run(d, static_cast<Score>(turn % 4));
    if (run.options.score == Score::logistic) run.options.step_size = 0.03;
    if (run.options.score == Score::extended) run.options.iterations *= 2;  // its signs take long to settle
    run.options.whiteness = turn % 3 == 1;
    run.options.kick->kind = d > 8 ? KickKind::guided : static_cast<KickKind>(turn / 2 % 4);
    if (turn % 5 == 2) run.options.algorithm = "momentum";
    if (d > 8) run.options.iterations = 400;
    CAPTURE(d, turn++);
    check_same_answers(run, d > 8 ? 4 : 64);
  }
}

TEST_CASE("so they do at the edges of what is taken to be safe") {
  const std::map<std::string, Change> edges{
      {"condition", [](Problem& p, SolverOptions&) { p.mixing = RandomMixing{2, 1000}; }},
      {"condition, no kicks", [](Problem& p, SolverOptions& o) { p.mixing = RandomMixing{2, 1000}, o.kick.reset(); }},
      {"faint sources", [](Problem& p, SolverOptions&) { p.source_variance = {1.1e-6}; }},
      {"loud sources",
       [](Problem& p, SolverOptions& o) { p.source_variance = {1e6}, o.step_size = 5e-4, o.iterations = 60'000; }},
      {"long batches",
       [](Problem&, SolverOptions& o) {
         o.batch_size = 4096, o.step_size = 0.2, o.iterations = 200, o.threshold = 1e-4;
       }},
      {"heavy tails", [](Problem& p, SolverOptions&) { p.source_kurtosis = {100}; }},
      {"small threshold", [](Problem& p, SolverOptions& o) {
         p.source_kurtosis = {-1.2}, o.score = Score::cubic, o.batch_size = 5000, o.step_size = 0.01,
         o.threshold = 1e-6;
         o.iterations = 2000, o.kick.reset();
       }}};
  for (const auto& [name, change] : edges) {
    CAPTURE(name);
    check_same_answers(changed(change), 32);
  }
}

TEST_CASE("steps far below float32's rounding add up") {
  Run run = plain_run(3, Score::tanh);
  run.options.step_size = 1e-11;
  run.options.kick.reset();
  REQUIRE(family_of(run).precision == Precision::mixed);
  const auto moved = [](const Run& one) -> MatrixXd {
    return solve(one.problem, one.options).unmixing - MatrixXd::Identity(3, 3);
  };
  const MatrixXd full = moved(examples::in_double({run})[0]);
  CHECK(full.norm() > 1e-8);
  CHECK((moved(run) - full).norm() < 1e-5 * full.norm());
}

TEST_CASE("a run that puts float32 at risk gets the very bits of double precision") {
  const std::map<std::string, Change> risks{
      {"random mixing", [](Problem& p, SolverOptions&) { p.mixing = RandomMixing{2, 1e8}; }},
      {"given mixing", [](Problem& p, SolverOptions&) { p.mixing = MatrixXd{{1, 1}, {1, 1.0001}}; }},
      {"large mixing",
       [](Problem& p, SolverOptions& o) { p.mixing = MatrixXd{{1e12, 1}, {1, 1e12}}, o.step_size = 1e-13; }},
      {"faint sources", [](Problem& p, SolverOptions&) { p.source_variance = {1e-24}; }},
      {"one faint source", [](Problem& p, SolverOptions&) { p.source_variance = {1, 1e-10}; }},
      {"nearly singular start", [](Problem&, SolverOptions& o) { o.initial = MatrixXd{{1, 1}, {1, 1 + 1e-9}}; }},
      {"singular start", [](Problem&, SolverOptions& o) { o.initial = MatrixXd{{1, 1}, {1, 1}}; }},
      {"small start", [](Problem&, SolverOptions& o) { o.initial = MatrixXd{{1e-20, 0}, {0, 1e-20}}; }},
      {"small bound", [](Problem&, SolverOptions& o) { o.max_norm = 1e-20; }},
      {"huge kicks", [](Problem&, SolverOptions& o) { o.kick->size = 1e7, o.step_size = 1e-9; }},
      {"tiny threshold", [](Problem&, SolverOptions& o) { o.threshold = 1e-12; }},
      {"tiny step", [](Problem&, SolverOptions& o) { o.step_size = 1e-50; }},
      {"long batches", [](Problem&, SolverOptions& o) { o.batch_size = 100'000, o.iterations = 3; }}};
  for (const auto& [name, change] : risks) {
    CAPTURE(name);
    const Run run = changed(change);
    CHECK(family_of(run).precision == Precision::full);
    CHECK(examples::same_bits(*solve_tile({&run, 1}, 3, {0, 8}), *solve_tile(examples::in_double({run}), 3, {0, 8})));
  }
}

TEST_CASE("tanh in float32 is right to a few roundings") {
  double worst = 0;
  for (int step = -3000; step <= 2000; ++step) {
    const auto y = static_cast<float>(std::pow(10, step / 500.0)) * (step % 2 == 0 ? 1.0F : -1.0F);
    for (const double gain : {1.0, 0.5})
      worst = std::max(worst, std::abs(scalar::single::hyperbolic_tangent(y, gain) / std::tanh(gain * y) - 1));
  }
  CHECK(worst < 7e-7);
}

}  // namespace
}  // namespace icasweep
