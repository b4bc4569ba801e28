# The sources of the Java peers, which the program carries inside it. The header java_sources.hpp
# lists them as gclab::embedded::java_sources: each file's name, and a pointer to its text.
file(GLOB java_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.java)
set(declarations "")
set(entries "")
foreach(source IN LISTS java_sources)
  cmake_path(GET source STEM class)
  string(TOLOWER ${class}_java name)
  gclab_embed(gclab_bench ${name} ${source})
  string(APPEND declarations "extern const std::string_view ${name};\n")
  string(APPEND entries "    std::pair{\"${class}.java\", &${name}},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/java_sources.hpp CONTENT "#pragma once
#include <array>
#include <string_view>
#include <utility>
namespace gclab::embedded {
${declarations}inline constexpr std::array java_sources{\n${entries}};
}  // namespace gclab::embedded
")
set_property(SOURCE src/run/peers/java.cpp APPEND PROPERTY
             INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/embedded)
