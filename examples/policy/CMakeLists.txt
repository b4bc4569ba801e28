cmake_minimum_required(VERSION 3.25)
project(gclab-policy LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED COMPONENTS lab)

add_executable(gclab-policy main.cpp)
target_link_libraries(gclab-policy PRIVATE gclab::bench)
