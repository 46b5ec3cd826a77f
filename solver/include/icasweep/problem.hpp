#pragma once

#include <Eigen/Core>
#include <cmath>
#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "icasweep/limits.hpp"
#include "icasweep/quantile_law.hpp"
#include "icasweep/sample_set.hpp"
#include "icasweep/trial_summary.hpp"

namespace icasweep {

// Every random number is a function of these two and of its purpose and position.
struct TrialId {
  std::uint64_t seed = 1;
  std::int64_t trial = 0;
};

// A = U S Vᵀ, drawn anew for each trial: U and V uniformly random orthogonal, S geometric from 1 to 1/condition.
struct RandomMixing {
  int dimension = 2;
  double condition = 10;

  bool operator==(const RandomMixing&) const = default;
};

// A complex mixture x_f = A_f s_f in each of some frequency bins, with A_f = Σ_t H_t exp(-iπ (f + ½) t / bins). The
// real matrices H_t are drawn anew for each trial. Its sources have a law of their own, and infomax on it is
// independent vector analysis; docs/problems.md defines both.
struct ConvolutiveMixing {
  int dimension = 2;
  int taps = 8;
  int bins = 32;

  auto operator<=>(const ConvolutiveMixing&) const = default;
};

// Independent sources s of zero mean, observed as x = A s + noise.
struct Problem {
  std::variant<Eigen::MatrixXd, RandomMixing, ConvolutiveMixing> mixing;
  // One entry for all sources, or one for each.
  std::vector<double> source_kurtosis{-1.2};  // excess kurtosis, from -2 up
  std::vector<double> source_variance{1.0};
  // If given, s is taken from these, and the laws play no part. Where some are held out, they
  // are the observations themselves: A must be I, and the variance 1.
  std::shared_ptr<const SampleSet> samples{};
  SampleOrder sample_order = SampleOrder::random;
  // If given, in place of source_kurtosis.
  std::vector<Law> source_law{};
  // problem_parameters says what these mean.
  double snr_db = never;
  double outlier_share = 0;
  double outlier_size = 10;
  double drift = 0;
  double jump_at = never;
  double jump_angle = 45;

  int dimension() const;
  Judge judge() const { return samples ? samples->judge() : Judge::known_sources; }
  const ConvolutiveMixing* convolutive() const { return std::get_if<ConvolutiveMixing>(&mixing); }
  bool is_noisy() const { return snr_db != never || outlier_share > 0; }
  bool moves() const { return drift != 0 || jump_at != never; }
  // Those that the jump follows; never, if there is none.
  double updates_before_jump(std::int64_t batch_size) const {
    return std::ceil(jump_at / static_cast<double>(batch_size));
  }

  std::vector<Law> laws() const;  // one for each source
  double variance_of(int source) const;
  // For problems of one dimension.
  bool operator==(const Problem&) const = default;
};

// For ICI, 0.01 for each pair of sources, since its noise floor grows with their number; one output's term may then be
// at most default_row_threshold. For the gradient norm, 2 standard errors, where noise alone gives about 1.
inline double default_threshold(int dimension, Judge judge = Judge::known_sources) {
  return judge == Judge::held_out ? 2 : dimension * (dimension - 1) / 200.0;
}
inline constexpr double default_row_threshold = 0.1;

// A member of Problem that is a number, or a number for each source. Sweeps, checks and fingerprints follow this.
struct ProblemParameter {
  std::string_view name;
  std::string_view doc;
  std::variant<double Problem::*, std::vector<double> Problem::*> field;
  double low, high;
  double example;  // an ordinary value other than the default
  // Of a disturbance: the parameter that switches it on, which may be this one.
  std::string_view switched_by = {};

  std::span<const double> in(const Problem& problem) const;
  void set(Problem& problem, const std::vector<double>& values) const;
};

inline constexpr auto problem_parameters = std::to_array<ProblemParameter>({
    {"source_kurtosis",
     "Excess kurtosis, for all sources or as a list with one for each: -1.2 is uniform, 0 Gaussian, 3 Laplace.",
     &Problem::source_kurtosis, -2, limits::kurtosis, 0},
    {"source_variance", "Variance, for all sources or as a list with one for each.", &Problem::source_variance,
     limits::least_magnitude, limits::magnitude, 0.7},
    {"snr_db", "The sensors' mean signal power over that of their white Gaussian noise, in decibels. null adds none.",
     &Problem::snr_db, -200, 400, 20, "snr_db"},
    {"outlier_share", "The share of the samples at which the sensors make gross errors.", &Problem::outlier_share, 0, 1,
     0.05, "outlier_share"},
    {"outlier_size", "The standard deviation of those errors, over the root of the sensors' mean signal power.",
     &Problem::outlier_size, 0, 1e10, 2, "outlier_share"},
    {"drift", "The angle by which the mixture turns with each sample, in radians.", &Problem::drift, 0, 1, 1e-4,
     "drift"},
    {"jump_at", "The number of samples after which the mixture turns at once. null makes no jump.", &Problem::jump_at,
     0, 2e15, 20, "jump_at"},
    {"jump_angle", "The angle of that jump, in degrees.", &Problem::jump_angle, -360, 360, 30, "jump_at"},
});

// The A with which one trial begins. It is I for a convolutive mixture, whose A_f the second gives.
Eigen::MatrixXd mixing_matrix(const Problem& problem, TrialId id);
std::vector<Eigen::MatrixXcd> mixing_matrices(const ConvolutiveMixing& mixing, TrialId id);
// A diag(σ), which mixes sources of variance 1.
Eigen::MatrixXd scaled_mixing(const Problem& problem, TrialId id);

// The unit-variance sources that update `iteration` (from 1) of a trial sees, one sample to a column.
Eigen::MatrixXd source_batch(const Problem& problem, TrialId id, std::int64_t iteration, std::int64_t batch_size);

// The random numbers behind that update's noise, whatever its level.
struct NoiseDraws {
  Eigen::MatrixXd normal;      // one sample to a column
  Eigen::RowVectorXd uniform;  // from (0, 1); a sample is an outlier if this is below outlier_share
};
NoiseDraws noise_draws(int dimension, TrialId id, std::int64_t iteration, std::int64_t batch_size);

// The skew matrix K of a trial, whose spectral norm is 1. To turn by θ is to multiply A diag(σ) by exp(θ K).
Eigen::MatrixXd turn_generator(int dimension, TrialId id);

}  // namespace icasweep
