#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>
#include <numeric>
#include <set>

#include "runner/plan/plan.hpp"

namespace icasweep {
namespace {

constexpr int most_probes = 32;

double thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// Adjacent runs of one family, as many as a tile would hold.
struct RunGroup {
  std::int64_t first_run = 0;
  TileShape tile;
  double guessed_seconds = 0;  // for all the trials
};

struct Probe {
  RunGroup group;
  double weight = 0;  // the share of the sweep's guessed time that it stands for
};

std::vector<RunGroup> groups_of(const Sweep& sweep, const DistinctRuns& runs, const TileLimits& limits) {
  std::vector<RunGroup> groups;
  for (auto first = runs.traits.begin(); first != runs.traits.end();) {
    const RunTraits traits = *first;
    const auto end = std::partition_point(first, runs.traits.end(),
                                          [&](const RunTraits& other) { return other.family == traits.family; });
    // A probe may be cut short, so a group is no wider than the part of a tile that advances together.
    const std::int64_t usual =
        std::clamp<std::int64_t>(std::llround(limits.seconds / traits.guessed_seconds),
                                 efficient_solves(limits, traits.dimension), 2 * limits.sharing_runs * limits.lanes);
    while (first != end) {
      const TileShape tile = shape_tile(limits, {end - first, sweep.trials()}, traits.dimension, usual);
      const double solves = static_cast<double>(tile.runs) * static_cast<double>(sweep.trials());
      groups.push_back({first - runs.traits.begin(), tile, solves * traits.guessed_seconds});
      first += tile.runs;
    }
  }
  return groups;
}

// Every group if they are few. Otherwise each is as likely as it is costly, and steps of the golden ratio spread the
// probes evenly, from the first ones on, without falling into step with the grid.
std::vector<Probe> choose_probes(const std::vector<RunGroup>& groups, double guessed_seconds) {
  std::vector<Probe> probes;
  if (groups.size() <= most_probes) {
    for (const RunGroup& group : groups) probes.push_back({group, group.guessed_seconds / guessed_seconds});
    std::stable_sort(probes.begin(), probes.end(), [](const Probe& a, const Probe& b) { return a.weight > b.weight; });
    return probes;
  }
  std::vector<double> starts{0};
  for (const RunGroup& group : groups) starts.push_back(starts.back() + group.guessed_seconds);
  starts.pop_back();
  for (int index = 0; index < most_probes; ++index) {
    const double point = std::fmod(0.5 + index * std::numbers::phi, 1) * guessed_seconds;
    const auto after = std::upper_bound(starts.begin(), starts.end(), point);
    probes.push_back({groups[after - starts.begin() - 1], 1.0 / most_probes});
  }
  return probes;
}

// A tile that outlasts the budget is abandoned, and the rest of it is extrapolated from its latest pace. By then the
// start-up, the densest kicks and the trials that diverge at once are behind it.
double time_tile(const Sweep& sweep, const DistinctRuns& runs, const Backend& backend, std::int64_t first_run,
                 TileShape shape, double budget) {
  const double start = thread_cpu_seconds();
  std::vector<int> numbers(shape.runs);
  std::iota(numbers.begin(), numbers.end(), first_run);
  std::vector<Run> tile_runs;
  for (const auto& places : runs.places_by_threshold(numbers)) tile_runs.push_back(sweep.run(places.front()));
  struct Mark {
    double seconds = 0;
    double share = 0;
  };
  std::optional<Mark> early;
  Mark late;
  const auto keep_going = [&](double share) {
    late = {thread_cpu_seconds() - start, share};
    if (!early && late.seconds >= budget / 3) early = late;
    return !early || late.share <= early->share || late.seconds - early->seconds < 2 * budget / 3;
  };
  // From the middle of the sweep, where traces are kept only if they are kept of most trials.
  const TrialRange trials{(sweep.trials() - shape.trials) / 2, shape.trials};
  if (backend.solve(tile_runs, sweep.seed(), trials, sweep.trace_options(), keep_going)) {
    return thread_cpu_seconds() - start;
  }
  return late.seconds + (1 - late.share) * (late.seconds - early->seconds) / (late.share - early->share);
}

// The table of a source law is made once in a process, not once for each tile. This makes those that a probe needs, and
// so learns what all of them will cost.
class LawTables {
 public:
  void make(const Run& run, const Backend& backend) {
    const std::size_t known = made_.size();
    for (const Law& law : run.problem.laws()) made_.insert(law);
    std::array<double, 2> seconds{};  // with the making, and without
    for (double& taken : seconds) {
      const double start = thread_cpu_seconds();
      backend.solve({&run, 1}, 1, {0, 0}, {}, {});
      taken = thread_cpu_seconds() - start;
    }
    if (made_.size() > known) seconds_ += std::max(0.0, seconds[0] - seconds[1]);
  }

