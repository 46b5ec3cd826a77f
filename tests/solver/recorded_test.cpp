

#include <Eigen/LU>
#include <numbers>
#include <random>
#include <set>

#include "icasweep/error.hpp"
#include "tests/solver/examples.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::ArrayXXd;
using Eigen::MatrixXd;

// Uniform channels, which the extended score tells from its first guess.
std::shared_ptr<const SampleSet> recorded_samples(int dimension, int count, int held_out) {
  std::mt19937 random(3);
  SampleSet samples{dimension, count, held_out, std::vector<float>(static_cast<std::size_t>(dimension) * count)};
  for (float& value : samples.values) value = static_cast<float>((random() * 0x1p-31 - 1) * std::numbers::sqrt3);
  return std::make_shared<const SampleSet>(std::move(samples));
}

std::vector<Run> recorded_runs(examples::Shape shape, Score score, bool whiteness, int held_out) {
  std::vector<Run> runs = examples::varied_runs(shape, score, whiteness, kick_kind_names.size());
  const auto samples = recorded_samples(shape.dimension, 500 + held_out, held_out);
  for (auto& [problem, options] : runs) {
    problem.samples = samples;
    if (held_out == 0) continue;
    problem.mixing = MatrixXd(MatrixXd::Identity(shape.dimension, shape.dimension));
    problem.source_variance = {1};
    options.threshold = 1.5;
  }
  return runs;
}

// log q, with q normalised by quadrature rather than by the solver's constants.
ArrayXXd log_density(const ArrayXXd& outputs, Score score, double sign) {
  const auto cost = [&](const ArrayXXd& y) -> ArrayXXd {
    if (score == Score::cubic) return y.square().square() / 4;
    if (score == Score::logistic) return 2 * (y / 2).cosh().log();
    return score == Score::tanh ? ArrayXXd(y.cosh().log()) : y.square() / 2 + sign * y.cosh().log();
  };
  return -cost(outputs) - std::log((-cost(Eigen::ArrayXd::LinSpaced(2001, -50, 50))).exp().sum() * 0.05);
}

struct HeldOutMeasures {
  double contrast, gradient_norm;
};

HeldOutMeasures reference_measures(const Run& run, const MatrixXd& unmixing, double sign) {
  const SampleSet& samples = *run.problem.samples;
  const int d = samples.dimension;
  const MatrixXd x =
      Eigen::MatrixXf::Map(samples.sample(samples.count - samples.held_out), d, samples.held_out).cast<double>();
  constexpr int groups = SampleSet::held_out_groups;
  const int size = samples.held_out / groups;
  ArrayXXd parts(2 * d * d, groups);
  for (Eigen::Index group = 0; group < groups; ++group) {
    const MatrixXd gradient =
        reference::direction(MatrixXd::Identity(d, d), unmixing * x.middleCols(group * size, size), run.options.score,
                             run.options.whiteness, Eigen::VectorXd::Constant(d, sign));
    parts.col(group) << (gradient + gradient.transpose()).reshaped(), (gradient - gradient.transpose()).reshaped();
  }
  const Eigen::ArrayXd mean = parts.rowwise().mean();
  const Eigen::ArrayXd variance = (parts.colwise() - mean).square().rowwise().sum() / (groups * (groups - 1));
  return {std::log(std::abs(unmixing.determinant())) +
              log_density(unmixing * x, run.options.score, sign).sum() / samples.held_out,
          std::sqrt((mean.square() / (variance + 1e-99)).sum() / (2 * d * d - d))};
}

// By a ternary search for each output.
double contrast_at_best_scales(const Run& run, MatrixXd unmixing) {
  const SampleSet& samples = *run.problem.samples;
  const MatrixXd x =
      Eigen::MatrixXf::Map(samples.sample(samples.count - samples.held_out), samples.dimension, samples.held_out)
          .cast<double>();
  for (auto row : unmixing.rowwise()) {
    const ArrayXXd y = row * x;
    const auto gain = [&](double scale) {
      return std::log(scale) + log_density(scale * y, run.options.score, -1).mean();
    };
    double low = 0.1, high = 10;
    while (high - low > 1e-4) {
      const double third = (high - low) / 3;
      gain(low + third) < gain(high - third) ? low += third : high -= third;
    }
    row *= low;
  }
  return reference_measures(run, unmixing, -1).contrast;
}

