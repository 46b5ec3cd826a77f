add_executable(master_intake master_intake.cpp)
target_link_libraries(master_intake PRIVATE icasweep_console fmt::fmt)

# The yardsticks get every advantage that a compiler can give.
add_executable(eigen_loop EXCLUDE_FROM_ALL eigen_loop.cpp)
add_executable(fma_peak EXCLUDE_FROM_ALL fma_peak.cpp)
target_link_libraries(eigen_loop PRIVATE Eigen3::Eigen)
foreach(yardstick eigen_loop fma_peak)
  target_compile_options(${yardstick} PRIVATE -O3 -march=native -ffp-contract=fast)
  set_target_properties(${yardstick} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endforeach()
