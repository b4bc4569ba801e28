gclab_library(bench
  HOT src/run/peers
  COLD src/output/report src/output/tables
  WARM src/record src/jvm_logs/reader src/analysis/findings src/output src/run
  COLD src)
target_link_libraries(gclab_bench PUBLIC gclab::collectors gclab::workloads)
gclab_use(gclab_bench PRIVATE boost_math HEADER boost/math/distributions/students_t.hpp)
gclab_use(gclab_bench PRIVATE cli11 HEADER CLI/App.hpp)
gclab_use(gclab_bench PRIVATE libarchive HEADER archive.h LIBRARY archive)
gclab_use(gclab_bench PRIVATE nlohmann_json HEADER nlohmann/json.hpp)
gclab_use(gclab_bench PRIVATE simdjson HEADER simdjson.h LIBRARY simdjson)
target_compile_definitions(gclab_bench PRIVATE SIMDJSON_THREADS_ENABLED=1) # as the library has it

# It describes the build, and sees the CPU flags of the hot code.
set_source_files_properties(src/system/version.cpp PROPERTIES COMPILE_OPTIONS "${gclab_cpu_flags}"
  COMPILE_DEFINITIONS "GCLAB_VERSION=\"${PROJECT_VERSION}\";GCLAB_BUILD=\"$<CONFIG>, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
# Parsing a command line is never hot, and optimising CLI11 takes longer than any other file.
set_property(SOURCE src/cli/command_line.cpp PROPERTY COMPILE_OPTIONS -O0)

include(java/Embed.cmake)
include(page/Embed.cmake)

add_executable(gclab main.cpp)
gclab_compile_options(gclab)
target_link_libraries(gclab PRIVATE gclab::bench)
gclab_link_jemalloc(gclab)
set_target_properties(gclab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(GCLAB_TESTS)
  add_subdirectory(micro)
endif()
