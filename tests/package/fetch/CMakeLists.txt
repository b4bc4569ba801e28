# Builds examples/embed with a gclab that comes from the git repository at GCLAB_URL.
cmake_minimum_required(VERSION 3.25)
project(fetch LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(gclab GIT_REPOSITORY ${GCLAB_URL} GIT_TAG ${GCLAB_COMMIT} OVERRIDE_FIND_PACKAGE)
find_package(gclab REQUIRED)

add_subdirectory(../../../examples/embed embed)
