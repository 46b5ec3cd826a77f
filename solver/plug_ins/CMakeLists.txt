add_library(icasweep_compiler STATIC compiler.cpp)
icasweep_source_target(icasweep_compiler)
target_link_libraries(icasweep_compiler PUBLIC icasweep::solver PRIVATE fmt::fmt Threads::Threads)
get_target_property(highway_headers hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
list(GET highway_headers 0 highway_headers)
target_compile_definitions(icasweep_compiler PRIVATE
  ICASWEEP_COMPILER="${CMAKE_CXX_COMPILER}" ICASWEEP_HIGHWAY_HEADERS="${highway_headers}")

# The program carries all of the project that a plug-in is compiled with.
include(Embed)
file(GLOB kernels CONFIGURE_DEPENDS ../algorithms/*.hpp ../judges/*.hpp ../kernels/*.hpp)
icasweep_embed_text(icasweep_compiler plug_in_kit NAMED ${kernels} head-inl.hpp tail-inl.hpp
  ../cpu/pack_update-inl.hpp ../cpu/target-inl.hpp ../cpu/update_groups-inl.hpp ../cpu/vector_lanes-inl.hpp
  ../include/icasweep/algorithms.hpp ../include/icasweep/choices.hpp ../include/icasweep/score_formula.hpp
  ../include/icasweep/trial_summary.hpp)
icasweep_embed_text(icasweep_compiler plug_in_starter starter.hpp)