TEST_CASE("a trial draws whole columns, from all the samples that are not held out") {
  const Problem problem = recorded_runs({3, 1}, Score::tanh, false, 64)[0].problem;
  std::set<std::vector<double>> expected, drawn;
  for (int i = 0; i < 500; ++i) expected.emplace(problem.samples->sample(i), problem.samples->sample(i + 1));
  const MatrixXd batch = source_batch(problem, {1, 2}, 1, 10'000);
  for (const auto& column : batch.colwise()) drawn.emplace(column.begin(), column.end());
  CHECK(drawn == expected);
}

TEST_CASE("the solver follows the reference on recorded sources") {
  for (const examples::Shape shape : examples::shapes) {
    CAPTURE(shape.dimension, shape.batch_size);
    const Run run = recorded_runs(shape, Score::cubic, false, 0)[1];
    // Rounding errors of 1e-7 grow over a few hundred operations; a wrong sample would show at 1e-3.
    CHECK(reference::distance(solve(run.problem, run.options, {7, 4}).unmixing,
                              reference::solve(run, {7, 4}).unmixing.back()) < 1e-6);
  }
}

TEST_CASE("held-out measures follow their definitions, and decide when a trial has settled") {
  for (const int d : {2, 5, 11}) {
    for (const Score score : {Score::cubic, Score::tanh, Score::logistic, Score::extended}) {
      for (const bool whiteness : {false, true}) {
        CAPTURE(d, score, whiteness);
        Run run = recorded_runs({d, 100}, score, whiteness, 32 * 37)[0];
        run.options.iterations = 60;
        run.options.initial = Start::random;
        if (score == Score::extended) run.options.initial = Start::identity;  // so that every sign turns
        std::vector<std::int64_t> judged;
        double settled_at = HUGE_VAL;
        const Solution solution = solve(run.problem, run.options, {}, [&](const Iterate& now) {
          if (std::isnan(now.measures.final_gradient_norm)) return;
          judged.push_back(now.iteration);
          settled_at = now.measures.final_gradient_norm < 1.5 ? std::min<double>(settled_at, now.iteration) : HUGE_VAL;
          if (now.iteration != 0 && now.iteration != 60) return;
          const HeldOutMeasures expected = reference_measures(run, now.unmixing, now.iteration == 0 ? 1 : -1);
          CHECK(now.measures.final_contrast == Approx(expected.contrast).epsilon(1e-10));
          CHECK(now.measures.final_gradient_norm == Approx(expected.gradient_norm).epsilon(1e-8));
        });
        CHECK(judged == std::vector<std::int64_t>{0, 1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 24, 30, 38, 48, 60});
        CHECK(solution.settled_at == (settled_at == 60 ? HUGE_VAL : settled_at));
        // Newton's method stops within 0.1% of each scale, which leaves an error of its square.
        CHECK(solution.final_rescaled_contrast ==
              Approx(contrast_at_best_scales(run, solution.unmixing)).margin(3e-6 * d));
      }
    }
  }
}

TEST_CASE("results on recordings depend on neither the tile, the traces nor the instruction set") {
  const TraceOptions recording{{0, 5, 12}, 4, 2, 10};
  for (const examples::Shape shape : {examples::Shape{2, 10}, {4, 7}, {7, 10}, {11, 9}, {21, 10}}) {
    for (const int held_out : {0, 64}) {
      CAPTURE(shape.dimension, held_out);
      const std::vector<Run> runs = recorded_runs(shape, Score::extended, shape.dimension == 7, held_out);
      const TileResults whole = solve_tile(runs, 7, {0, 11}, recording).value();
      CHECK(solve(runs.back().problem, runs.back().options, {7, 10}) == whole.summaries.back());
      CHECK(std::ranges::equal(solve_tile(runs, 7, {1, 2}).value().summaries,
                               std::span(whole.summaries).subspan(runs.size(), 2 * runs.size())));
      for (const std::string& name : instruction_sets()) {
        use_instruction_set(name);
        const TileResults other = solve_tile(runs, 7, {0, 11}, recording).value();
        use_instruction_set("");
        CHECK(examples::same_bits(other, whole));
      }
    }
  }
}

TEST_CASE("samples that do not suit the problem are refused") {
  Run run = recorded_runs({3, 1}, Score::tanh, false, 64)[0];
  SECTION("another dimension") { run.problem.samples = recorded_samples(2, 100, 0); }
  SECTION("unequal groups") { run.problem.samples = recorded_samples(3, 100, 33); }
  SECTION("none to learn from") { run.problem.samples = recorded_samples(3, 64, 64); }
  SECTION("observations that are mixed again") { run.problem.mixing = RandomMixing{3, 2}; }
  CHECK_THROWS_AS(solve(run.problem, run.options), InputError);
}

}  // namespace
}  // namespace icasweep
