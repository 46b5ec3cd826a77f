#include "solver/cuda/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/cuda/device_job.hpp"

namespace icasweep {

int Gpu::count() { return cuda::count_devices(); }

Gpu::Gpu(int index) : Gpu(cuda::open_device(index)) {}

Gpu::Gpu(std::unique_ptr<cuda::Device> device) : device_(std::move(device)) {}

void Gpu::check_bits(const Run& run) {
  const CodePath path(run, true);
  const std::lock_guard lock(checking_);
  if (checked_.contains(path) || !covers(family_of(run))) return;
  const auto same_number = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto same_trace = [&](const auto& a, const auto& b) {
    return std::ranges::equal(a.second, b.second, same_number);
  };
  for (const std::vector<Run>& runs : path.probes()) {
    const KeepGoing to_the_end;
    Job here(runs, 1, {0, 2}, probe_traces, to_the_end);
    cuda::solve_job(here, *device_);
    const TileResults on_cpu = icasweep::solve_tile(runs, 1, here.trials, probe_traces).value();
    if (here.results.summaries != on_cpu.summaries ||
        !std::ranges::equal(here.results.traces, on_cpu.traces, same_trace)) {
      throw std::runtime_error(fmt::format(
          "{} computes other numbers than the CPU ({}), so its results could not be trusted; use --device cpu", name(),
          path.name()));
    }
  }
  checked_.insert(path);
}

Gpu::~Gpu() = default;

std::string Gpu::name() const { return device_->name(); }

std::string Gpu::uuid() const { return device_->uuid(); }

bool Gpu::covers(const Family& family) {
  // With longer batches, the samples of too few trials fit in the device's memory to keep it busy.
  constexpr std::int64_t longest_stored_batch = 1024;
  // The other algorithms are too long for a thread's registers, and take many minutes to compile for a GPU.
  const bool is_short = family.facts().is_online() && family.facts().has_rule && family.facts().is_unrolled;
  const bool plain_samples =
      !family.samples && !family.convolutive && family.disturbance.empty() && !has_own_quantiles(family.laws);
  return plain_samples && !family.plug_in && !family.formula && is_short &&
         family.dimension() <= cuda::largest_dimension &&
         (family.batch_size <= longest_stored_batch || family.uses_moments());
}

std::optional<TileResults> Gpu::solve_tile(std::span<const Run> runs, std::uint64_t seed, TrialRange trials,
                                           const TraceOptions& traces, const KeepGoing& keep_going) {
  if (runs.empty() || !covers(family_of(runs.front())))
    return icasweep::solve_tile(runs, seed, trials, traces, keep_going);
  const Family family = family_of(runs.front());
  for (const Run& run : runs) check_bits(run);
  const std::int64_t most = cuda::most_trials(family, *device_);
  TileResults results;
  for (std::int64_t done = 0; done < trials.count; done += most) {
    const TrialRange part{trials.first + done, std::min(most, trials.count - done)};
    const KeepGoing part_going = [&](double share) {
      return !keep_going || keep_going((done + share * part.count) / trials.count);
    };
    Job job(runs, seed, part, traces, part_going);
    if (!cuda::solve_job(job, *device_)) return std::nullopt;
    const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
    append(results.summaries, job.results.summaries);
    for (const auto& [trace, values] : job.results.traces) append(results.traces[trace], values);
  }
  return results;
}

}  // namespace icasweep
