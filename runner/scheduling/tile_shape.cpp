#include "runner/scheduling/tile_shape.hpp"

#include <algorithm>

namespace icasweep {
namespace {

// At least 1.
std::int64_t divide_nearest(std::int64_t count, std::int64_t divisor) {
  return std::max<std::int64_t>(1, (count + divisor / 2) / divisor);
}

// The size near `part` that divides `whole` without leaving a sliver, in whole vectors if it is larger than one.
std::int64_t even_part(std::int64_t whole, std::int64_t part, std::int64_t lanes) {
  const std::int64_t parts = divide_nearest(whole, part);
  if (parts == 1) return whole;
  const std::int64_t even = (whole + parts - 1) / parts;
  return part < lanes ? std::min(even, lanes) : std::min(whole, divide_nearest(even, lanes) * lanes);
}

}  // namespace

std::int64_t vector_solves(const TileLimits& limits, const RunTraits& run) {
  return run.fills_vectors ? 1 : limits.lanes;
}

std::int64_t efficient_solves(const TileLimits& limits, int dimension) {
  // Drawing a sample costs about d and using it about d², so larger problems need less sharing.
  constexpr int full_sharing_dimension = 24;
  return std::clamp<std::int64_t>(limits.sharing_runs * full_sharing_dimension / dimension, 2, limits.sharing_runs);
}

std::int64_t solve_bytes(std::span<const Trace> traces, const RunTraits& run, std::int64_t trial) {
  std::size_t bytes = sizeof(TrialSummary);
  for (const Trace& trace : traces) bytes += trial < trace.trials ? trace.width(run.dimension) * sizeof(float) : 0;
  return static_cast<std::int64_t>(bytes) * run.thresholds;
}

TileShape shape_tile(const TileLimits& limits, TileShape available, int dimension, std::int64_t solves) {
  // Each run holds a few d × d matrices while it is solved.
  const std::int64_t runs_in_memory =
      std::max<std::int64_t>(1, limits.result_bytes / (256 + 8 * dimension * dimension));
  const std::int64_t fewest_runs = std::min(limits.sharing_runs, solves);
  const std::int64_t most_runs = std::max(limits.ample_runs, solves / available.trials);
  // Runs come first until they share their samples well, then trials until they fill a vector, then runs again.
  const std::int64_t wanted_runs = std::max(fewest_runs, solves / std::min(available.trials, limits.lanes));
  const std::int64_t runs = even_part(available.runs, std::min({wanted_runs, most_runs, runs_in_memory}), limits.lanes);

  std::int64_t trials = divide_nearest(solves, runs);
  if (wanted_runs >= 2 * limits.sharing_runs || 4 * trials >= 3 * limits.lanes) trials = std::max(trials, limits.lanes);
  return {runs, even_part(available.trials, trials, limits.lanes)};
}

}  // namespace icasweep
