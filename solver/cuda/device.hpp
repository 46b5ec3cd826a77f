#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "solver/cuda/launch.hpp"

namespace icasweep::cuda {

// What the back end needs of a GPU. All else is plain C++, so the tests can run it on a device made of loops.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;
  // Bytes that tell this card from all others, whatever number a process knows it by.
  virtual std::string uuid() const = 0;
  // How much memory one stretch's samples may take.
  virtual std::size_t batch_bytes() const = 0;

  // How many threads it takes to keep the device busy.
  virtual std::int64_t ample_threads() const = 0;

  // Each host thread has a queue of its own, so that the tiles of two threads overlap.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  // Copies wait for the launches before them, and so does wait().
  virtual void wait() = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  // Runs blocks_for(threads) blocks of the stage that with_stage() chooses.
  virtual void launch(Stage stage, const Launch& launch, std::int64_t threads) = 0;
};

// Both throw InputError if the build has no CUDA or the machine no usable GPU.
int count_devices();
std::unique_ptr<Device> open_device(int index);

// Memory on a device. It grows as needed, and then loses its contents.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(Device& device) : device_(device) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { device_.release(data_); }

  T* reserve(std::size_t count) {
    if (count > capacity_) {
      T* larger = static_cast<T*>(device_.allocate(count * sizeof(T)));
      device_.release(data_);
      data_ = larger;
      capacity_ = count;
    }
    return data_;
  }

  T* upload(const std::vector<T>& values) {
    if (!values.empty()) device_.upload(reserve(values.size()), values.data(), values.size() * sizeof(T));
    return data_;
  }

  void download(std::vector<T>& values) const {
    if (!values.empty()) device_.download(values.data(), data_, values.size() * sizeof(T));
  }

 private:
  Device& device_;
  T* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace icasweep::cuda
