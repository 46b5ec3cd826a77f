add_library(icasweep_theory STATIC
  characteristic_function.cpp copies.cpp equilibria.cpp mean_field.cpp mean_flow.cpp model.cpp noise.cpp
  tracking.cpp)
icasweep_source_target(icasweep_theory)
target_link_libraries(icasweep_theory PUBLIC icasweep::solver PRIVATE Boost::headers)
# Eigen's decompositions are slow to compile, so the files share one translation unit.
set_target_properties(icasweep_theory PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
