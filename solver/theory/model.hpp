#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <compare>
#include <vector>

#include "icasweep/tile.hpp"

namespace icasweep::theory {

// The update is equivariant: in terms of the transfer P = W A diag(σ), the mean flow depends on these alone.
struct Model {
  std::vector<Law> laws;  // one for each source
  Score score = Score::cubic;
  bool whiteness = false;
  std::shared_ptr<const ScoreFormula> formula{};

  int dimension() const { return static_cast<int>(laws.size()); }
  // Of a typed score, or of a law with quantiles of its own, only the separating equilibrium is studied.
  bool has_mean_field() const {
    return !formula && std::ranges::none_of(laws, [](const Law& law) { return law.quantiles != nullptr; });
  }
  auto operator<=>(const Model&) const = default;
};

Model model_of(const Run& run);

// Carries results about P over to the W of one trial.
class Frame {
 public:
  Frame(const Problem& problem, TrialId id);

  const Eigen::MatrixXd& mixing() const { return mixing_; }  // scaled_mixing()
  Eigen::MatrixXd unmixing(const Eigen::MatrixXd& transfer) const;
  // J, given its value for the same P at A diag(σ) = I
  double contrast(double unmixed_contrast) const { return unmixed_contrast - log_determinant_; }

 private:
  Eigen::MatrixXd mixing_;
  Eigen::MatrixXd inverse_;
  double log_determinant_;
};

}  // namespace icasweep::theory
