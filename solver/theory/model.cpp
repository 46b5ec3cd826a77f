#include "solver/theory/model.hpp"

#include <Eigen/LU>
#include <stdexcept>

namespace icasweep::theory {

Model model_of(const Run& run) {
  if (run.problem.samples) throw std::invalid_argument("theory needs sources that follow a law, not recorded ones");
  return {run.problem.laws(), run.options.score, run.options.whiteness, run.options.formula};
}

Frame::Frame(const Problem& problem, TrialId id) : mixing_(scaled_mixing(problem, id)) {
  const Eigen::PartialPivLU<Eigen::MatrixXd> factors(mixing_);
  inverse_ = factors.inverse();
  log_determinant_ = factors.matrixLU().diagonal().array().abs().log().sum();
}

Eigen::MatrixXd Frame::unmixing(const Eigen::MatrixXd& transfer) const { return transfer * inverse_; }

}  // namespace icasweep::theory
