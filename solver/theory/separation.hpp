#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "solver/theory/law_rule.hpp"
#include "solver/theory/model.hpp"

// The separating equilibrium P = diag(λ), and the mean flow near it (Cardoso). With P = (I + E) diag(λ), each E_ii
// moves alone, and each E_ij with E_ji.
namespace icasweep::theory {

// A rate of decay below this is taken as none.
inline constexpr double marginal_rate = 1e-7;

// The output y = λ s of one source.
struct Output {
  double scale = 1;        // λ
  int sign = 1;            // of the extended score
  double kappa = 0;        // E f'(y) E y² - E f(y) y
  double slope = 0;        // E f'(y)
  double correlation = 0;  // E f(y) y
  double power = 0;        // E f(y)²
  double scale_rate = 0;   // at which E_ii decays
  double energy = 0;       // -E log q(y)
};

// The entries (E_ij, E_ji), whose update is E <- E - ν (drift E + noise).
struct OutputPair {
  int first = 0;
  int second = 0;
  double count = 1;  // of pairs of the same two laws
  Eigen::Matrix2d drift;
  Eigen::Matrix2d noise;  // the covariance for one sample
  double slow_rate = 0;   // the eigenvalues of the drift
  double fast_rate = 0;

  bool stable() const { return slow_rate > marginal_rate; }
};

struct Separation {
  std::vector<Output> outputs;
  std::vector<OutputPair> pairs;  // one for each distinct pair of laws

  // A typed score may have no scale at which the plain rule rests.
  bool exists() const;
  bool stable() const;
  // The mean update is stable only for steps below this.
  double step_limit() const;
  // Of the Jacobian of the mean flow, ascending.
  std::vector<double> eigenvalues() const;
  // J at A diag(σ) = I
  double contrast() const;
};

// Remembers each law that it has met, as a sweep meets the same ones many times.
class SeparationFinder {
 public:
  explicit SeparationFinder(Accuracy accuracy = Accuracy::full) : accuracy_(accuracy) {}

  Separation operator()(const Model& model);
  // Of a source of that law, under the model's score and rule.
  const Output& output(const Law& source, const Model& model);

 private:
  Accuracy accuracy_;
  std::map<Law, LawRule> rules_;
  std::map<std::tuple<Law, Score, bool, std::shared_ptr<const ScoreFormula>>, Output> outputs_;
};

// How ICI wanders at a stable separation under a constant step: the stationary state of the linearised update, in
// which ICI is a sum of squares of independent Gaussian modes.
class StationaryNoise {
 public:
  // The separation must be stable, and the step below its limit.
  StationaryNoise(const Separation& separation, double step_size, std::int64_t batch_size);

  // The mean of ICI.
  double floor() const { return floor_; }
  // That of this share of the terms of ICI, such as one output has.
  StationaryNoise share(double part) const;
  // The chance that ICI rises above the threshold at least once in so many updates.
  double escape_probability(double threshold, double updates) const;

 private:
  struct Mode {
    double variance;
    double injection;  // the variance that one update adds
    double count;
  };
  std::vector<Mode> modes_;
  double floor_ = 0;
};

// The mean ICI of a solver that follows a drifting mixture closely: the noise floor, and what it lags behind.
class Tracking {
 public:
  Tracking(Separation separation, double drift);

  // The separation must be stable at this step. Gives NaN where the lag is so large that the linearised update is off
  // by about a tenth.
  double trusted_error(double step_size, std::int64_t batch_size) const;
  // The step of the least error, and that error. Both are NaN if it cannot be trusted.
  std::pair<double, double> best_step(std::int64_t batch_size) const;

 private:
  double lag(double step_size, std::int64_t batch_size) const;
  double error(double step_size, std::int64_t batch_size) const;

  Separation separation_;
  double unit_lag_ = 0;  // where the step is the batch size
};

}  // namespace icasweep::theory
