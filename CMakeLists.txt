cmake_minimum_required(VERSION 3.25)
project(gclab VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A testbed for parallel garbage collection")

option(GCLAB_LAB "Build the workloads and the gclab program, beside the heap and collectors"
       ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(GCLAB_TESTS "Build the tests and microbenchmarks" ${PROJECT_IS_TOP_LEVEL}
                       GCLAB_LAB OFF)
option(GCLAB_CONFORMANCE "Build the conformance suite, which needs RapidCheck" ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_HOST_CPU "Use popcount, BMI2 and AVX2 where the build machine has them" OFF)
option(GCLAB_CHECKED "Keep assertions, poison freed space and trap stale Refs" OFF)
option(GCLAB_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_INSTALL "Add gclab to what is installed and packaged" ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_LINT "Arrange the sources for clang-tidy, not for building" OFF)
# A compiler cache does better with single files.
string(COMPARE EQUAL "${CMAKE_CXX_COMPILER_LAUNCHER}" "" has_no_launcher)
option(GCLAB_UNITY "Compile all but the hot code a folder at a time" ${has_no_launcher})
set(GCLAB_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release) # timings mean nothing otherwise
endif()

include(cmake/Embed.cmake)
include(cmake/Targets.cmake)

add_subdirectory(heap)
add_subdirectory(collectors)
if(GCLAB_CONFORMANCE OR GCLAB_TESTS)
  add_subdirectory(conformance)
endif()
if(GCLAB_LAB)
  add_subdirectory(workloads)
  add_subdirectory(bench)
endif()
if(GCLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GCLAB_SANITIZE MATCHES "fuzzer")
  add_subdirectory(tests/fuzz)
endif()
if(GCLAB_LINT)
  include(cmake/Lint.cmake)
endif()
if(GCLAB_INSTALL)
  include(cmake/Package.cmake)
endif()
