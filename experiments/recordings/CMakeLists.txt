option(ICASWEEP_AUDIO "Read and write audio, if libsndfile is found" ON)

add_library(icasweep_recordings STATIC
  channels.cpp edf.cpp edf_writer.cpp hdf5_dataset.cpp signals.cpp sweep_samples.cpp table.cpp table_layout.cpp
  text.cpp text_cells.cpp)
icasweep_source_target(icasweep_recordings)
target_link_libraries(icasweep_recordings PUBLIC icasweep_storage icasweep_text PRIVATE Boost::headers fmt::fmt)
# Every file needs Eigen and fmt.
set_target_properties(icasweep_recordings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

find_path(SNDFILE_INCLUDE_DIR sndfile.h)
find_library(SNDFILE_LIBRARY sndfile)
if(ICASWEEP_AUDIO AND SNDFILE_INCLUDE_DIR AND SNDFILE_LIBRARY)
  target_include_directories(icasweep_recordings SYSTEM PRIVATE "${SNDFILE_INCLUDE_DIR}")
  target_link_libraries(icasweep_recordings PRIVATE "${SNDFILE_LIBRARY}")
  target_sources(icasweep_recordings PRIVATE audio.cpp wav_writer.cpp)
else()
  target_sources(icasweep_recordings PRIVATE no_audio.cpp)
  message(STATUS "Building without libsndfile: no WAV or FLAC")
endif()
