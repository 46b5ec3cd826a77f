icasweep_unit_tests(solver
  SOURCES algorithm_reference.cpp algorithm_test.cpp
          convolutive_test.cpp disturbance_test.cpp draws_test.cpp fingerprint_test.cpp guided_reference.cpp guided_test.cpp mean_flow_test.cpp
          precision_test.cpp rivals_test.cpp
          recorded_test.cpp reference.cpp solver_test.cpp
  LIBRARIES icasweep::solver icasweep_theory)
set_source_files_properties(algorithm_reference.cpp guided_reference.cpp reference.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)
