# These drive the program as users do, and read its files with xarray, h5py and SciPy as independent references.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE "test_" "end_to_end_" name "${name}")
  add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -B -m pytest -q "${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "ICASWEEP=$<TARGET_FILE:icasweep>" TIMEOUT ${test_seconds})
endforeach()
