#pragma once

#include <bit>

#include "analysis/statistics/binomial.hpp"
#include "experiments/sweep/sweep.hpp"

// When a sweep with `stop` looks at its trials, and what its statistics must allow for that.
namespace icasweep {

// The rounds end at 8, 12, 16, 24, 32, 48, ... trials, whatever the ceiling, so that raising it changes no decision.
inline std::int64_t round_after(std::int64_t trials) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(trials)));
  return trials < 8 ? 8 : 2 * trials < 3 * power ? power + power / 2 : 2 * power;
}

// Fewer trials say too little of how wide an interval is.
inline constexpr std::int64_t fewest_for_an_interval = 32;

inline std::int64_t first_round(const Sweep& sweep) {
  return sweep.stop()->race ? round_after(0) : std::min(fewest_for_an_interval, sweep.trials());
}

// At how many numbers of trials a cell can end.
inline int count_looks(const Sweep& sweep) {
  int looks = 1;
  for (auto trials = sweep.stop() ? first_round(sweep) : sweep.trials(); trials < sweep.trials();
       trials = round_after(trials))
    ++looks;
  return looks;
}

// Stopping once an interval is narrow favours those that are narrow by chance. Intervals that miss this seldom at a
// fixed number of trials still keep to error_rate, as tests/analysis/stopping_test.cpp shows.
inline constexpr double misses_when_tight = 0.03;

// A race ends a cell for its results, so there an interval must hold at every look.
inline double misses_of_cells(const Sweep& sweep) {
  return !sweep.stop() ? error_rate : sweep.stop()->race ? error_rate / count_looks(sweep) : misses_when_tight;
}

}  // namespace icasweep
