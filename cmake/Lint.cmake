# Shows clang-tidy the code that other builds compile: the examples and the fuzz targets.
file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
foreach(example embed generational policy semispace workload)
  file(GLOB unit CONFIGURE_DEPENDS examples/${example}/*.cpp)
  gclab_unite(unit ${example} ${PROJECT_SOURCE_DIR})
  list(APPEND sources ${unit})
endforeach()

add_library(gclab_lint OBJECT EXCLUDE_FROM_ALL ${sources})
gclab_compile_options(gclab_lint)
target_include_directories(gclab_lint PRIVATE . tests bench/src collectors/src workloads/src)
target_link_libraries(gclab_lint PRIVATE gclab::bench gclab::conformance)
