find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set_source_files_properties(src/system/version.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "GCLAB_VERSION=\"${PROJECT_VERSION}\";GCLAB_BUILD=\"$<CONFIG>, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
# Parsing a command line is never hot, and optimising CLI11 takes longer than any other file.
set_source_files_properties(src/cli/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS -O0)

gclab_library(bench
  WARM reader record findings run+inspect
  COLD analysis+tables cli experiment+system writer report)
target_link_libraries(gclab_bench
  PUBLIC gclab::collectors gclab::workloads
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

gclab_embed(gclab_bench workloads_java java/Workloads.java)
gclab_embed(gclab_bench shapes_java java/Shapes.java)
gclab_embed(gclab_bench peer_java java/Peer.java)

add_executable(gclab main.cpp)
gclab_compile_options(gclab)
target_link_libraries(gclab PRIVATE gclab::bench)
gclab_link_jemalloc(gclab)
set_target_properties(gclab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(GCLAB_INSTALL)
  install(TARGETS gclab)
endif()

find_file(GCLAB_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js
          DOC "Chart.js 3, from the package libjs-chart.js" REQUIRED)
set(page_scripts format charts table curves sweeps timeline pause main) # each uses those before it
list(TRANSFORM page_scripts REPLACE ".+" "page/\\0.js")
gclab_embed(gclab_bench page_html page/report.html)
gclab_embed(gclab_bench page_style page/report.css)
gclab_embed(gclab_bench page_scripts ${GCLAB_CHART_JS} ${page_scripts})

if(GCLAB_TESTS)
  add_subdirectory(micro)
endif()
