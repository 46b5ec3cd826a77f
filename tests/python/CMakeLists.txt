# The package, as the build's folder has it. The program is its reference.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE "test_" "python_" name "${name}")
  add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -B -m pytest -q "${script}")
  set(environment "ICASWEEP=$<TARGET_FILE:icasweep>" "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  if(ICASWEEP_SANITIZE)
    # Python is not built with the sanitizers, which must be loaded first, and it frees little at its exit.
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so
      OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment "LD_PRELOAD=${asan}:libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT ${test_seconds})
endforeach()
