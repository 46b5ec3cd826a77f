#include "runner/scheduling/cost_model.hpp"

#include <algorithm>

namespace icasweep {

CostModel::CostModel(std::span<const RunTraits> traits, std::vector<std::int64_t> trials_left)
    : traits_(traits), unassigned_trials_(std::move(trials_left)), measured_seconds_(traits.size()) {
  for (int run = 0; run < std::ssize(traits); ++run) add_unassigned(run, unassigned_trials_[run]);
}

double CostModel::mean_trial_seconds(std::span<const int> runs) const {
  // Runs that diverged early say little about the others, and a tile that is too short does less harm.
  const double cautious_calibration = std::max(calibration_, 0.5);
  double seconds = 0;
  for (const int run : runs) {
    const double measured = measured_seconds_[run];
    seconds += measured > 0 ? measured : cautious_calibration * traits_[run].guessed_seconds;
  }
  return seconds / static_cast<double>(runs.size());
}

double CostModel::unassigned_seconds() const {
  return std::max(0.0, unassigned_measured_ + calibration_ * unassigned_guessed_);
}

void CostModel::add_work(std::span<const int> runs, std::int64_t trials) {
  for (const int run : runs) {
    add_unassigned(run, trials);
    unassigned_trials_[run] += trials;
  }
}

void CostModel::measure(std::span<const int> runs, double seconds) {
  constexpr double clock_tick = 1e-9;
  const double each = std::max(seconds / static_cast<double>(runs.size()), clock_tick);
  for (const int run : runs) {
    double& measured = measured_seconds_[run];
    if (measured == 0) total_guessed_ += traits_[run].guessed_seconds;
    add_unassigned(run, -unassigned_trials_[run]);
    // A running mean, since workers differ in speed.
    const double updated = measured == 0 ? each : (measured + each) / 2;
    total_measured_ += updated - measured;
    measured = updated;
    add_unassigned(run, unassigned_trials_[run]);
  }
  calibration_ = total_measured_ / total_guessed_;
}

void CostModel::add_unassigned(int run, std::int64_t trials) {
  if (measured_seconds_[run] > 0) {
    unassigned_measured_ += static_cast<double>(trials) * measured_seconds_[run];
  } else {
    unassigned_guessed_ += static_cast<double>(trials) * traits_[run].guessed_seconds;
  }
}

}  // namespace icasweep
