#include <semaphore>

#include "runner/run/backend.hpp"
#include "runner/run/launcher.hpp"

namespace icasweep {

// While one is set up or fetched, the other keeps the card busy.
constexpr int tiles_on_a_gpu = 2;

std::unique_ptr<Gpu> open_own_gpu() { return std::make_unique<Gpu>(rank_on_node() % Gpu::count()); }

Backend gpu_backend(std::function<std::unique_ptr<Gpu>()> open) {
  struct Shared {
    std::unique_ptr<Gpu> gpu;
    std::counting_semaphore<> turns{tiles_on_a_gpu};
  };
  const auto shared = std::make_shared<Shared>();
  Backend backend;
  backend.on_gpu = Gpu::covers;
  backend.least_threads = tiles_on_a_gpu;
  backend.fingerprint = [shared, open = std::move(open)](const Run& run) {
    if (!shared->gpu) shared->gpu = open();
    shared->gpu->check_bits(run);
    return CodePath(run).fingerprint();
  };
  backend.gpu_uuid = [shared] { return shared->gpu->uuid(); };
  backend.solve = [shared](std::span<const Run> runs, std::uint64_t seed, TrialRange trials, const TraceOptions& traces,
                           const KeepGoing& keep_going) -> std::optional<TileResults> {
    if (!Gpu::covers(family_of(runs.front()))) return solve_tile(runs, seed, trials, traces, keep_going);
    shared->turns.acquire();
    const std::shared_ptr<void> turn(nullptr, [&](void*) { shared->turns.release(); });
    // The run may have been stopped while this thread waited for its turn.
    if (keep_going && !keep_going(0)) return std::nullopt;
    return shared->gpu->solve_tile(runs, seed, trials, traces, keep_going);
  };
  return backend;
}

}  // namespace icasweep
