# What `cmake --install` and CPack ship: the program, the schema, the sweeps, the docs and the solver as a library.
include(CMakePackageConfigHelpers)

# The program finds the libraries of a conda environment or a cluster's modules without LD_LIBRARY_PATH.
# It is linked so from the start, or CMake would reserve room with an empty entry, which means the current folder.
set_target_properties(icasweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS icasweep)

set(schema "${PROJECT_BINARY_DIR}/sweep.schema.json")
add_custom_command(OUTPUT "${schema}" COMMAND icasweep schema > "${schema}" DEPENDS icasweep VERBATIM)
add_custom_target(sweep_schema ALL DEPENDS "${schema}")
install(FILES "${schema}" DESTINATION "${CMAKE_INSTALL_DATADIR}/icasweep")
install(DIRECTORY experiments/sweeps DESTINATION "${CMAKE_INSTALL_DATADIR}/icasweep")
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/icasweep")
set_target_properties(icasweep_solver PROPERTIES EXPORT_NAME solver)
install(TARGETS icasweep_solver EXPORT icasweepTargets)
install(DIRECTORY solver/include/ TYPE INCLUDE)
install(EXPORT icasweepTargets NAMESPACE icasweep:: DESTINATION "${package_directory}")
write_basic_package_version_file(icasweepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/icasweepConfig.cmake "${PROJECT_BINARY_DIR}/icasweepConfigVersion.cmake"
        DESTINATION "${package_directory}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The icasweep developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs ICA algorithms over a grid of parameters, on a laptop or under MPI,\nand reports which is better where. It also separates recordings.")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The last two compile plug-ins.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, g++, libhwy-dev")
# For programs that link the solver, and for the Python package.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libeigen3-dev, libfmt-dev, python3-xarray, python3-netcdf4, python3-matplotlib, python3-sklearn, python3-mne")
include(CPack)
