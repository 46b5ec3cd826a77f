target_sources(icasweep_analysis PRIVATE
  page.cpp
  separation/separation_report.cpp separation/spectrum.cpp separation/waveform.cpp
  sweep/measure_effects.cpp sweep/pair_tables.cpp sweep/pairs.cpp sweep/run_measures.cpp sweep/run_traces.cpp
  sweep/sweep_report.cpp)

# Debian and conda-forge both package D3 5, as one folder for each module. These are in the order of their needs.
find_path(ICASWEEP_D3_DIR d3-scale/dist/d3-scale.min.js
  HINTS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ENV CONDA_PREFIX
  PATHS /usr /usr/local
  PATH_SUFFIXES lib/node_modules/d3/node_modules share/nodejs
  DOC "The folder that holds the modules of D3 5")
if(NOT ICASWEEP_D3_DIR)
  message(FATAL_ERROR "The report needs D3 5. Install node-d3 (Debian, Ubuntu) or d3 (conda-forge), "
    "or run `npm install d3@5` and set ICASWEEP_D3_DIR to its node_modules folder.")
endif()
set(d3 array collection color format interpolate time time-format scale scale-chromatic path shape selection axis)
list(TRANSFORM d3 REPLACE ".+" "${ICASWEEP_D3_DIR}/d3-\\0/dist/d3-\\0.min.js")

include(Embed)
icasweep_embed_text(icasweep_analysis page_template web/page.html)
icasweep_embed_text(icasweep_analysis page_style web/page.css)
icasweep_embed_text(icasweep_analysis d3_script ${d3})

# A page's scripts share one scope, and each uses only those before it while it loads.
function(icasweep_embed_scripts name folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.js" OUTPUT_VARIABLE files)
  icasweep_embed_text(icasweep_analysis ${name} ${files})
endfunction()
icasweep_embed_scripts(page_script web format labels page view figure axis plot)
icasweep_embed_scripts(separation_script web/separation signals time_window profiles sources fit main)
icasweep_embed_scripts(sweep_script web/sweep
  grid pairs measures map findings ranking scene pair_table settling held_out heat_maps effects paths provenance
  choices main)
