#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runner/scheduling/tile_shape.hpp"

namespace icasweep {

// How long a trial of each run takes, and so how long the work that has not been assigned will take. Runs are timed one
// by one because those of a family can differ a hundredfold, as when some diverge at once.
class CostModel {
 public:
  // `traits` must outlive the model.
  CostModel(std::span<const RunTraits> traits, std::vector<std::int64_t> trials_left);

  double mean_trial_seconds(std::span<const int> runs) const;
  double unassigned_seconds() const;

  // Adds so many trials of each of these runs to the work that is unassigned, or takes them away if the number is
  // negative.
  void add_work(std::span<const int> runs, std::int64_t trials);
  // One trial of each of these runs took `seconds` together.
  void measure(std::span<const int> runs, double seconds);

 private:
  void add_unassigned(int run, std::int64_t trials);

  std::span<const RunTraits> traits_;
  std::vector<std::int64_t> unassigned_trials_;  // [run]
  std::vector<double> measured_seconds_;         // [run]; 0 until it has been timed
  // The unassigned trials of the runs that have been timed, and of those that have only a guess.
  double unassigned_measured_ = 0;
  double unassigned_guessed_ = 0;
  // Measured over guessed time, of the runs that have both.
  double calibration_ = 1;
  double total_measured_ = 0;
  double total_guessed_ = 0;
};

}  // namespace icasweep
