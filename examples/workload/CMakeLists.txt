cmake_minimum_required(VERSION 3.25)
project(gclab-workload LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED COMPONENTS lab)

if(NOT CMAKE_BUILD_TYPE)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release) # allocation inlines into main.cpp
endif()

add_executable(gclab-workload main.cpp)
target_link_libraries(gclab-workload PRIVATE gclab::bench jemalloc) # which only that peer needs
