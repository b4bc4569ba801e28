# Shows clang-tidy the code that other builds compile: the examples and the fuzz targets.
file(GLOB examples CONFIGURE_DEPENDS examples/*/*.cpp)
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*.cpp)

add_library(gclab_lint OBJECT EXCLUDE_FROM_ALL ${examples})
gclab_unite(gclab_lint)
target_sources(gclab_lint PRIVATE ${fuzzers}) # one by one, since each has the same entry point
gclab_compile_options(gclab_lint)
target_include_directories(gclab_lint PRIVATE tests bench/src collectors/src workloads/src)
target_link_libraries(gclab_lint PRIVATE gclab::bench gclab::conformance)
