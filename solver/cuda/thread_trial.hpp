#pragma once

#include "solver/cuda/launch.hpp"

// What one GPU thread works on.
namespace icasweep::cuda {

using namespace scalar;

template <int D>
using Lane = LaneLayout<Fixed<D>>;

template <int D>
ICA_KERNEL Matrix<Lane<D>> view(const double* entries) {
  return {const_cast<double*>(entries), {}};
}

// A thread's scratch space. The compiler keeps what is used of it in registers, but above 4 sources it does not fit.
template <int D, int Rows = scratch_rows(D)>
struct Workspace {
  double values[Rows * D];

  ICA_KERNEL Scratch<Lane<D>> scratch() { return {view<D>(values), Rows}; }
};

// The trial and path of a thread. Neighbouring threads share a trial, and so read the same samples.
template <int D>
struct ThreadTrial {
  const Launch& launch;
  std::int64_t thread;
  std::int64_t trial = thread / launch.path_count;  // counted from the tile's first
  const DevicePath& path = launch.paths[thread % launch.path_count];
  const double* start = launch.starts + (path.first_start + (path.start_varies ? trial : 0)) * start_doubles(D);
  TrialState<D>& state = static_cast<TrialState<D>*>(launch.states)[thread];

  ICA_KERNEL std::int64_t first_place() const { return trial * launch.run_count + path.first_run; }

  // Of `state`, or of a copy of it. Its first watch is a copy in either case.
  ICA_KERNEL RunState<Lane<D>> run_of(TrialState<D>& held) const {
    RunState<Lane<D>> run{.watch = held.watch,
                          .rate = path.constants.rate,
                          .size_limit = start[3 * D * D],
                          .transfer = view<D>(held.transfer),
                          .total = {},
                          .signs = {view<D>(held.signs)},
                          .state = view<D>(launch.algorithm_states + thread * launch.state_rows * D),
                          .more_watches = launch.watches + first_place() + 1,
                          .watch_count = path.runs,
                          .watched = true,
                          .bounds_rows = true,
                          .bounded = path.constants.max_norm != never,
                          .ici_sum = {held.ici_sum},
                          .max_norm = path.constants.max_norm,
                          .constants = {},
                          .mixing = view<D>(start + D * D),
                          .inverse_mixing = view<D>(start + 2 * D * D)};
    ICA_FOR(number, most_constants) run.constants[number] = path.constants.of_algorithm[number];
    return run;
  }
};

}  // namespace icasweep::cuda
