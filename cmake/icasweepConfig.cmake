# find_package(icasweep) gives the target icasweep::solver. It is a static library, so what it links must be found too.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(fmt)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/icasweepTargets.cmake")
