add_library(loop_device STATIC loop_device.cpp)
target_link_libraries(loop_device PUBLIC icasweep_gpu)
target_compile_options(loop_device PRIVATE -O0)

add_executable(gpu_check gpu_check.cpp)
target_link_libraries(gpu_check PRIVATE loop_device fmt::fmt)
target_compile_options(gpu_check PRIVATE -O0)
add_test(NAME gpu_on_host COMMAND gpu_check loops)

if(ICASWEEP_HAS_CUDA)
  add_test(NAME gpu_registers COMMAND "${CMAKE_COMMAND}" "-DNVCC=${CMAKE_CUDA_COMPILER}" "-DROOT=${PROJECT_SOURCE_DIR}"
           "-DHOST=${CMAKE_CUDA_HOST_COMPILER}" "-DFLAGS=${ICASWEEP_CUDA_FLAGS}" -P "${CMAKE_CURRENT_SOURCE_DIR}/no_spills.cmake")
endif()
