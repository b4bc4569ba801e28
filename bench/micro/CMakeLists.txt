find_package(benchmark REQUIRED)

add_executable(gclab_micro EXCLUDE_FROM_ALL micro.cpp)
gclab_compile_options(gclab_micro)
target_link_libraries(gclab_micro
  PRIVATE gclab::workloads gclab::collectors benchmark::benchmark_main)
gclab_link_jemalloc(gclab_micro)
set_target_properties(gclab_micro PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
