#include "runner/scheduling/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>

#include "runner/scheduling/distinct_runs.hpp"
#include "tests/support/catch.hpp"

using namespace icasweep;

namespace {

// A sweep whose costs are known, on workers that take no time to talk to.
struct Simulation {
  std::vector<RunTraits> traits;
  std::vector<double> true_seconds;  // [run]
  std::deque<std::vector<PendingBlock>> bands;
  TraceOptions recording;

  std::vector<Tile> tiles;  // as assigned
  std::vector<double> tile_seconds;
  std::vector<double> busy_until;  // [worker]

  std::vector<int> add_family(int runs, double seconds, int dimension = 2, double guess_factor = 1) {
    std::vector<int> added(runs);
    std::iota(added.begin(), added.end(), static_cast<int>(traits.size()));
    const int family = traits.empty() ? 0 : traits.back().family + 1;
    traits.insert(traits.end(), runs,
                  {family, dimension, seconds * guess_factor, false, 1, dimension > largest_lane_dimension});
    true_seconds.insert(true_seconds.end(), runs, seconds);
    return added;
  }

  void run(int workers) {
    Backlog backlog{std::vector<std::int64_t>(traits.size()), [left = bands]() mutable {
                      std::vector<PendingBlock> band = left.at(0);
                      left.pop_front();
                      return band;
                    }};
    for (const auto& band : bands) {
      for (const PendingBlock& block : band) {
        for (const int run : block.runs) backlog.trials_left[run] += block.trials.count;
      }
    }
    Scheduler scheduler(traits, backlog, recording.traces(Judge::known_sources), TileLimits{}, workers);
    busy_until.assign(workers, 0);
    std::vector<std::deque<std::size_t>> held(workers);
    std::vector<double> tile_ends;
    using Event = std::pair<double, int>;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> ends;
    const auto give = [&](int worker, const std::optional<Tile>& tile) {
      if (!tile) return;
      double seconds = 0;
      for (const int run : tile->runs) seconds += true_seconds[run] * tile->trials.count;
      held[worker].push_back(tiles.size());
      tiles.push_back(*tile);
      tile_seconds.push_back(seconds);
      tile_ends.push_back(busy_until[worker] += seconds);
      ends.emplace(tile_ends.back(), worker);
    };
    for (int worker = 0; worker < workers; ++worker) give(worker, scheduler.next_tile());
    for (int worker = 0; worker < workers; ++worker) give(worker, scheduler.spare_tile());
    // As real workers do, every second of a long tile.
    const auto report_progress = [&](double now) {
      for (const auto& queue : held) {
        if (queue.empty()) continue;
        const double seconds = tile_seconds[queue.front()];
        const double spent = std::floor(seconds - (tile_ends[queue.front()] - now));
        if (spent >= 1) scheduler.advance(tiles[queue.front()].id, spent / seconds, spent);
      }
    };
    for (double reported = 0; !ends.empty();) {
      const auto [now, worker] = ends.top();
      ends.pop();
      if (now >= reported + 1) report_progress(reported = now);
      scheduler.finish(tiles[held[worker].front()].id, tile_seconds[held[worker].front()]);
      held[worker].pop_front();
      if (held[worker].empty()) give(worker, scheduler.next_tile());
      give(worker, scheduler.spare_tile());
    }
    REQUIRE_FALSE(scheduler.has_unassigned());
  }

  double efficiency() const {
    const double work = std::reduce(tile_seconds.begin(), tile_seconds.end());
    return work / busy_until.size() / *std::max_element(busy_until.begin(), busy_until.end());
  }
  double longest_tile() const { return *std::max_element(tile_seconds.begin(), tile_seconds.end()); }
  template <class Test>
  double share_of_time(Test test) const {
    double seconds = 0;
    for (std::size_t index = 0; index < tiles.size(); ++index) seconds += test(index) ? tile_seconds[index] : 0;
    return seconds / std::reduce(tile_seconds.begin(), tile_seconds.end());
  }
};

Simulation one_family(int runs, std::int64_t trials, double seconds, int dimension = 2, double guess_factor = 1) {
  Simulation sweep;
  sweep.bands = {{{sweep.add_family(runs, seconds, dimension, guess_factor), {0, trials}}}};
  return sweep;
}

}  // namespace

