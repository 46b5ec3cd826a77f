#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "experiments/sweep/sweep.hpp"
#include "icasweep/tile.hpp"
#include "runner/scheduling/tile_shape.hpp"

namespace icasweep {

// Each run of a sweep once, however many cells share it and however many thresholds judge it. A family's runs are
// adjacent, and within a family so are those with the same kind and times of kick, which fill vectors best together.
struct DistinctRuns {
  std::vector<Family> families;
  std::vector<RunTraits> traits;                    // [run]
  std::vector<Place> all_places;                    // run after run, and threshold after threshold
  std::vector<std::size_t> threshold_starts = {0};  // of each threshold of each run, and the end: in all_places
  std::vector<std::size_t> run_starts = {0};        // [run], and the end: in threshold_starts
  std::vector<Place> code_paths;                    // a place for each CodePath

  std::int64_t size() const { return std::ssize(traits); }
  std::set<Law> laws() const;
  // Where the run's results go.
  std::span<const Place> places(std::int64_t run) const { return between(run_starts[run], run_starts[run + 1]); }
  // The same for each threshold of each of these runs, which is the order of a tile's results.
  std::vector<std::span<const Place>> places_by_threshold(std::span<const int> runs) const;

 private:
  std::span<const Place> between(std::size_t first, std::size_t end) const {
    return std::span(all_places).first(threshold_starts[end]).subspan(threshold_starts[first]);
  }
};

DistinctRuns distinct_runs(const Sweep& sweep);

}  // namespace icasweep
