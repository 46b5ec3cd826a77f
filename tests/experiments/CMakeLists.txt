icasweep_unit_tests(sweep SOURCES sweep_test.cpp LIBRARIES icasweep_sweep)
icasweep_unit_tests(results SOURCES results_test.cpp LIBRARIES icasweep_experiments)

# Only Clang can link it; see docs/architecture.md.
add_executable(sweep_fuzzer EXCLUDE_FROM_ALL sweep_fuzzer.cpp)
target_link_libraries(sweep_fuzzer PRIVATE icasweep_sweep)
target_link_options(sweep_fuzzer PRIVATE -fsanitize=fuzzer)
