#pragma once

#include <cstdint>

#include "icasweep/tile.hpp"

// How large a tile is, and in what proportions. Its size counts solves: one solve is one trial of one run.
namespace icasweep {

// What scheduling needs to know about a run.
struct RunTraits {
  int family = 0;
  int dimension = 2;
  double guessed_seconds = 0;  // for one trial
  bool on_gpu = false;
  int thresholds = 1;          // each has results of its own
  bool fills_vectors = false;  // by itself, so that no other run shares them
};

// The tiles that suit a back end. The defaults suit a CPU core.
struct TileLimits {
  // The usual length. Longer tiles lose more to a kill, and shorter ones load the master.
  double seconds = 0.5;
  // The first and last tiles of a sweep are shorter, down to this.
  double shortest_seconds = 0.005;
  // Of one tile's results, and of a tile for each worker together.
  std::int64_t result_bytes = 4 << 20;
  std::int64_t all_result_bytes = 128 << 20;
  // This many solves cost no more than one, unless each fills the vectors.
  std::int64_t lanes = 16;
  // Fewer runs than this share too little of the cost of their samples, and more than `ample_runs` gain nothing.
  std::int64_t sharing_runs = 32;
  std::int64_t ample_runs = 256;
  // A tile for a GPU is sized to fill it several times over, however long that takes, unless another would go idle.
  std::int64_t gpu_solves = 1 << 19;
  std::int64_t gpu_result_bytes = 64 << 20;
  int gpus = 1;
};

struct TileShape {
  std::int64_t runs = 0;
  std::int64_t trials = 0;

  std::int64_t solves() const { return runs * trials; }
};

// The solves that together cost no more than one.
std::int64_t vector_solves(const TileLimits& limits, const RunTraits& run);

// The fewest solves that make good use of the solver, however long they take.
std::int64_t efficient_solves(const TileLimits& limits, int dimension);

// The size of the results of one solve, with the traces that are kept of that trial.
std::int64_t solve_bytes(std::span<const Trace> traces, const RunTraits& run, std::int64_t trial);

// The part of `available` that holds about `solves` solves and runs fastest.
TileShape shape_tile(const TileLimits& limits, TileShape available, int dimension, std::int64_t solves);

}  // namespace icasweep
