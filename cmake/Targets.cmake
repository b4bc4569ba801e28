# How gclab's own targets are compiled. Warning and CPU flags are private: users inherit none.
include(CheckCXXSourceRuns)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD OFF) # but for gclab_unite

# __FILE__ does not say where the checkout is.
set(gclab_flags -Wall -Wextra -Wconversion -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(GCLAB_WERROR)
  list(APPEND gclab_flags -Werror)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" OR GCLAB_LINT)
  list(APPEND gclab_flags -Wno-sign-conversion) # which GCC's -Wconversion leaves out in C++
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  list(APPEND gclab_flags -Wno-maybe-uninitialized) # which it wrongly finds inside std::variant
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  list(APPEND gclab_flags -Wno-psabi) # long notes on how GCC 9 and older passed a std::pair
endif()

set(gclab_cpu_flags)
if(GCLAB_HOST_CPU)
  foreach(feature popcnt bmi bmi2 avx2)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }"
                          GCLAB_HOST_HAS_${feature})
    if(GCLAB_HOST_HAS_${feature})
      list(APPEND gclab_cpu_flags -m${feature})
    endif()
  endforeach()
endif()

set(gclab_hot_flags ${gclab_cpu_flags})
set(gclab_warm_flags)
set(gclab_cold_flags $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
if(GCLAB_SANITIZE)
  set(gclab_cold_flags -O0)
  add_compile_options(-fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

# In other builds, hot code too is compiled a folder at a time.
set(gclab_is_for_measuring OFF)
if("${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" MATCHES "Rel" AND NOT (GCLAB_SANITIZE OR GCLAB_LINT))
  set(gclab_is_for_measuring ON)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT GCLAB_LINT)
  list(APPEND gclab_hot_flags -Wno-subobject-linkage) # it takes a united source for a header
endif()

function(gclab_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${gclab_flags})
  if(NOT ARGV1 STREQUAL "PORTABLE")
    target_compile_options(${target} PRIVATE ${gclab_cpu_flags})
  endif()
endfunction()

# Compiles the target's sources a folder at a time, since most of a small file's time goes to the
# standard headers. CMake leaves out any source that has compile options of its own.
function(gclab_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GCLAB_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# gclab_library(<name> <HOT|WARM|COLD> <folder> ...) makes gclab::<name> from the current folder:
# public headers in include/, and the rest in src/. Each keyword says how to compile the folders
# after it, with their subfolders. Where several folders hold a file, the first one named decides.
#
#   HOT   is measured: a file at a time, and for this machine's CPU if GCLAB_HOST_CPU is on
#   WARM  sees large inputs: a folder at a time
#   COLD  never does: a folder at a time, and optimised less
function(gclab_library name)
  set(target gclab_${name})
  add_library(${target} STATIC)
  add_library(gclab::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                       PRIVATE src)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_property(GLOBAL APPEND PROPERTY GCLAB_LIBRARIES ${name})

  set(taken "")
  foreach(word IN LISTS ARGN)
    if(word MATCHES "^(HOT|WARM|COLD)$")
      string(TOLOWER ${word} heat)
      continue()
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${word}/*.cpp)
    list(REMOVE_ITEM sources ${taken})
    list(APPEND taken ${sources})
    if(sources)
      gclab_add_objects(${target} ${heat} ${sources})
    endif()
  endforeach()
endfunction()

# A unity build has one set of flags, so each heat of a library is an object library.
function(gclab_add_objects library heat)
  set(objects ${library}_${heat})
  if(NOT TARGET ${objects})
    add_library(${objects} OBJECT)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${objects}>)
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    gclab_compile_options(${objects} PORTABLE)
    target_compile_options(${objects} PRIVATE -fno-semantic-interposition ${gclab_${heat}_flags})
    target_include_directories(${objects} PRIVATE include src)
    target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
    target_link_libraries(${objects} PRIVATE
      $<TARGET_GENEX_EVAL:${library},$<TARGET_PROPERTY:${library},LINK_LIBRARIES>>)
  endif()
  target_sources(${objects} PRIVATE ${ARGN})
  if(NOT heat STREQUAL "hot" OR NOT gclab_is_for_measuring)
    gclab_unite(${objects})
  endif()
endfunction()
