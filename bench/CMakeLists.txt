find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

gclab_library(bench)
target_link_libraries(gclab_bench
  PUBLIC gclab::collectors gclab::workloads
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
