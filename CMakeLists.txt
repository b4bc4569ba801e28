cmake_minimum_required(VERSION 3.25)
project(gclab VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A testbed for parallel garbage collection")

option(GCLAB_LAB "Build the workloads and the gclab program, beside the heap and collectors"
       ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_TESTS "Build the tests and microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_CONFORMANCE "Build the conformance suite, which needs RapidCheck" ${PROJECT_IS_TOP_LEVEL})
option(GCLAB_HOST_CPU "Use popcount, BMI2 and AVX2 where the build machine has them" OFF)
option(GCLAB_CHECKED "Keep assertions, poison freed space and trap stale Refs" OFF)
option(GCLAB_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(GCLAB_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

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
