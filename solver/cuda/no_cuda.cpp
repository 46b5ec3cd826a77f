// Stands in for cuda_device.cu where CMake finds no nvcc.

#include "icasweep/error.hpp"
#include "solver/cuda/device.hpp"

namespace icasweep::cuda {
namespace {

constexpr const char* not_built =
    "this build has no CUDA back end; put nvcc on PATH and configure with -DICASWEEP_CUDA=ON, or use --device cpu";

}  // namespace

int count_devices() { throw InputError(not_built); }
std::unique_ptr<Device> open_device(int /*index*/) { throw InputError(not_built); }

}  // namespace icasweep::cuda
