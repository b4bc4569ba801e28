find_package(GTest REQUIRED)
find_package(TBB REQUIRED)
include(GoogleTest)

set(optimisation -Og)
if(GCLAB_SANITIZE)
  set(optimisation -O0)
endif()

# One program for each folder of the product, from the sources under tests/<folder>/.
function(gclab_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  gclab_unite(sources ${folder} ${CMAKE_CURRENT_SOURCE_DIR})
  add_executable(${folder}_tests ${sources})
  gclab_compile_options(${folder}_tests)
  target_compile_options(${folder}_tests PRIVATE ${optimisation})
  target_include_directories(${folder}_tests PRIVATE . ${PROJECT_SOURCE_DIR}/${folder}/src)
  target_compile_definitions(${folder}_tests PRIVATE GCLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  if(folder STREQUAL "large") # built and run only by hand
    set_target_properties(${folder}_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                         PROPERTIES LABELS ${folder})
  endif()
endfunction()

gclab_tests(heap gclab::collectors)
gclab_tests(collectors gclab::collectors TBB::tbb)
gclab_tests(conformance gclab::conformance)
gclab_tests(workloads gclab::workloads gclab::collectors)
gclab_tests(large gclab::workloads gclab::collectors)
gclab_tests(bench gclab::bench)
add_dependencies(bench_tests gclab)
target_compile_definitions(bench_tests PRIVATE GCLAB_PROGRAM="$<TARGET_FILE:gclab>")

foreach(page README.md docs/getting-started.md)
  add_test(NAME Manual.${page}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/run $<TARGET_FILE:gclab> ${PROJECT_SOURCE_DIR}/${page})
endforeach()
add_test(NAME Scripts.InstallOnlyWhatIsMissing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/run)
