# How gclab finds other libraries.
#
# find_package and pkg_check_modules keep what they find under names that every project uses, such
# as fmt::fmt, fmt_DIR and PkgConfig::Lua, and whoever comes first decides for both. gclab can be a
# part of any project, so it looks for the files, and keeps them under names of its own.

# A compiler from a conda environment goes with that environment's libraries.
cmake_path(SET gclab_toolchain NORMALIZE ${CMAKE_CXX_COMPILER}/../..)
if(EXISTS ${gclab_toolchain}/conda-meta)
  list(APPEND CMAKE_PREFIX_PATH ${gclab_toolchain})
endif()

# gclab_use(<target> PUBLIC|PRIVATE <name> HEADER <file> [FOLDERS <folder>...] [MATCHING <regex>]
#           [LIBRARY <name>...])
#
# The header is in an include directory or one of its FOLDERS, and has a line MATCHING the regex.
# Any of the LIBRARY names will do. GCLAB_<NAME>_INCLUDE_DIR and GCLAB_<NAME>_LIBRARY say where
# they were found, and may be set beforehand.
function(gclab_use target scope name)
  cmake_parse_arguments(PARSE_ARGV 3 gclab "" "HEADER;MATCHING" "FOLDERS;LIBRARY")
  string(TOUPPER GCLAB_${name} prefix)
  set(advice "Install it (see scripts/packages.txt), or add its place to CMAKE_PREFIX_PATH.")

  find_path(${prefix}_INCLUDE_DIR ${gclab_HEADER} PATH_SUFFIXES ${gclab_FOLDERS}
            VALIDATOR gclab_header_matches)
  set(headers ${${prefix}_INCLUDE_DIR})
  if(NOT headers)
    message(SEND_ERROR "gclab needs ${name}, and finds no suitable ${gclab_HEADER}. ${advice}")
    return()
  endif()
  set_property(TARGET ${target} APPEND PROPERTY GCLAB_HEADERS ${headers}/${gclab_HEADER})
  set(external gclab::external::${name})
  if(NOT TARGET ${external})
    add_library(${external} INTERFACE IMPORTED)
    target_include_directories(${external} INTERFACE ${headers})
  endif()
  if(NOT gclab_LIBRARY)
    target_link_libraries(${target} ${scope} $<BUILD_INTERFACE:${external}>)
    return()
  endif()

  gclab_find_library(${prefix}_LIBRARY ${headers} ${gclab_LIBRARY})
  set(library ${${prefix}_LIBRARY})
  if(NOT library)
    message(SEND_ERROR "gclab needs ${name}, and finds its headers but no library. ${advice}")
    return()
  endif()
  set_property(TARGET ${external} PROPERTY INTERFACE_LINK_LIBRARIES ${library})
  target_link_libraries(${target} ${scope} ${external})
  gclab_record_need(${target} ${name} ${library})
endfunction()

function(gclab_header_matches result folder)
  if(gclab_MATCHING)
    file(STRINGS ${folder}/${gclab_HEADER} lines REGEX "${gclab_MATCHING}")
    if(NOT lines)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# The library that was installed with the headers comes first, since another version may not fit.
function(gclab_find_library variable headers)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .so .a)
  string(REGEX REPLACE "(.*)/include(/.*)?$" "\\1" prefix ${headers})
  find_library(${variable} NAMES ${ARGN} PATHS ${prefix}
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib NO_DEFAULT_PATH)
  find_library(${variable} NAMES ${ARGN})
endfunction()

# Notes a call of gclab_need for the installed package (see gclab-config.cmake.in). It names the file
# with its major version, such as libfmt.so.9, since our compiled code fits no other.
function(gclab_record_need target name library)
  file(REAL_PATH ${library} path)
  if(path MATCHES "^(.*\\.so\\.[0-9]+)")
    if(EXISTS ${CMAKE_MATCH_1})
      set(path ${CMAKE_MATCH_1})
    endif()
  endif()
  set_property(TARGET ${target} APPEND_STRING PROPERTY GCLAB_NEEDS
               "gclab_need(${name} \"${path}\")\n")
endfunction()

# jemalloc replaces malloc for a whole process, so only executables link it. Sanitizers need theirs.
function(gclab_link_jemalloc executable)
  if(NOT GCLAB_SANITIZE)
    gclab_use(${executable} PRIVATE jemalloc HEADER jemalloc/jemalloc.h LIBRARY jemalloc)
  endif()
endfunction()
