find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
if(SKBUILD AND NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python package needs Python's headers and pybind11 2.10")
elseif(NOT pybind11_FOUND)
  message(STATUS "Building without the Python package, which needs Python's headers and pybind11 2.10")
  return()
endif()

pybind11_add_module(icasweep_python NO_EXTRAS
  bindings/module.cpp bindings/results.cpp bindings/separation.cpp bindings/sweeps.cpp)
icasweep_source_target(icasweep_python)
target_compile_definitions(icasweep_python PRIVATE ICASWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(icasweep_python PRIVATE icasweep_runner nlohmann_json::nlohmann_json)
# Other modules in the process may have their own Eigen or fmt.
target_link_options(icasweep_python PRIVATE LINKER:--exclude-libs,ALL)
# pybind11 is slow to compile.
target_compile_options(icasweep_python PRIVATE -O1)
set(package "${CMAKE_CURRENT_BINARY_DIR}/icasweep")
set_target_properties(icasweep_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

# With these links, the package works from the build's folder.
file(GLOB sources CONFIGURE_DEPENDS icasweep/*)
list(FILTER sources EXCLUDE REGEX __pycache__)
file(MAKE_DIRECTORY "${package}")
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set(packages .)
  install(TARGETS icasweep DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)
elseif(Python_SITEARCH MATCHES "dist-packages$")
  set(packages lib/python3/dist-packages)
else()
  set(packages lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
endif()
install(TARGETS icasweep_python DESTINATION "${packages}/icasweep" COMPONENT wheel)
install(DIRECTORY icasweep DESTINATION "${packages}" COMPONENT wheel PATTERN __pycache__ EXCLUDE)
