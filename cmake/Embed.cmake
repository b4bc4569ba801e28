# gclab_embed(<target> <name> <file>...) compiles the files' text, joined, into the target.
# C++ declares it as: namespace gclab::embedded { extern const std::string_view <name>; }
function(gclab_embed target name)
  set(files "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} "-Dfiles=${files}" -Dsource=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# The build runs this same file as a script, to write that source.
if(CMAKE_SCRIPT_MODE_FILE)
  set(text "")
  foreach(file IN LISTS files)
    file(READ ${file} piece)
    string(APPEND text "${piece}")
  endforeach()
  file(WRITE ${source} "#include <string_view>
namespace gclab::embedded {
using namespace std::string_view_literals;
extern const std::string_view ${name} = R\"gclab_embedded(${text})gclab_embedded\"sv;
}
")
endif()
