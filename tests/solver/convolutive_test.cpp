// Independent vector analysis in plain Eigen. It shares only the random draws with the solver.

#include <Eigen/LU>
#include <algorithm>
#include <numbers>

#include "icasweep/tile.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using BinMatrices = std::vector<MatrixXcd>;

BinMatrices sources_in_bins(ConvolutiveMixing mixing, TrialId id, std::int64_t iteration, std::int64_t size) {
  const int d = mixing.dimension, padded = (mixing.bins + 15) / 16 * 16, gaussians = 2 * d * padded;
  Problem laws{RandomMixing{gaussians + d}, std::vector(gaussians, 0.0)};
  laws.source_kurtosis.resize(gaussians + d, -1.2);
  const MatrixXd draws = source_batch(laws, id, iteration, size);
  const Eigen::ArrayXXd scales = (-(draws.bottomRows(d).array() / std::sqrt(12) + 0.5).log() / 2).sqrt();
  BinMatrices sources(mixing.bins, MatrixXcd(d, size));
  for (int bin = 0; bin < mixing.bins; ++bin) {
    for (int j = 0; j < d; ++j) {
      sources[bin].row(j).real() = scales.row(j) * draws.row(2 * j * padded + bin).array();
      sources[bin].row(j).imag() = scales.row(j) * draws.row((2 * j + 1) * padded + bin).array();
    }
  }
  return sources;
}

void kick_bins(BinMatrices& unmixing, const KickOptions& kick, TrialId id, std::int64_t number) {
  const auto d = static_cast<int>(unmixing.front().rows());
  const MatrixXd noise = kick_noise(kick.noise, 2 * d * static_cast<int>(unmixing.size()), id, number);
  const MatrixXcd identity = MatrixXcd::Identity(d, d);
  for (int bin = 0; MatrixXcd& w : unmixing) {
    MatrixXcd chi(d, d);
    chi.real() = noise.block(2 * d * bin, 0, d, d);
    chi.imag() = noise.block(2 * d * bin++ + d, 0, d, d);
    chi *= kick.size * kick.decay(number) / std::numbers::sqrt2;
    const MatrixXcd skew = (chi - chi.adjoint()) / 2;
    if (kick.kind == KickKind::additive) w += chi;
    if (kick.kind == KickKind::relative) w += chi * w;
    if (kick.kind == KickKind::rotation) w = (identity - skew).inverse() * (identity + skew) * w;
  }
}

double reference_ici_in_bins(const Run& run, TrialId id) {
  const auto& [problem, options] = run;
  const ConvolutiveMixing mixing = *problem.convolutive();
  const int d = mixing.dimension;
  const BinMatrices a = mixing_matrices(mixing, id);
  BinMatrices w(mixing.bins, initial_unmixing(problem, options, id).cast<std::complex<double>>());
  for (std::int64_t n = 1, k = 1; n <= options.iterations; ++n) {
    BinMatrices y = sources_in_bins(mixing, id, n, options.batch_size);
    MatrixXd r = MatrixXd::Zero(d, options.batch_size);
    for (int f = 0; f < mixing.bins; ++f) r += (y[f] = w[f] * a[f] * y[f]).cwiseAbs2() / mixing.bins;
    for (int f = 0; f < mixing.bins; ++f) {
      const MatrixXcd gradient =
          (y[f].array() / r.array().sqrt()).matrix() * y[f].adjoint() / static_cast<double>(options.batch_size);
      w[f] += options.step_size * options.step_decay(n) * (MatrixXcd::Identity(d, d) - gradient) * w[f];
    }
    if (options.kick && std::llround(options.kick->times(k)) == n) kick_bins(w, *options.kick, id, k++);
  }
  Eigen::ArrayXXd shares = Eigen::ArrayXXd::Zero(d, d);
  for (int f = 0; f < mixing.bins; ++f) {
    const Eigen::ArrayXXd powers = (w[f] * a[f]).cwiseAbs2();
    shares += powers.colwise() / powers.rowwise().sum();
  }
  return (shares.rowwise().sum() / shares.rowwise().maxCoeff() - 1).sum();
}

std::vector<Run> runs_with_each_kick(ConvolutiveMixing mixing, std::int64_t batch_size, Precision precision) {
  std::vector<Run> runs(
      4, {{mixing}, {.step_size = 0.05, .batch_size = batch_size, .iterations = 12, .precision = precision}});
  runs[0].options.step_decay = Schedule::harmonic();
  runs[0].options.initial = Start::random;
  runs[1].options.kick = {KickKind::additive, KickNoise::uniform, 0.3};
  runs[2].options.kick = {KickKind::relative, KickNoise::gaussian, 0.3};
  runs[3].options.kick = {KickKind::rotation, KickNoise::sign, 1};
  return runs;
}

TEST_CASE("vector analysis follows its reference, with the same bits on every instruction set") {
  const auto [mixing, batch_size] =
      GENERATE(table<ConvolutiveMixing, int>({{{2, 8, 32}, 10}, {{3, 5, 17}, 35}, {{5, 2, 1}, 3}, {{8, 3, 4}, 9}}));
  const Precision precision = GENERATE(Precision::full, Precision::mixed);
  const std::vector<Run> runs = runs_with_each_kick(mixing, batch_size, precision);
  const std::vector<TrialSummary> found = solve_tile(runs, 3, {5, 2}).value().summaries;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const double ici = found[runs.size() + run].final_ici;
    // Twelve updates multiply the rounding of float32 or float64 by some hundreds.
    CHECK(std::abs(ici / reference_ici_in_bins(runs[run], {3, 6}) - 1) < (precision == Precision::full ? 1e-10 : 1e-4));
    for (const std::string& name : instruction_sets()) {
      use_instruction_set(name);
      CHECK(solve(runs[run].problem, runs[run].options, {3, 6}).final_ici == ici);
    }
    use_instruction_set("");
  }
}

TEST_CASE("the bins of a convolutive mixture are the transform of real taps of the stated variance") {
  const ConvolutiveMixing mixing{8, 24, 32};
  const BinMatrices a = mixing_matrices(mixing, {2, 1});
  double power = 0;
  for (int tap = 0; tap < mixing.bins; ++tap) {
    MatrixXd h = MatrixXd::Zero(8, 8);
    for (int f = 0; f < mixing.bins; ++f)
      h += (a[f] * std::polar(1.0, std::numbers::pi * (f + 0.5) * tap / mixing.bins)).real() / mixing.bins;
    CHECK((h.norm() < 1e-12) == (tap >= mixing.taps));
    power += h.squaredNorm();
  }
  // 1,536 Gaussians have their variance to within 3.6%, as a standard error.
  CHECK(std::abs(power / 8 - 1) < 0.11);
}

}  // namespace
}  // namespace icasweep
