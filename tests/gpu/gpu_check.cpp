// Compares the GPU back end with the vector path. It needs no test library, so it can be carried to a GPU node.
//
//   gpu_check loops   the per-thread code and launch indexing, run on the host
//   gpu_check bits    the same checks on the first GPU
//   gpu_check speed   nanoseconds per step on that GPU and on one core, as lines of "d gpu core"

#include <fmt/format.h>

#include <chrono>
#include <future>
#include <string_view>

#include "solver/cuda/gpu.hpp"
#include "tests/gpu/loop_device.hpp"
#include "tests/solver/examples.hpp"

namespace icasweep {
namespace {

struct Tally {
  int passed = 0;
  int failed = 0;

  void check(bool holds, const std::string& what) {
    ++(holds ? passed : failed);
    if (!holds) fmt::print("FAILED: {}\n", what);
  }
};

bool same_results(Gpu& gpu, const std::vector<Run>& runs, TrialRange trials, const TraceOptions& recording) {
  const std::optional<TileResults> device = gpu.solve_tile(runs, 7, trials, recording);
  const std::optional<TileResults> host = solve_tile(runs, 7, trials, recording);
  return device && host && examples::same_bits(*device, *host);
}

void check_bits(Gpu& gpu, Tally& tally) {
  for (const examples::Shape shape : examples::shapes) {
    if (shape.dimension > 9) continue;
    for (std::size_t score = 0; score < score_names.size(); ++score) {
      for (const bool whiteness : {false, true}) {
        const auto runs = examples::varied_runs(shape, static_cast<Score>(score), whiteness, kick_kind_names.size());
        // 26 trials of 5 runs are two threads more than a block.
        const TrialRange trials{3, shape.dimension == 2 ? 26 : 3};
        tally.check(same_results(gpu, runs, trials, {{0, 1, 5, 12}, 9, 5}),
                    fmt::format("d = {}, L = {}, {}, whiteness {}", shape.dimension, shape.batch_size,
                                score_names[score], whiteness));
        tally.check(same_results(gpu, examples::in_double(runs), {3, 3}, {{0, 12}, 9, 5}),
                    "the same in double precision");
      }
    }
    const auto runs = examples::varied_runs(shape, Score::cubic, false, kick_kind_names.size());
    tally.check(same_results(gpu, examples::with_more_thresholds(examples::with_algorithm(runs, "momentum")), {3, 3},
                             {{0, 5, 12, 99}, 9, 5}),
                fmt::format("d = {}, L = {}, momentum and several thresholds", shape.dimension, shape.batch_size));
  }

  for (const examples::Shape shape : {examples::Shape{2, 10}, {4, 7}, {5, 35}}) {
    const Score score = shape.dimension == 2 ? Score::tanh : Score::extended;
    const auto runs =
        examples::with_algorithm(examples::varied_runs(shape, score, false, kick_kind_names.size()), "adam");
    tally.check(same_results(gpu, runs, {3, 2}, {}) && same_results(gpu, examples::in_double(runs), {3, 1}, {}),
                fmt::format("adam at d = {}", shape.dimension));
  }
  for (const std::string name : {"easi", "orica", "mm", "saddle_kick", "fastica", "picard"}) {
    const Run run{{RandomMixing{2, 3}, {3}}, {.score = Score::tanh, .algorithm = name}};
    tally.check(!Gpu::covers(family_of(run)), name + " is left to the CPU");
  }

  // Whole trials: they settle, diverge, and use up their guided kicks.
  std::vector<Run> runs = examples::paper(2);
  runs.push_back(runs[1]);
  runs[2].options.kick->kind = KickKind::guided;
  for (Run& run : runs) run.options.iterations = 4000;
  tally.check(same_results(gpu, runs, {0, 12}, {{0, 10, 100, 4000}, 100, 100}), "whole trials");
  tally.check(same_results(gpu, {runs[2]}, {5, 1}, {}), "a single thread");
  auto other_tile = std::async(std::launch::async, [&] { return same_results(gpu, runs, {20, 3}, {}); });
  tally.check(same_results(gpu, examples::in_double(runs), {0, 3}, {}) && other_tile.get(), "two tiles at once");

  int reports = 0;
  for (Run& run : runs) run.options.iterations = 2'000'000'000;
  const bool finished = gpu.solve_tile(runs, 1, {0, 2}, {}, [&](double) { return ++reports < 3; }).has_value();
  tally.check(!finished && reports == 3, "abandoning a tile");
}

bool refuses_a_faulty_device() {
  try {
    Gpu(cuda::loop_device(true)).check_bits(examples::paper(1).front());
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()).contains("computes other numbers");
  }
  return false;
}

template <class Solve>
double nanoseconds_per_step(const std::vector<Run>& runs, std::int64_t trials, Solve solve) {
  const auto start = std::chrono::steady_clock::now();
  solve(TrialRange{0, trials});
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(std::ssize(runs) * trials * runs[0].options.iterations);
}

void print_speeds(Gpu& gpu) {
  for (const int d : {2, 3, 4}) {
    std::vector<Run> runs(32);
    for (std::size_t r = 0; r < runs.size(); ++r) {
      runs[r].problem.mixing = RandomMixing{d, 3};
      runs[r].options.step_size = 0.001 + 0.00003 * r;
      if (r % 2 == 1) runs[r].options.kick = KickOptions{.size = 0.1};
    }
    const double device =
        nanoseconds_per_step(runs, 1 << 15, [&](TrialRange trials) { gpu.solve_tile(runs, 1, trials); });
    const double core = nanoseconds_per_step(runs, 256, [&](TrialRange trials) { solve_tile(runs, 1, trials); });
    fmt::print("{} {:.5g} {:.5g}\n", d, device, core);
  }
}

int check(std::string_view mode) {
  if (mode != "loops" && mode != "bits" && mode != "speed") throw std::invalid_argument("give loops, bits or speed");
  Gpu gpu(mode == "loops" ? cuda::loop_device() : cuda::open_device(0));
  fmt::print(stderr, "On {}\n", gpu.name());
  if (mode == "speed") {
    print_speeds(gpu);
    return 0;
  }
  Tally tally;
  check_bits(gpu, tally);
  tally.check(refuses_a_faulty_device(), "refusing a device that computes other numbers");
  fmt::print("{} passed, {} failed\n", tally.passed, tally.failed);
  return tally.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace icasweep

int main(int argc, char** argv) {
  try {
    return icasweep::check(argc == 2 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu_check: %s\n", error.what());
    return 1;
  }
}
