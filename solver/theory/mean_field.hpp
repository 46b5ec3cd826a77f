#pragma once

#include <Eigen/Core>
#include <map>
#include <optional>

#include "solver/theory/law_rule.hpp"
#include "solver/theory/model.hpp"

namespace icasweep::theory {

// Expectations at any finite transfer P. They are exact for the cubic score. The others' are integrals over the
// sources' characteristic functions, one for each output, whatever d is.
class MeanField {
 public:
  explicit MeanField(Model model);

  // I - E F, so that P' = gradient(P) P.
  Eigen::MatrixXd gradient(const Eigen::MatrixXd& transfer) const;
  // The derivative of gradient((I + E) P) by E, both taken column by column. At an equilibrium it is similar to
  // the Jacobian of the mean flow.
  Eigen::MatrixXd jacobian(const Eigen::MatrixXd& transfer) const;
  // J at A diag(σ) = I
  double contrast(const Eigen::MatrixXd& transfer) const;

 private:
  // Of the output y = weights · s.
  struct Moments {
    Eigen::RowVectorXd correlation;  // E f(y) sᵀ
    double energy = 0;               // -E log q(y)
    double sign = 1;                 // of the extended score
  };
  Moments moments(const Eigen::RowVectorXd& weights, std::optional<double> sign = {}) const;
  Moments bounded_moments(const Eigen::RowVectorXd& weights, double& mean_slope) const;
  Eigen::MatrixXd gradient(const Eigen::MatrixXd& transfer, const Eigen::MatrixXd& correlation) const;

  Model model_;
  Eigen::RowVectorXd kurtosis_;
  std::map<double, CharacteristicFunction> laws_;  // by kurtosis
};

}  // namespace icasweep::theory
