# Debian keeps a serial and an MPI build side by side. Only the master touches files, so the serial one will do.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
# Its shared library loads some thirty others for reading from the web, which takes 5 ms of every command.
option(ICASWEEP_STATIC_HDF5 "Link programs with a static HDF5, where one lies beside the shared one" ON)

add_library(icasweep_storage STATIC
  hdf5.cpp input_file.cpp labelled_reader.cpp labelled_writer.cpp output_file.cpp raw_file.cpp text_output.cpp
  writer_lock.cpp)
icasweep_source_target(icasweep_storage)
target_link_libraries(icasweep_storage PUBLIC icasweep::solver fmt::fmt PRIVATE Boost::headers)
# Unlike its imported targets, these lists have what a static HDF5 needs in turn.
target_include_directories(icasweep_storage SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
foreach(library IN LISTS HDF5_HL_LIBRARIES HDF5_LIBRARIES)
  string(REGEX REPLACE "(hdf5[^/]*)\\.so$" "\\1.a" static "${library}")
  if(ICASWEEP_STATIC_HDF5 AND NOT static STREQUAL library AND EXISTS "${static}")
    # Debian's static one cannot go into Python's module.
    set(library "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${library},${static}>")
  endif()
  target_link_libraries(icasweep_storage PRIVATE "${library}")
endforeach()
target_link_options(icasweep_storage INTERFACE LINKER:--as-needed)
