#pragma once

#include "solver/kernels/scalar.hpp"

// What the host tells the GPU's threads. Every pointer is to the device's memory.
namespace icasweep::cuda {

inline constexpr int largest_dimension = 8;
inline constexpr int block_size = 128;
inline std::int64_t blocks_for(std::int64_t threads) { return (threads + block_size - 1) / block_size; }

// A tile advances a stretch of updates at a time. `draw` has a thread for each batch or block of samples; the other
// stages have one for each trial of each path.
enum class Stage {
  start,
  draw,     // the stretch's samples or moments, once for all the runs
  advance,  // the stretch's iterations
  guide,    // the same for one iteration with a guided kick, which takes too much memory to be part of `advance`
  record,
  finish,
};

struct DevicePath {
  std::int64_t first_run;
  int runs;
  RunConstants constants;
  KickKind kick;
  KickNoise noise;
  double kick_size;
  int timetable;
  std::int64_t first_start;
  bool start_varies;  // from trial to trial
};

// What a run's schedules call for at one update.
struct Tick {
  double step_decay = 1;
  double kick_decay = 0;
  int kick = 0;  // k, or 0 for none
};

// A start is V, M and M⁻¹, each transposed, then the size beyond which V has diverged.
ICA_KERNEL int start_doubles(int d) { return 3 * d * d + 1; }

template <int D>
struct TrialState {
  double transfer[D * D];
  double signs[scalar::SignEstimate<scalar::LaneLayout<int>>::rows * D];
  scalar::Watch watch;
  double ici_sum;
  // Not bool: padding would be copied without ever having been written.
  int diverged;
  int guided;  // whether it still wants guided kicks
  std::int64_t attempts;
};

// A trace of a measure or, with no field, of W.
struct DeviceTrace {
  float* values;
  std::int64_t trials;  // counted from the tile's first
  double TrialSummary::* field;
};

struct Launch {
  int dimension;
  UpdateForm form;
  Precision precision;
  int batch_size;
  std::int64_t iterations;
  std::uint64_t seed;
  std::int64_t first_trial;
  std::int64_t run_count;
  std::int64_t path_count;
  QuantileTable laws[largest_dimension];
  QuantileTable gaussian;
  const DevicePath* paths;
  const Thresholds* thresholds;  // [run]
  const double* starts;
  void* states;  // TrialState, as [trial][path]
  double* algorithm_states;
  int state_rows;
  scalar::Rereading* rereadings;  // [trial][path][attempt], if any path is guided
  scalar::Watch* watches;         // [trial][run], for the runs that are not the first of their path

  void* working_watches;  // the same, during a stretch

  // The stretch
  std::int64_t done;  // updates made before it
  int length;
  std::int64_t first_thread;  // a stage may be launched in parts
  const Tick* ticks;          // [timetable][update]
  void* batches;              // [trial][draw]: a MomentBatch for each update, or blocks of samples
  std::int64_t draws_per_trial;
  // In a stretch for `guide`, the attempt of each timetable
  const scalar::GuidedAttempt* attempts;

  // The results, laid out as TileResults
  TrialSummary* summaries;
  DeviceTrace traces[measure_table.size() + 1];
  int trace_count;
  std::int64_t checkpoint;
  std::int64_t checkpoint_count;
};

// Calls use(Fixed<d>()).
template <int D = 2, class Use>
auto with_dimension(int dimension, Use use) {
  if constexpr (D < largest_dimension) {
    if (dimension != D) return with_dimension<D + 1>(dimension, use);
  }
  return use(Fixed<D>());
}

}  // namespace icasweep::cuda
