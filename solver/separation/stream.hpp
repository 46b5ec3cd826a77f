#pragma once

#include "icasweep/separate.hpp"
#include "solver/separation/wide_kernels.hpp"

namespace icasweep::separation {

// A separation of samples that keep coming. Its first samples are separated together, and from there an online
// algorithm goes on, which reads each later sample once. How the samples are cut into parts changes only rounding.
struct Stream {
  Stream() = default;
  explicit Stream(const SeparatedSignals& first_fit);

  // Takes channels × samples. Throws InputError if they cannot be separated, or if the algorithm is not online.
  void add(const Eigen::MatrixXd& samples, const SeparationOptions& options);

  // There is none until there are more samples than channels.
  bool has_estimate() const { return seen > 0; }
  Eigen::VectorXd mean() const { return centre + backward * sums / static_cast<double>(seen); }
  // The unmixing and the mixing. The outputs have variance 1 over the samples so far.
  std::pair<Eigen::MatrixXd, Eigen::MatrixXd> matrices() const;

  Eigen::MatrixXd waiting;  // for the first fit, or to fill a batch
  bool is_online = false;
  // The first fit. Its sources, z = forward × (x - centre), are what the updates act on.
  Eigen::VectorXd centre;
  Eigen::MatrixXd forward, backward;
  Unmixer start, unmixer;
  // Over the samples that have been used: their number, and the sums of z and of z zᵀ.
  std::int64_t seen = 0;
  Eigen::VectorXd sums;
  Eigen::MatrixXd squares;
  std::int64_t updates = 0;  // since the last start
  int restarts = 0;          // each with a quarter of the step, after W blew up
};

}  // namespace icasweep::separation
