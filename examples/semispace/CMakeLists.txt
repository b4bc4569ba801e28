cmake_minimum_required(VERSION 3.25)
project(gclab-semispace LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED COMPONENTS lab conformance)
find_package(GTest REQUIRED)

# A collector is there to be measured, and gclab's own are optimised.
if(NOT CMAKE_BUILD_TYPE)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()

add_library(semispace STATIC semispace.cpp)
target_link_libraries(semispace PUBLIC gclab::collectors)

add_executable(gclab-semispace main.cpp)
target_link_libraries(gclab-semispace PRIVATE semispace gclab::bench)

add_executable(semispace_test semispace_test.cpp)
target_link_libraries(semispace_test PRIVATE semispace gclab::conformance GTest::gtest_main)
enable_testing()
add_test(NAME conformance COMMAND semispace_test)
