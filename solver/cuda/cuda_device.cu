// The only file that calls CUDA.

#include <cuda_runtime.h>

#include <algorithm>
#include <stdexcept>

#include "icasweep/error.hpp"
#include "solver/cuda/device.hpp"
#include "solver/cuda/stages.hpp"

namespace icasweep::cuda {
namespace {

template <class AnyStage>
__global__ void __launch_bounds__(block_size, 1)
    stage_kernel(const __grid_constant__ Launch launch, std::int64_t threads) {
  run_thread<AnyStage>(launch, threads, blockIdx.x, threadIdx.x);
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string("the GPU failed to ") + action + ": " + cudaGetErrorString(status));
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    check(cudaGetDeviceProperties(&properties_, index), "describe itself");
    check(cudaSetDevice(index), "start");
    // By default a thread spins while it waits, and takes a core from the one that writes the results.
    check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "start");
  }

  std::string name() const override { return properties_.name; }
  std::string uuid() const override { return {properties_.uuid.bytes, sizeof properties_.uuid.bytes}; }
  std::size_t batch_bytes() const override { return std::min<std::size_t>(properties_.totalGlobalMem / 16, 1 << 30); }

  std::int64_t ample_threads() const override { return 2 * block_size * properties_.multiProcessorCount; }

  void* allocate(std::size_t bytes) override {
    // The current device belongs to the calling thread, and every tile begins by allocating.
    check(cudaSetDevice(index_), "start");
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate memory");
    return memory;
  }
  void release(void* memory) noexcept override { cudaFree(memory); }
  void wait() override { check(cudaStreamSynchronize(cudaStreamPerThread), "run a kernel"); }
  void upload(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes, cudaMemcpyHostToDevice); }
  void download(void* to, const void* from, std::size_t bytes) override {
    copy(to, from, bytes, cudaMemcpyDeviceToHost);
  }

  void launch(Stage stage, const Launch& launch, std::int64_t threads) override {
    with_stage(stage, launch, Starter{launch, threads});
    check(cudaGetLastError(), "launch a kernel");
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind way) {
    wait();
    check(cudaMemcpyAsync(to, from, bytes, way, cudaStreamPerThread), "copy data");
    wait();
  }

  struct Starter {
    const Launch& launch;
    std::int64_t threads;

    template <class AnyStage>
    void operator()(AnyStage /*stage*/) const {
      stage_kernel<AnyStage>
          <<<static_cast<unsigned>(blocks_for(threads)), block_size, 0, cudaStreamPerThread>>>(launch, threads);
    }
  };

  int index_;
  cudaDeviceProp properties_{};
};

}  // namespace

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const std::string cause = driver == 0 ? "this machine has no NVIDIA driver" : cudaGetErrorString(status);
  throw InputError("no GPU can be used: " + cause + "; run on a node with a GPU, or use --device cpu");
}

std::unique_ptr<Device> open_device(int index) {
  if (index < 0 || index >= count_devices()) throw InputError("there is no GPU number " + std::to_string(index));
  return std::make_unique<CudaDevice>(index);
}

}  // namespace icasweep::cuda
