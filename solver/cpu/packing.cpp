#include "solver/cpu/packing.hpp"

#include <algorithm>

#include "solver/kernels/prelude.hpp"

namespace icasweep::cpu {
namespace {

// A batch takes a whole vector for each value in the lane layout.
constexpr std::int64_t largest_lane_batch = 1 << 20;
constexpr std::int64_t pack_state_bytes = 384 << 10;

std::int64_t divide_up(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

// In units of one vector's update, drawing `lanes` trials' samples costs about 2, and spreading fewer over the lanes
// 0.3. To disturb them costs 1, however few they are. One vector alone waits for its own results.
int cheapest_trials(std::int64_t runs, std::int64_t trials, int lanes, int update_lanes, bool disturbed) {
  const auto cost = [&](int shared) {
    const double updates = std::max(1.5, static_cast<double>(divide_up(runs * shared, update_lanes)));
    const double samples =
        2.0 * shared / lanes + (shared < lanes ? 0.3 : 0) + (disturbed ? divide_up(shared, lanes) : 0);
    return static_cast<double>(divide_up(std::min<std::int64_t>(trials, update_lanes), shared)) * (updates + samples);
  };
  int best = 1;
  for (int shared = 2; shared <= update_lanes; shared *= 2) {
    if (cost(shared) < cost(best)) best = shared;
  }
  return best;
}

}  // namespace

PackShape choose_pack_shape(const Family& family, std::size_t runs, std::int64_t trials, int lanes) {
  const int d = family.dimension();
  const auto run_count = static_cast<std::int64_t>(runs);
  const bool moments = family.uses_moments();
  const bool mixed = family.precision == Precision::mixed;
  const int update_lanes = mixed && lanes > 1 ? 2 * lanes : lanes;
  PackShape shape;
  shape.wide = !family.facts().is_online() || family.convolutive || d > largest_lane_dimension ||
               (d > 8 && 2 * run_count * trials <= update_lanes) ||
               (!moments && d * family.batch_size > largest_lane_batch);
  if (!shape.wide) shape.trials = cheapest_trials(run_count, trials, lanes, update_lanes, !family.disturbance.empty());

  // Enough vectors to make the samples cheap, and few enough to stay in cache. With long batches, an update takes far
  // longer than fetching its run.
  const std::int64_t vector_runs = shape.wide ? 1 : update_lanes / shape.trials;
  const std::int64_t vector_bytes =
      (mixed ? 12 : 8) * vector_runs * shape.trials * d * run_needs(family.facts(), family.score, d).kept_rows(d);
  const std::int64_t fewest =
      std::min(std::clamp<std::int64_t>(family.batch_size / 4, 4, 32), divide_up(64 << 20, vector_bytes));
  const std::int64_t most = moments ? std::clamp<std::int64_t>(4 * family.batch_size, 48, 512) : 48;
  const std::int64_t packs =
      divide_up(run_count, std::clamp(pack_state_bytes / vector_bytes, fewest, most) * vector_runs);
  shape.runs = divide_up(divide_up(run_count, packs), vector_runs) * vector_runs;
  return shape;
}

}  // namespace icasweep::cpu
