#include <random>

#include "icasweep/limits.hpp"
#include "icasweep/options.hpp"
#include "icasweep/portable_math.hpp"
#include "icasweep/source_law.hpp"
#include "solver/kernels/scalar.hpp"
#include "solver/sources/quantiles.hpp"
#include "tests/solver/reference.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

struct Moments {
  double variance = 0;
  double kurtosis = 0;
};

// Over the generator's 2^32 values: each of those far in the tail, and ever fewer of the rest.
Moments moments_of_draws(double kurtosis) {
  const Quantiles law(kurtosis);
  double second = 0;
  double fourth = 0;
  for (std::uint64_t draw = 0; draw < 1U << 31;) {
    const std::uint64_t stride = std::max<std::uint64_t>(1, std::bit_floor(draw) >> 11);
    const scalar::Block block{draw + stride / 2, 0};
    const double value = scalar::source_value(scalar::unit_draw(block, 0), law.table());
    second += 0x1p-31 * stride * value * value;
    fourth += 0x1p-31 * stride * value * value * value * value;
    draw += stride;
  }
  return {second, fourth / (second * second) - 3};
}

TEST_CASE("the generator gives the answers of Random123's Threefry-2x64-13") {
  const auto generate = [](scalar::Key key, scalar::Block counter) {
    scalar::Block block[1] = {counter};
    scalar::threefry(key, block);
    return std::array{block[0].position, block[0].stream};
  };
  using Words = std::array<std::uint64_t, 2>;
  CHECK(generate({0, Purpose::sources}, {0, 0}) == Words{0xf167b032c3b480bd, 0xe91f9fee4b7a6fb5});
  CHECK(generate({0xa4093822299f31d0, Purpose::kicks}, {0x243f6a8885a308d3, 0x13198a2e03707344}) ==
        Words{0xd2eab6db5735f672, 0xfc7551d88a32f5f6});
}

TEST_CASE("each law has the variance and kurtosis asked for") {
  for (const double kurtosis : {-2.0, -1.99999, -1.99, -1.9, -1.5, -1.2001, -1.2, -1.19999, -1.0, -0.3, 0.0, 0.01, 3.0,
                                20.0, 100.0, 1000.0, limits::kurtosis}) {
    CAPTURE(kurtosis);
    const Moments moments = moments_of_draws(kurtosis);
    CHECK(moments.variance == Approx(1).epsilon(1e-5));
    CHECK(moments.kurtosis + 3 == Approx(kurtosis + 3).epsilon(1.1e-4));
  }
}

TEST_CASE("named laws have their known quantiles") {
  CHECK(SourceLaw(0).magnitude(0.05) == Approx(1.959963984540054).epsilon(1e-9));
  CHECK(SourceLaw(3).magnitude(0.01) == Approx(-std::log(0.01) / std::sqrt(2)).epsilon(1e-9));
  CHECK(SourceLaw(-1.5).magnitude(0.2) == Approx(std::sqrt(2) * std::cos(0.1 * std::numbers::pi)).epsilon(1e-9));
}

TEST_CASE("drawn sources are centred, independent, and of their own kurtosis") {
  const std::vector<double> kurtosis{-2, -1.5, -1.2, 0, 3, 10};
  constexpr double count = 100'000;
  const Eigen::MatrixXd s = source_batch({RandomMixing{6, 1}, kurtosis}, {}, 1, count);
  // Each bound is 5 standard errors.
  const auto check_mean = [&](const Eigen::ArrayXd& values, double expected) {
    const double error = std::sqrt((values - values.mean()).square().mean() / count);
    CHECK(values.mean() == Approx(expected).margin(5 * error));
  };
  for (int j = 0; j < 6; ++j) {
    CAPTURE(j);
    const Eigen::ArrayXd own = s.row(j);
    const Eigen::ArrayXd next = s.row((j + 1) % 6);
    check_mean(own, 0);
    check_mean(own.square(), 1);
    check_mean(own.square().square(), kurtosis[j] + 3);
    check_mean(own * next, 0);
    check_mean(own.head(count - 1) * own.tail(count - 1), 0);
  }
}

TEST_CASE("every batch length cuts up the same samples") {
  const Problem problem{RandomMixing{3, 1}, {-1.2, 0, 3}};
  CHECK(source_batch(problem, {}, 3, 7) == source_batch(problem, {}, 1, 100).middleCols(14, 7));
  CHECK(source_batch(problem, {1, 0}, 1, 4) != source_batch(problem, {1, 1}, 1, 4));
  CHECK(source_batch(problem, {1ULL << 53, 0}, 1, 4) != source_batch(problem, {(1ULL << 53) + 1, 0}, 1, 4));
}

