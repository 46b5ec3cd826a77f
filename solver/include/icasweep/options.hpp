#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "icasweep/algorithms.hpp"
#include "icasweep/choices.hpp"
#include "icasweep/problem.hpp"
#include "icasweep/schedule.hpp"
#include "icasweep/score_formula.hpp"

namespace icasweep {

// Kick k has size b_k = size × decay(k) and follows update ε_k = times(k), rounded to the nearest whole number.
struct KickOptions {
  KickKind kind = KickKind::additive;
  KickNoise noise = KickNoise::uniform;
  double size = 1;
  Schedule decay = Schedule::harmonic();
  // Must start at 1 or later, and increase.
  Schedule times = Schedule::triangular();

  bool operator==(const KickOptions&) const = default;
};

// A start at which W A diag(σ) is the separating equilibrium, turned by so much.
struct TurnedStart {
  double degrees = 0;

  bool operator==(const TurnedStart&) const = default;
};

class PlugIn;

struct SolverOptions {
  // Update n has the step ν_n = step_size × step_decay(n). Larger steps separate sooner but settle at a higher error.
  double step_size = 0.001;
  Schedule step_decay = Schedule::ones();
  // Samples in each update. Larger batches lower the error at which W settles.
  std::int64_t batch_size = 10;
  std::int64_t iterations = 20'000;
  Score score = Score::cubic;
  // Drives the outputs to unit variance and no correlation.
  bool whiteness = false;
  std::variant<Start, Eigen::MatrixXd, TurnedStart> initial = Start::identity;
  // After each update, W is scaled back to this Frobenius norm if it is above it.
  std::optional<double> max_norm;
  // The ICI below which a trial counts as separated or, where samples are held out, the gradient norm. If it is not
  // given, default_threshold() holds.
  std::optional<double> threshold;
  std::optional<KickOptions> kick;
  // One of algorithms(), and those of its constants that are not to have their defaults.
  std::string algorithm = "infomax";
  std::map<std::string, double, std::less<>> constants{};
  Precision precision = Precision::mixed;
  std::shared_ptr<const ScoreFormula> formula{};  // if the score is typed
  std::shared_ptr<const PlugIn> plug_in{};        // in place of `algorithm`

  bool operator==(const SolverOptions&) const = default;
};

const AlgorithmFacts& algorithm_of(const SolverOptions& options);

// Why these options cannot go together on this problem, with the remedy; empty if they can.
std::string why_senseless(const Problem& problem, const SolverOptions& options);

// Whether the algorithm holds the outputs at unit variance.
bool keeps_outputs_white(const SolverOptions& options);

// Whether trials begin with different matrices.
bool start_varies(const Problem& problem, const SolverOptions& options);

// The W with which a trial starts.
Eigen::MatrixXd initial_unmixing(const Problem& problem, const SolverOptions& options, TrialId id);

// The random matrix χ_k of a trial, for k from 1.
Eigen::MatrixXd kick_noise(KickNoise noise, int dimension, TrialId id, std::int64_t kick);

}  // namespace icasweep
