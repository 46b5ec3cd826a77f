find_package(hwy REQUIRED)

add_library(icasweep_solver STATIC
  fingerprint.cpp job.cpp measures.cpp portable_math.cpp problem.cpp schedule.cpp score_formula.cpp solve.cpp
  plug_ins/plug_in.cpp
  cpu/built_in_updates.cpp cpu/dispatch.cpp cpu/packing.cpp cpu/targets.cpp
  separation/chunks.cpp separation/diagnosis.cpp separation/fit.cpp separation/fixed_point.cpp
  separation/inspection.cpp separation/one_fit.cpp separation/treatment.cpp
  separation/refine.cpp separation/refit.cpp
  separation/search.cpp separation/separate.cpp separation/stream.cpp
  separation/whitening.cpp separation/wide_kernels.cpp
  rooms/alignment.cpp rooms/leak.cpp rooms/separate_room.cpp rooms/steering.cpp rooms/transform.cpp
  setup/dense.cpp setup/draws.cpp setup/precision.cpp
  setup/schedule_readers.cpp setup/trial_start.cpp setup/validate.cpp
  sources/quantile_law.cpp sources/quantiles.cpp sources/source_law.cpp
  theory/law_rule.cpp theory/separation.cpp)
add_library(icasweep::solver ALIAS icasweep_solver)
icasweep_source_target(icasweep_solver)
target_include_directories(icasweep_solver PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Only its headers are used, except by the assertions of a debugging build.
target_include_directories(icasweep_solver SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
if(ICASWEEP_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  get_target_property(highway_library hwy::hwy LOCATION)
  target_link_libraries(icasweep_solver PRIVATE "${highway_library}")
endif()
target_compile_features(icasweep_solver PUBLIC cxx_std_23)
# Eigen's allocator depends on -march unless this is fixed, and matrices cross the library's boundary.
target_compile_definitions(icasweep_solver PUBLIC EIGEN_MAX_ALIGN_BYTES=64)
target_link_libraries(icasweep_solver PUBLIC Eigen3::Eigen
  PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Boost::headers>)

if(NOT ICASWEEP_SANITIZE)
  set_source_files_properties(cpu/built_in_updates.cpp cpu/dispatch.cpp separation/wide_kernels.cpp setup/dense.cpp
    rooms/steering.cpp
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")
  # Otherwise every complex product is checked for infinities.
  set_source_files_properties(rooms/leak.cpp rooms/separate_room.cpp rooms/transform.cpp
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>")
endif()
# The first four include themselves once for each instruction set.
set_source_files_properties(cpu/built_in_updates.cpp cpu/dispatch.cpp separation/wide_kernels.cpp rooms/steering.cpp
  separation/whitening.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(cuda)
add_subdirectory(plug_ins)
add_subdirectory(theory)
