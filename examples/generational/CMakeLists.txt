cmake_minimum_required(VERSION 3.25)
project(gclab-generational LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED COMPONENTS lab)

add_executable(gclab-generational main.cpp)
target_link_libraries(gclab-generational PRIVATE gclab::bench)
