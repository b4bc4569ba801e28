cmake_minimum_required(VERSION 3.25)
project(gclab-concurrent LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED COMPONENTS lab conformance)
find_package(GTest REQUIRED)

# A collector is there to be measured, and gclab's own are optimised.
if(NOT CMAKE_BUILD_TYPE)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()

add_library(snapshot STATIC snapshot.cpp)
target_link_libraries(snapshot PUBLIC gclab::collectors)

add_executable(gclab-concurrent main.cpp)
target_link_libraries(gclab-concurrent PRIVATE snapshot gclab::bench)

add_executable(snapshot_test snapshot_test.cpp)
target_link_libraries(snapshot_test PRIVATE snapshot gclab::conformance GTest::gtest_main)
enable_testing()
add_test(NAME conformance COMMAND snapshot_test)
