#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "icasweep/fingerprint.hpp"

namespace icasweep {

namespace cuda {
class Device;
}

// A CUDA device that solves tiles with the very bits of the CPU. Several threads may use it at once.
class Gpu {
 public:
  // The number of devices. Throws InputError, saying why, if there is none that this build can use.
  static int count();

  explicit Gpu(int index = 0);
  explicit Gpu(std::unique_ptr<cuda::Device> device);
  ~Gpu();

  std::string name() const;
  std::string uuid() const;

  // Whether the device solves this family itself.
  static bool covers(const Family& family);

  // Probes the run's code on the device and on the CPU, once, and throws if any bit differs. So does solve_tile().
  void check_bits(const Run& run);

  // As icasweep::solve_tile, to which it leaves what it does not cover. It takes some 100,000 runs × trials to
  // fill a large device.
  std::optional<TileResults> solve_tile(std::span<const Run> runs, std::uint64_t seed, TrialRange trials,
                                        const TraceOptions& traces = {}, const KeepGoing& keep_going = {});

 private:
  std::unique_ptr<cuda::Device> device_;
  std::mutex checking_;
  std::set<CodePath> checked_;
};

}  // namespace icasweep
