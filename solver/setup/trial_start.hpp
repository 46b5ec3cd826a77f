#pragma once

#include <map>
#include <span>
#include <vector>

#include "icasweep/problem.hpp"
#include "icasweep/tile.hpp"
#include "solver/kernels/prelude.hpp"

namespace icasweep {

// Uniformly random; `number` tells apart the matrices that serve one purpose.
Eigen::MatrixXd random_orthogonal(int dimension, TrialId id, Purpose purpose, int number);

// An entry of V above this has diverged.
inline double divergence_limit(const Eigen::MatrixXd& start) {
  return 1e8 * std::max(1.0, start.cwiseAbs().maxCoeff());
}

// As Family::disturbance.
std::vector<double> disturbance_key(const Problem& problem);

// The standard deviations of the sensors' noise, over the root of their mean signal power.
struct NoiseLevels {
  double usual;
  double of_outliers;
};
NoiseLevels noise_levels(const Problem& problem);

// The scale of each output at the separating equilibrium; NaN if there is none.
Eigen::VectorXd separating_scales(const Problem& problem, const SolverOptions& options);

// The matrices with which a trial begins. The solver works on V = W M, where M = A diag(σ).
class TrialStart {
 public:
  TrialStart(const Problem& problem, const SolverOptions& options, TrialId id);

  const Eigen::MatrixXd& mixing() const { return mixing_; }      // M
  const Eigen::MatrixXd& transfer() const { return transfer_; }  // V
  const Eigen::MatrixXd& inverse_mixing();                       // made when first asked for
  // M⁻¹, times the root of the sensors' mean signal power.
  Eigen::MatrixXd from_sensors();

  double size_limit() const { return size_limit_; }

 private:
  Eigen::MatrixXd mixing_, transfer_, inverse_mixing_;
  double size_limit_;
};

// The starts of a tile's runs. Most runs differ only in other things, and most starts are the same in every trial, so
// each is made once.
class TrialStarts {
 public:
  TrialStarts(std::span<const Run> runs, std::uint64_t seed);

  // The first run that starts as this one does, and whether that is anew in each trial.
  std::size_t first_alike(std::size_t run) const { return first_alike_[run]; }
  bool varies(std::size_t run) const { return start_varies(runs_[run].problem, runs_[run].options); }

  // By which the mixture is multiplied before each update, and at the jump. A tile's runs share them.
  struct Turns {
    Eigen::MatrixXd drift, jump;
  };

  // Both are valid until forget_trials().
  const Turns& turns(std::int64_t trial);
  TrialStart& of(std::size_t run, std::int64_t trial);
  void forget_trials() { by_trial_.clear(), turns_.clear(); }

 private:
  std::span<const Run> runs_;
  std::uint64_t seed_;
  std::vector<std::size_t> first_alike_;
  std::map<std::size_t, TrialStart> constant_;
  std::map<std::pair<std::size_t, std::int64_t>, TrialStart> by_trial_;
  std::map<std::int64_t, Turns> turns_;
};

}  // namespace icasweep
