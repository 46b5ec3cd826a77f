#pragma once

#include "tests/solver/reference.hpp"

namespace icasweep::reference {

// The update of each online algorithm as its authors state it, on W and x.
class Algorithm {
 public:
  Algorithm(const SolverOptions& options, const Eigen::MatrixXd& start);

  // W after update n. `signs` are those of the extended score.
  Eigen::MatrixXd updated(const Eigen::MatrixXd& w, const Eigen::MatrixXd& x, const Eigen::VectorXd& signs, double n);

  Eigen::MatrixXd scored;  // the outputs to which the last update applied the score

 private:
  double constant(const std::string& name, double usual) const;
  Eigen::MatrixXd easi(const Eigen::MatrixXd& y, const Eigen::MatrixXd& f, double step) const;
  Eigen::MatrixXd adam(const Eigen::MatrixXd& gradient, double n);
  Eigen::MatrixXd orica(const Eigen::MatrixXd& w, const Eigen::MatrixXd& x, const Eigen::VectorXd& signs, double n);
  Eigen::MatrixXd mm(Eigen::MatrixXd w, const Eigen::MatrixXd& x, double n);
  Eigen::MatrixXd saddle_turn(const Eigen::MatrixXd& y, const Eigen::VectorXd& signs, double n);

  const SolverOptions& options_;
  Eigen::MatrixXd identity_, mean_, square_, rotation_;
  std::vector<Eigen::MatrixXd> covariances_;
  Eigen::MatrixXcd harmonics_;
  Eigen::VectorXd tail_signs_;
  double second_turn_at_ = never;
};

}  // namespace icasweep::reference
