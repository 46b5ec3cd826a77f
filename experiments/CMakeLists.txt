# Each of these uses only those before it.
add_subdirectory(text)
add_subdirectory(storage)
add_subdirectory(recordings)
add_subdirectory(sweep)

configure_file(build_info.cpp.in "${PROJECT_BINARY_DIR}/generated/build_info.cpp")
add_library(icasweep_experiments STATIC "${PROJECT_BINARY_DIR}/generated/build_info.cpp"
  results/carryover.cpp results/compatibility.cpp results/layout.cpp results/preparation.cpp results/result_buffer.cpp
  results/results_reader.cpp results/results_writer.cpp results/writer_table.cpp
  separations/provenance.cpp separations/separation_file.cpp separations/settings.cpp separations/source_files.cpp
  separations/stored_separation.cpp
  separations/cleaned_files.cpp)
icasweep_source_target(icasweep_experiments)
target_link_libraries(icasweep_experiments PUBLIC icasweep_sweep PRIVATE Boost::headers nlohmann_json::nlohmann_json)