  double seconds_for(const std::set<Law>& laws) const {
    return seconds_ * static_cast<double>(laws.size()) / static_cast<double>(made_.size());
  }

 private:
  std::set<Law> made_;
  double seconds_ = 0;
};

// As many of the group's tiles, one after another, as are likely to fit the budget.
TileShape probe_shape(const RunGroup& group, const Sweep& sweep, const RunTraits& traits, const TileLimits& limits,
                      double budget) {
  const std::int64_t bytes = solve_bytes(sweep.traces(), traits, sweep.trials() / 2);
  const auto solves =
      std::min<std::int64_t>(std::llround(budget / traits.guessed_seconds), limits.result_bytes / bytes);
  const std::int64_t tiles = std::max<std::int64_t>(1, solves / group.tile.solves());
  return {group.tile.runs, std::min(sweep.trials(), tiles * group.tile.trials)};
}

}  // namespace

TimeForecast forecast_time(const Sweep& sweep, const DistinctRuns& runs, const Backend& backend) {
  const std::vector<RunGroup> groups = groups_of(sweep, runs, backend.limits);
  double guessed_seconds = 0;
  for (const RunGroup& group : groups) guessed_seconds += group.guessed_seconds;
  const double budget = std::clamp(guessed_seconds / 4, 0.1, 2.0);

  TimeForecast forecast;
  LawTables tables;
  const double start = thread_cpu_seconds();
  double weight_probed = 0;
  double calibration = 0;
  for (const Probe& probe : choose_probes(groups, guessed_seconds)) {
    const RunGroup& group = probe.group;
    const RunTraits& traits = runs.traits[group.first_run];
    const double own_budget = budget * std::max(probe.weight, 0.25 / most_probes);
    const TileShape shape = probe_shape(group, sweep, traits, backend.limits, own_budget);
    tables.make(sweep.run(runs.places(group.first_run).front()), backend);
    const double trial_seconds =
        time_tile(sweep, runs, backend, group.first_run, shape, own_budget) / static_cast<double>(shape.solves());
    calibration += probe.weight * trial_seconds / traits.guessed_seconds;
    weight_probed += probe.weight;
    const auto tile_seconds = [&](std::int64_t solves) {
      return trial_seconds * static_cast<double>(std::min(group.tile.solves(), solves));
    };
    forecast.longest_tile_seconds =
        std::max(forecast.longest_tile_seconds, tile_seconds(efficient_solves(backend.limits, traits.dimension)));
    forecast.longest_trial_seconds =
        std::max(forecast.longest_trial_seconds, tile_seconds(vector_solves(backend.limits, traits)));
    // At large d a single update can overrun a probe's budget.
    if (thread_cpu_seconds() - start > 2 * budget) break;
  }
  if (weight_probed > 0)
    forecast.core_seconds = guessed_seconds * calibration / weight_probed + tables.seconds_for(runs.laws());
  return forecast;
}

}  // namespace icasweep
