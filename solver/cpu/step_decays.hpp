#pragma once

#include <algorithm>
#include <vector>

#include "solver/setup/schedule_readers.hpp"

namespace icasweep::cpu {

// The terms of a pack's distinct step decays, for a page of updates at a time.
class StepDecays {
 public:
  static constexpr int page_size = 256;

  // Where this schedule's terms start in the page.
  int add(const Schedule& decay) {
    const auto index = std::find(schedules_.begin(), schedules_.end(), decay) - schedules_.begin();
    if (index == std::ssize(schedules_)) {
      schedules_.push_back(decay);
      terms_.resize(terms_.size() + page_size, 1.0);
      any_ = any_ || decay != Schedule::ones();
    }
    return static_cast<int>(index) * page_size;
  }

  // Whether some step decays at all.
  bool any() const { return any_; }

  // Index the result by what add() gave. Updates must be asked for in order, from 1.
  const double* at(std::int64_t iteration, std::int64_t last) {
    const auto offset = static_cast<std::uint64_t>(iteration - 1) % page_size;
    if (offset == 0) turn_page(iteration, std::min<std::int64_t>(page_size, last - iteration + 1));
    return terms_.data() + offset;
  }

 private:
  void turn_page(std::int64_t first, std::size_t count) {
    for (std::size_t index = 0; index < schedules_.size(); ++index) {
      if (schedules_[index] == Schedule::ones()) continue;
      read_step_decay(schedules_[index], first, {&terms_[index * page_size], count});
    }
  }

  std::vector<Schedule> schedules_;
  std::vector<double> terms_;
  bool any_ = false;
};

}  // namespace icasweep::cpu
