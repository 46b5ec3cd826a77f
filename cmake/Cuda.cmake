# Sets ICASWEEP_HAS_CUDA, and enables the language if it is wanted and nvcc is at hand.
set(ICASWEEP_HAS_CUDA OFF)
if(NOT ICASWEEP_CUDA OR ICASWEEP_SANITIZE)
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS "$ENV{CUDA_HOME}/bin")
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_version)
  string(REGEX MATCH "release ([0-9]+)" nvcc_version "${nvcc_version}")
  set(nvcc_version "${CMAKE_MATCH_1}")
endif()
if(NOT CMAKE_CUDA_COMPILER OR nvcc_version LESS 12)
  message(STATUS "No CUDA back end: it needs nvcc 12 or later on PATH")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # A100 and H100; the driver compiles for later cards when they first run.
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
# nvcc knows neither GCC 16 nor C++23. So its one file gets an older compiler, and the kernels keep to C++20.
find_program(CMAKE_CUDA_HOST_COMPILER NAMES $ENV{CUDAHOSTCXX} g++-12 g++-13 g++-14 g++-15)
if(NOT CMAKE_CUDA_HOST_COMPILER)
  message(STATUS "No CUDA back end: nvcc needs one of g++-12 to g++-15 on PATH, or named in CUDAHOSTCXX")
  return()
endif()
enable_language(CUDA)
# Otherwise programs would be linked with that compiler's standard library.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES INCLUDE REGEX "cuda|targets")
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(ICASWEEP_HAS_CUDA ON)
# As on the CPU, the compiler may not fuse operations by itself.
set(ICASWEEP_CUDA_FLAGS --fmad=false --expt-relaxed-constexpr)
