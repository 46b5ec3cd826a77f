#pragma once

#include "icasweep/options.hpp"

// The batch methods of sweeps, made of the stages of a separation.
namespace icasweep::separation {

// The update after which a batch method is fitted next, if it was last fitted after update `last`, or never.
std::int64_t next_refit(const SolverOptions& options, int dimension, std::int64_t last);

struct BatchFit {
  Eigen::MatrixXd unmixing;
  Eigen::VectorXd signs;  // of the extended score
  bool fitted = false;    // to fewer samples, before
};

// Centres and whitens the samples, and goes on from the fit that is given. Returns how many times a sample was put
// through a matrix. Samples that cannot be whitened leave the fit as it is.
double refit(const SolverOptions& options, Eigen::MatrixXd samples, BatchFit& fit);

}  // namespace icasweep::separation
