# How gclab's own targets are compiled. Warning and CPU flags are private: users inherit none.
include(CheckCXXSourceRuns)
include(GNUInstallDirs)

set(CMAKE_CXX_EXTENSIONS OFF)

set(gclab_flags -Wall -Wextra -Wconversion)
if(GCLAB_WERROR)
  list(APPEND gclab_flags -Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR GCLAB_LINT)
  list(APPEND gclab_flags -Wno-sign-conversion) # which GCC's -Wconversion leaves out in C++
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

set(gclab_cold_optimisation -O1)
if(GCLAB_SANITIZE)
  set(gclab_cold_optimisation -O0)
  add_compile_options(-fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

function(gclab_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${gclab_flags})
  if(NOT ARGV1 STREQUAL "PORTABLE")
    target_compile_options(${target} PRIVATE ${gclab_cpu_flags})
  endif()
endfunction()

# jemalloc replaces malloc for a whole process, so only executables link it. Sanitizers need theirs.
function(gclab_link_jemalloc executable)
  if(NOT GCLAB_SANITIZE)
    find_library(GCLAB_JEMALLOC jemalloc DOC "From the package libjemalloc-dev" REQUIRED)
    target_link_libraries(${executable} PRIVATE ${GCLAB_JEMALLOC})
  endif()
endfunction()

# gclab_unite(<list> <name> <base>) replaces the sources in <list>, which lie under the include
# directory <base>, with one that includes them all. Most of a small file's compile time goes to
# the standard headers. CMake's own UNITY_BUILD cannot give each unit its own flags.
function(gclab_unite list name base)
  if(NOT GCLAB_UNITY OR NOT ${list})
    return()
  endif()
  set(text "")
  foreach(source IN LISTS ${list})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${base})
    string(APPEND text "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/unity/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  set(${list} ${unit} PARENT_SCOPE)
endfunction()

# gclab_library(<name> [WARM <unit>...] [COLD <unit>...]) makes and installs gclab::<name> from the
# current folder: public headers in include/, the rest in src/.
#
# A unit is a folder of src/, or several joined by "+", and is compiled as one file. WARM code sees
# large inputs; COLD code never does, and is optimised less. All other code is hot: each file is
# compiled alone, and for this machine's CPU if GCLAB_HOST_CPU is on. So is any file that has been
# marked SKIP_UNITY_BUILD_INCLUSION.
function(gclab_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WARM;COLD")
  set(target gclab_${name})
  add_library(${target} STATIC)
  add_library(gclab::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  gclab_compile_options(${target} PORTABLE)

  file(GLOB_RECURSE hot CONFIGURE_DEPENDS src/*.cpp)
  set(hot_flags ${gclab_cpu_flags} -fno-semantic-interposition)
  if(GCLAB_UNITY)
    foreach(unit IN LISTS arg_WARM arg_COLD)
      gclab_take_unit(hot ${unit} sources)
      set(flags -fno-semantic-interposition)
      if(unit IN_LIST arg_COLD)
        list(APPEND flags $<$<CONFIG:Release,RelWithDebInfo>:${gclab_cold_optimisation}>)
      endif()
      gclab_unite(sources ${unit} ${CMAKE_CURRENT_SOURCE_DIR}/src)
      gclab_add_sources(${target} "${sources}" ${flags})
    endforeach()
    if(GCLAB_LINT) # clang-tidy, too, spends most of its time in headers
      gclab_take_unit(hot ".*" sources)
      gclab_unite(sources hot ${CMAKE_CURRENT_SOURCE_DIR}/src)
      list(APPEND hot ${sources})
    endif()
    gclab_add_sources(${target} "${hot}" ${hot_flags})
  else()
    target_sources(${target} PRIVATE ${hot})
    target_compile_options(${target} PRIVATE ${hot_flags})
  endif()

  if(GCLAB_INSTALL)
    install(TARGETS ${target} EXPORT gclab-${name})
    install(EXPORT gclab-${name} NAMESPACE gclab:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gclab)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Moves the sources of <unit>, whose folders may be patterns, from the list <from> to the list <to>.
function(gclab_take_unit from unit to)
  string(REPLACE "+" "|" folders ${unit})
  set(taken)
  foreach(source IN LISTS ${from})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    get_source_file_property(stays_alone ${source} SKIP_UNITY_BUILD_INCLUSION)
    if(folder MATCHES "^(${folders})$" AND NOT stays_alone)
      list(APPEND taken ${source})
      list(REMOVE_ITEM ${from} ${source})
    endif()
  endforeach()
  set(${from} ${${from}} PARENT_SCOPE)
  set(${to} ${taken} PARENT_SCOPE)
endfunction()

# The flags go before any COMPILE_OPTIONS that a source has of its own.
function(gclab_add_sources target sources)
  list(JOIN ARGN " " flags)
  target_sources(${target} PRIVATE ${sources})
  set_property(SOURCE ${sources} PROPERTY COMPILE_FLAGS "${flags}")
endfunction()
