cmake_minimum_required(VERSION 3.25)
project(gclab-embed LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED)

add_executable(lisp evaluator.cpp main.cpp reader.cpp runtime.cpp)
target_link_libraries(lisp PRIVATE gclab::collectors)
