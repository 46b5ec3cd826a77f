add_library(icasweep_text STATIC spelling.cpp wording.cpp)
icasweep_source_target(icasweep_text)
target_link_libraries(icasweep_text PRIVATE icasweep::solver Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
