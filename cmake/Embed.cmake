# Defines the std::string_view icasweep::embedded::<name> as the text of some files, one after the other. After the
# word NAMED, each follows a line of "//// " and its path in the project.
function(icasweep_embed_text target name)
  cmake_parse_arguments(PARSE_ARGV 2 embed NAMED "" "")
  set(text "")
  foreach(file IN LISTS embed_UNPARSED_ARGUMENTS)
    get_filename_component(file "${file}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    if(embed_NAMED)
      file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${file}")
      string(APPEND text "\n//// ${path}\n")
    endif()
    file(READ "${file}" part)
    string(APPEND text "${part}\n")
  endforeach()
  set(source "${PROJECT_BINARY_DIR}/generated/${name}.cpp")
  file(WRITE "${source}.new"
    "#include <string_view>\n\nnamespace icasweep::embedded {\n"
    "extern const std::string_view ${name} = R\"embedded(${text})embedded\";\n}\n")
  file(COPY_FILE "${source}.new" "${source}" ONLY_IF_DIFFERENT)
  target_sources(${target} PRIVATE "${source}")
endfunction()