TEST_CASE("any backlog is assigned exactly once, in trial order, one family to a tile") {
  std::mt19937 random(1);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int repeat = 0; repeat < 100; ++repeat) {
    Simulation sweep;
    std::vector<std::vector<int>> families(1 + below(4));
    for (auto& family : families) family = sweep.add_family(1 + below(90), std::pow(10.0, -below(7)), 2 + below(40));
    const int band_trials = 1 + below(40);
    const int trials = band_trials * (1 + below(3));
    std::vector<int> owed(sweep.traits.size() * trials);
    for (int first = 0; first < trials; first += band_trials) {
      auto& band = sweep.bands.emplace_back();
      for (const std::vector<int>& family : families) {
        const int skipped = below(band_trials);
        PendingBlock whole{{}, {first, band_trials}};
        PendingBlock part{{}, {first + skipped, 1 + below(band_trials - skipped)}};
        for (const int run : family) {
          PendingBlock& block = below(3) == 0 ? part : whole;
          block.runs.push_back(run);
          std::fill_n(owed.begin() + run * trials + block.trials.first, block.trials.count, 1);
        }
        for (const PendingBlock& block : {whole, part}) {
          if (!block.runs.empty()) band.push_back(block);
        }
      }
    }
    sweep.run(1 + below(50));

    std::vector<int> assigned(owed.size());
    bool mixed = false;
    for (const Tile& tile : sweep.tiles) {
      for (const int run : tile.runs) {
        mixed = mixed || sweep.traits[run].family != sweep.traits[tile.runs.front()].family;
        for (std::int64_t trial = tile.trials.first; trial < tile.trials.end(); ++trial)
          ++assigned[run * trials + trial];
      }
    }
    REQUIRE(assigned == owed);
    REQUIRE_FALSE(mixed);
    REQUIRE(std::is_sorted(sweep.tiles.begin(), sweep.tiles.end(),
                           [](const Tile& a, const Tile& b) { return a.trials.first < b.trials.first; }));
  }
}

TEST_CASE("tiles take about half a second and fill vectors, however wrong the guess") {
  const double guess_factor = GENERATE(0.2, 1.0, 30.0);
  const int runs = GENERATE(2, 33, 1000);
  Simulation sweep = one_family(runs, 1'000'000 / runs, 1e-4, 2, guess_factor);
  sweep.run(2);
  CAPTURE(guess_factor, runs);
  CHECK(sweep.longest_tile() < 1);
  CHECK(sweep.share_of_time([&](std::size_t index) { return sweep.tile_seconds[index] > 0.2; }) > 0.9);
  CHECK(sweep.share_of_time([&](std::size_t index) {
    const Tile& tile = sweep.tiles[index];
    return tile.trials.count % 8 == 0 && std::ssize(tile.runs) >= std::min(runs, 32);
  }) > 0.97);
  CHECK(sweep.efficiency() > 0.995);
}

TEST_CASE("runs that diverge at once do not lengthen the tiles of the others") {
  Simulation sweep = one_family(4000, 100, 1e-3);
  std::fill_n(sweep.true_seconds.begin(), 2000, 1e-6);
  sweep.run(4);
  CHECK(sweep.longest_tile() < 2);
}

TEST_CASE("work of any shape spreads over all the workers") {
  struct Case {
    int runs;
    int trials;
    double seconds;
    int dimension;
    int workers;
  };
  const Case shape = GENERATE(Case{20'000, 3, 1e-3, 2, 32},  // few trials of many cells
                              Case{2, 8, 100, 2, 16},        // one long trial each
                              Case{2, 64, 100, 2, 16},       // one vector each
                              Case{2, 1000, 1, 2, 50}, Case{6, 20, 30, 128, 40}, Case{32, 400'000, 1e-3, 2, 1000});
  Simulation sweep = one_family(shape.runs, shape.trials, shape.seconds, shape.dimension);
  sweep.run(shape.workers);
  CAPTURE(shape.runs, shape.trials, shape.workers);
  CHECK(sweep.efficiency() > 0.8);
}

TEST_CASE("long trials keep their vectors full when there are enough of them") {
  Simulation sweep = one_family(2, 4000, 1.0);
  sweep.run(4);
  CHECK(sweep.share_of_time([&](std::size_t index) { return sweep.tile_seconds[index] >= 32; }) > 0.95);
}

TEST_CASE("solves that fill the vectors by themselves are spread one by one") {
  const auto [fixed, sharing] =
      GENERATE(std::pair(R"({"mixing": [[1, 1], [-1, 1]]})", 16),
               std::pair(R"({"mixing": [[1, 1], [-1, 1]], "algorithm": "fastica"})", 1),
               std::pair(R"({"mixing": {"random": {"dimension": 25}}})", 1),
               std::pair(R"({"mixing": {"convolutive": {"dimension": 2, "taps": 4, "bins": 16}}})", 1));
  const DistinctRuns runs =
      distinct_runs(parse_sweep(std::string(R"({"solvers": {"alone": {}}, "fixed": )") + fixed + "}"));
  CHECK(vector_solves({}, runs.traits.at(0)) == sharing);
}

TEST_CASE("the results of a tile are bounded in size") {
  Simulation sweep = one_family(8, 200'000, 1e-7, 8);
  sweep.recording = {.checkpoints = std::vector<std::int64_t>(200), .ici_trials = 50'000, .unmixing_trials = 1000};
  sweep.run(2);
  std::int64_t largest = 0;
  for (const Tile& tile : sweep.tiles) {
    const auto below = [&](std::int64_t trial) {
      return std::clamp<std::int64_t>(trial - tile.trials.first, 0, tile.trials.count);
    };
    const std::int64_t bytes = 40 * tile.trials.count + 800 * below(50'000) + 800 * 64 * below(1000);
    largest = std::max(largest, bytes * std::ssize(tile.runs));
  }
  // Dividing evenly may add half.
  CHECK(largest <= TileLimits{}.result_bytes * 3 / 2);
}
