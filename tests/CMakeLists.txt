find_package(Catch2 REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(test_main STATIC support/catch2_main.cpp)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
  target_compile_options(test_main PRIVATE -O0)
else()
  add_library(test_main INTERFACE)
  target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
endif()

# The sanitizers slow the solver some fiftyfold.
set(test_seconds 900)
if(ICASWEEP_SANITIZE)
  set(test_seconds 7200)
endif()

# One program and one CTest entry for each part of the product.
function(icasweep_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${test_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${test_LIBRARIES} test_main fmt::fmt)
  target_compile_definitions(${name}_tests PRIVATE ICASWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests take longer to optimise than to run.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_subdirectory(solver)
add_subdirectory(gpu)
add_subdirectory(experiments)
add_subdirectory(analysis)
add_subdirectory(runner)
add_subdirectory(end_to_end)
if(ICASWEEP_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(benchmarks)

option(ICASWEEP_BROWSER_TESTS "Also test the report in Chromium, which needs `scripts/install-packages browser`" OFF)
if(ICASWEEP_BROWSER_TESTS)
  add_test(NAME browser COMMAND "${Python_EXECUTABLE}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/browser")
  set_tests_properties(browser PROPERTIES ENVIRONMENT "ICASWEEP=$<TARGET_FILE:icasweep>" TIMEOUT ${test_seconds})
endif()
