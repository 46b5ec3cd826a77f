find_package(muparser REQUIRED)

add_library(icasweep_sweep STATIC
  axes.cpp axis_values.cpp dataset.cpp exclusions.cpp formula.cpp formula_kinds.cpp frozen_samples.cpp grid.cpp
  grid_checks.cpp json_text.cpp kinds.cpp law_kind.cpp matrix_file.cpp matrix_kinds.cpp node.cpp outline.cpp
  overrides.cpp parameters.cpp parse.cpp plug_ins.cpp ranges.cpp record.cpp score_kind.cpp starter.cpp sweep.cpp
  union.cpp)
icasweep_source_target(icasweep_sweep)
target_link_libraries(icasweep_sweep
  PUBLIC icasweep_compiler icasweep_recordings
  PRIVATE Boost::headers fmt::fmt muparser::muparser nlohmann_json::nlohmann_json)
# Nearly every file needs nlohmann/json, which is slow to compile, so they share one translation unit.
set_target_properties(icasweep_sweep PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(icasweep_sweep PRIVATE -O1)
