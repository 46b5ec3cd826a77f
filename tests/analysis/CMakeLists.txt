icasweep_unit_tests(analysis SOURCES comparison_test.cpp grid_test.cpp stopping_test.cpp
  LIBRARIES icasweep_analysis nlohmann_json::nlohmann_json)