TEST_CASE("each kick noise has variance 1/3 and its own kurtosis") {
  for (const auto& [noise, kurtosis] :
       {std::pair(KickNoise::uniform, -1.2), std::pair(KickNoise::gaussian, 0.0), std::pair(KickNoise::sign, -2.0)}) {
    const Eigen::ArrayXXd chi = kick_noise(noise, 300, {}, 1);
    CHECK(chi.mean() == Approx(0).margin(0.01));
    CHECK(chi.square().mean() == Approx(1.0 / 3).margin(0.008));
    CHECK(9 * chi.square().square().mean() - 3 == Approx(kurtosis).margin(0.17));
  }
  CHECK(kick_noise(KickNoise::uniform, 2, {}, 1) != kick_noise(KickNoise::uniform, 2, {}, 2));
}

TEST_CASE("random mixing has geometric singular values, and starts are as named") {
  const Problem problem{RandomMixing{3, 100}, {-1.2}, {1, 4, 9}};
  const Eigen::MatrixXd mixing = mixing_matrix(problem, {});
  CHECK(reference::distance(reference::singular_values(mixing), Eigen::Vector3d(0.01, 0.1, 1)) < 1e-12);
  CHECK(mixing != mixing_matrix(problem, {1, 1}));
  const Eigen::MatrixXd random = initial_unmixing(problem, {.initial = Start::random}, {});
  CHECK(reference::distance(reference::singular_values(random), Eigen::Vector3d::Ones()) < 1e-14);
  CHECK(reference::distance(initial_unmixing(problem, {.initial = Start::whitening}, {}),
                            reference::whitener(mixing * Eigen::Vector3d(1, 2, 3).asDiagonal())) < 1e-10);
}

TEST_CASE("random orthogonal matrices favour no direction") {
  // Each entry of a uniformly random 3 × 3 orthogonal matrix is uniform on [-1, 1]. The bounds are 5 standard errors.
  constexpr int trials = 2000;
  Eigen::Array33d mean = Eigen::Array33d::Zero();
  Eigen::Array33d fourth = mean;
  for (int trial = 0; trial < trials; ++trial) {
    const Eigen::Array33d entries = initial_unmixing({RandomMixing{3, 1}}, {.initial = Start::random}, {1, trial});
    mean += entries / trials;
    fourth += entries.square().square() / trials;
  }
  CHECK(mean.abs().maxCoeff() < 0.065);
  CHECK((fourth - 0.2).abs().maxCoeff() < 0.03);
}

TEST_CASE("portable functions agree with the C library") {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> uniform(-1, 1);
  double worst = 0;
  const auto compare = [&](double actual, long double expected) {
    worst = std::max<double>(worst, std::abs(actual / expected - 1));
  };
  for (int repeat = 0; repeat < 20'000; ++repeat) {
    const double x = uniform(random) * std::pow(10, 2 * uniform(random));
    compare(portable::exp(x), std::exp(x));
    compare(portable::log(std::abs(x)), std::log(std::abs(x)));
    compare(portable::pow(std::abs(x), -0.6), std::pow(std::abs(x), -0.6));
    compare(2 + portable::sin_pi(x), 2 + std::sin(std::numbers::pi_v<long double> * x));
    compare(2 + portable::cos_pi(x), 2 + std::cos(std::numbers::pi_v<long double> * x));
    compare(1 + scalar::hyperbolic_tangent(x) / 2, 1 + std::tanh(x) / 2);
    compare(1 + scalar::hyperbolic_tangent(x, 0.5) / 2, 1 + std::tanh(x / 2) / 2);
    compare(scalar::hyperbolic_tangent(1e-4 * x), std::tanh(1e-4 * x));
  }
  CHECK(worst < 2e-15);
  CHECK(portable::pow(-7, 3) == -343);
  CHECK(portable::sin_pi(0.25) == portable::cos_pi(-0.25));
  CHECK(portable::cos_pi(0.5) == 0);
  CHECK(scalar::hyperbolic_tangent(-1e300) == Approx(-1).epsilon(1e-15));
}

TEST_CASE("a schedule gives the same terms early and late") {
  const Schedule halves([](std::int64_t n) { return static_cast<double>(n) / 2; });
  for (const std::int64_t first : {1, 131'070, 1'000'000'000}) {
    std::array<double, 4> terms{};
    halves.fill(first, terms);
    for (int i = 0; i < 4; ++i) CHECK(terms[i] == (first + i) / 2.0);
  }
}

TEST_CASE("a table made by interpolation is the very table made from the law") {
  for (int step = 0; step <= 300; ++step) {
    const double kurtosis = std::pow(1e4, step * step / 9e4) - 2.1;
    CAPTURE(kurtosis);
    REQUIRE(quantile_table(kurtosis) == quantile_table(kurtosis, true));
  }
}

}  // namespace
}  // namespace icasweep
