#pragma once

#include <Eigen/Core>
#include <optional>

namespace icasweep {

// white = forward × (x - mean), and x = backward × white + mean but for what was dropped.
struct Whitening {
  Eigen::VectorXd mean;
  Eigen::VectorXd deviation;  // of each channel; 0 for a constant one, which takes no part
  Eigen::MatrixXd forward;    // components × channels
  Eigen::MatrixXd backward;   // channels × components
  Eigen::MatrixXd dropped;    // the further columns that `backward` would have with all of the rank
  int rank = 0;
  double variance_kept = 1;  // the components' share of the variance
};

// Which principal components to keep. By default, all of the rank.
struct Reduction {
  std::optional<int> components{};  // at most so many
  double variance_share = 1;        // and no more than it takes to have this share
  // Whether variances are compared in the channels' own units, and not with every channel scaled to variance 1.
  bool common_units = false;
  std::optional<int> highest_rank{};  // if it is known from the samples before a filter hid their rounding
};

// Replaces channels × samples by their principal components, with zero mean and unit covariance.
//
// The rank leaves out directions that hold no more than the rounding of the values, whatever the channels' units.
// Throws InputError if a value is not finite, if there are too few samples, or if every channel is constant.
Whitening whiten(Eigen::MatrixXd& samples, const Reduction& reduction = {}, int threads = 1);

}  // namespace icasweep
