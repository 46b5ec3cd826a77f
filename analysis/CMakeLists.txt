add_library(icasweep_analysis STATIC
  replay/csv_trace.cpp replay/hdf5_trace.cpp replay/replay.cpp
  statistics/agreement.cpp statistics/binomial.cpp statistics/comparison.cpp statistics/effects.cpp statistics/race.cpp
  statistics/ranking.cpp statistics/solver_summary.cpp statistics/stopping_rule.cpp statistics/sweep_summary.cpp
  statistics/until_precise.cpp
  summary/cautions.cpp summary/columns.cpp summary/csv_tables.cpp summary/findings.cpp summary/selection.cpp
  summary/separation_findings.cpp summary/summary.cpp summary/summary_json.cpp summary/summary_text.cpp
  theory/flags.cpp theory/problems.cpp theory/theory_json.cpp theory/theory_text.cpp
  text_layout.cpp)
target_link_libraries(icasweep_analysis
  PUBLIC icasweep_experiments icasweep_theory
  PRIVATE nlohmann_json::nlohmann_json Boost::headers)
add_subdirectory(report)
