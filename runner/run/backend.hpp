#pragma once

#include <functional>
#include <memory>
#include <string>

#include "experiments/results/results_reader.hpp"
#include "icasweep/fingerprint.hpp"
#include "runner/scheduling/tile_shape.hpp"
#include "solver/cuda/gpu.hpp"

namespace icasweep {

// What solves the tiles, and the sizes that suit it. The defaults are the CPU's.
struct Backend {
  // Called by several threads at once.
  std::function<decltype(solve_tile)> solve = solve_tile;
  std::function<std::string(const Run&)> fingerprint = [](const Run& run) { return CodePath(run).fingerprint(); };
  // Which families go to a GPU; empty if there is none.
  std::function<bool(const Family&)> on_gpu;
  // Of this process's GPU, or empty. Ask for a fingerprint first.
  std::function<std::string()> gpu_uuid = [] { return std::string(); };
  TileLimits limits;
  int least_threads = 1;  // in each process, unless the user says otherwise

  Fingerprints fingerprints(const Sweep& sweep, std::span<const Place> code_paths) const {
    Fingerprints found;
    for (const Place place : code_paths) found[CodePath(sweep.run(place)).name()] = fingerprint(sweep.run(place));
    return found;
  }
};

// The GPU that falls to this process: the ranks on a node take its GPUs in turn.
std::unique_ptr<Gpu> open_own_gpu();

// Solves on a GPU what that covers, and the rest on the CPU. The GPU is opened, and its bits are checked, when
// fingerprints are asked for: before anything is written.
Backend gpu_backend(std::function<std::unique_ptr<Gpu>()> open = open_own_gpu);

}  // namespace icasweep
