#pragma once

#include <Eigen/Core>
#include <vector>

#include "solver/rooms/transform.hpp"

namespace icasweep {

// Welch's estimate of the power spectra of signals of one length. Frequencies are in cycles for each sample.
class SpectrumEstimator {
 public:
  // The more signals there are, the fewer frames it takes of each, at even steps.
  SpectrumEstimator(std::int64_t samples, int signals);

  // The bins, but for that of the mean, are gathered into bands that are of about equal width on a logarithmic axis.
  std::vector<double> band_frequencies() const;
  Eigen::ArrayXd in_bands(const Eigen::ArrayXd& power) const;

  // At each bin from 0 to half the sample rate, in arbitrary units. NaN stands for a sample that does not count.
  Eigen::ArrayXd power(const Eigen::ArrayXd& signal);

 private:
  int frame_;
  std::int64_t frames_;
  rooms::FrameTransform transform_;
  std::vector<int> band_edges_;  // in bins
};

}  // namespace icasweep
