# Debian keeps a serial and an MPI build side by side. Only the master touches files, so the serial one will do.
# Its shared library loads some thirty others for reading from the web, which takes 5 ms of every command.
option(HDF5_USE_STATIC_LIBRARIES "Link HDF5 statically, where it is installed so" ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)

add_library(icasweep_storage STATIC
  hdf5.cpp labelled_reader.cpp labelled_writer.cpp output_file.cpp raw_file.cpp text_output.cpp writer_lock.cpp)
icasweep_source_target(icasweep_storage)
target_link_libraries(icasweep_storage PUBLIC icasweep::solver fmt::fmt PRIVATE Boost::headers)
# Unlike its imported targets, these lists have what a static HDF5 needs in turn.
target_include_directories(icasweep_storage SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
foreach(library IN LISTS HDF5_HL_LIBRARIES HDF5_LIBRARIES)
  # Debian's static HDF5 cannot go into Python's module.
  string(REGEX REPLACE "(hdf5[^/]*)\\.a$" "\\1.so" shared "${library}")
  if(NOT shared STREQUAL library AND EXISTS "${shared}")
    set(library "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${shared},${library}>")
  endif()
  target_link_libraries(icasweep_storage PRIVATE "${library}")
endforeach()
target_link_options(icasweep_storage INTERFACE LINKER:--as-needed)
