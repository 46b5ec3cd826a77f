#include "tests/gpu/loop_device.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <stdexcept>
#include <vector>

#include "solver/cuda/stages.hpp"

namespace icasweep::cuda {
namespace {

class LoopDevice final : public Device {
 public:
  LoopDevice(bool faulty, int index) : faulty_(faulty), index_(index) {}

  std::string name() const override { return "a device made of loops"; }
  // A real one may hold zero bytes too.
  std::string uuid() const override { return std::string(1, '\0') + std::to_string(index_); }
  // So little that every trial takes several stretches, and some tiles several parts.
  std::size_t batch_bytes() const override { return 16'000; }

  std::int64_t ample_threads() const override { return 3; }

  void wait() override {}
  // Fresh memory holds NaN, and is followed by a fence that no stage may touch.
  void* allocate(std::size_t bytes) override {
    std::vector<std::byte> block(bytes + fence_bytes, unwritten);
    const void* address = block.data();
    const std::lock_guard lock(mutex_);
    return blocks_.emplace(address, std::move(block)).first->second.data();
  }
  void release(void* memory) noexcept override {
    const std::lock_guard lock(mutex_);
    blocks_.erase(memory);
  }
  void upload(void* to, const void* from, std::size_t bytes) override { std::memcpy(owned(to, bytes), from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, owned(from, bytes), bytes); }

  void launch(Stage stage, const Launch& launch, std::int64_t threads) override {
    const std::lock_guard lock(mutex_);
    // A real device could not read the host's memory.
    for (const void* address : std::initializer_list<const void*>{
             launch.gaussian.pieces, launch.paths, launch.thresholds, launch.starts, launch.states,
             launch.algorithm_states, launch.watches, launch.working_watches, launch.ticks, launch.batches,
             launch.attempts, launch.summaries}) {
      if (address != nullptr) owned(address, 1);
    }
    for (const DeviceTrace& trace : std::span(launch.traces, launch.trace_count)) {
      if (trace.values != nullptr) owned(trace.values, 1);
    }
    if (blocks_for(threads) < 1) throw std::logic_error("an empty launch");
    // Backwards, since no thread may count on one before it.
    with_stage(stage, launch, [&](auto chosen) {
      for (auto block = static_cast<unsigned>(blocks_for(threads)); block-- > 0;) {
        for (unsigned thread = block_size; thread-- > 0;) run_thread<decltype(chosen)>(launch, threads, block, thread);
      }
    });
    for (const auto& [address, block] : blocks_) {
      if (std::count(block.end() - fence_bytes, block.end(), unwritten) != fence_bytes) {
        throw std::logic_error("a stage wrote past the end of its memory");
      }
    }
    if (faulty_ && stage == Stage::finish)
      launch.summaries[0].final_ici = std::nextafter(launch.summaries[0].final_ici, 0);
  }

 private:
  static constexpr int fence_bytes = 256;
  static constexpr std::byte unwritten{0xFF};

  void* owned(const void* address, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(address);
    if (found == blocks_.end() || bytes + fence_bytes > found->second.size()) {
      throw std::logic_error("not the device's memory");
    }
    return found->second.data();
  }

  bool faulty_;
  int index_;
  std::recursive_mutex mutex_;
  std::map<const void*, std::vector<std::byte>> blocks_;
};

}  // namespace

std::unique_ptr<Device> loop_device(bool faulty, int index) { return std::make_unique<LoopDevice>(faulty, index); }

}  // namespace icasweep::cuda
