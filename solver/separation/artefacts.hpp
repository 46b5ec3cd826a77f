#pragma once

#include <span>

#include "icasweep/separate.hpp"

// Finding and mending what does not fit a mixture of independent sources. docs/separation.md gives the reasons.
namespace icasweep::separation {

// What the values show before any fit.
struct Inspection {
  Treatment treatment;  // of missing values, clipping and channels that stand still
  std::vector<int> clipped_channels;
  // The samples that are 0 in every channel or in a stretch that stands still, and those equal to its longest.
  std::vector<int> flat, commonest;
  bool is_discrete = false;  // if so, it has no artefacts of these kinds, and no drift
};
// Missing values are overwritten with others of their channel.
Inspection inspect(Eigen::MatrixXd& samples, const SeparationOptions& options);

// The samples that a treatment leaves to be fitted, and the place of each in the recording.
struct TreatedSamples {
  Eigen::MatrixXd samples;
  std::vector<int> places;  // empty if they are all there
};
TreatedSamples treated(Eigen::MatrixXd samples, const Treatment& treatment, std::span<const int> breaks);

// Of the samples that are not left out.
Eigen::VectorXd sound_mean(const Eigen::MatrixXd& samples, const std::vector<Omission>& omissions);

// The tests below are of a fit that still has the sources of the samples that it was fitted to.

// Whether independent sources would be at this value, all at once, as often as they are. Sparse and discrete ones are.
bool comes_by_chance(const Eigen::MatrixXd& sources, const Eigen::VectorXd& value, double share);

// The samples that lie far out and are reached or left in one step, unless they look like the tail of a source.
std::vector<int> doubtful_samples(const SeparatedSignals& fit, int threads);

// Whether some sum of the sources has much of its variance far below the cut-off, in cycles for each sample.
bool has_slow_part(const Eigen::MatrixXd& sources, double cut_off, int threads);

// Whether `treated` has a clear source that `plain` leaves mixed. Neither needs its sources.
bool finds_more(const SeparatedSignals& treated, const SeparatedSignals& plain);

}  // namespace icasweep::separation
