# libFuzzer targets. Instrumented code is slow to compile, so a fuzzer takes the few folders of
# workloads/ or bench/ that it needs, and not their libraries.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Lua REQUIRED IMPORTED_TARGET lua5.4-c++)

# gclab_fuzzer(<name> <folder> <glob>...): the globs match sources under <folder>/src.
function(gclab_fuzzer name folder)
  set(base ${PROJECT_SOURCE_DIR}/${folder})
  set(sources)
  foreach(pattern IN LISTS ARGN)
    file(GLOB matches CONFIGURE_DEPENDS ${base}/src/${pattern})
    list(APPEND sources ${matches})
  endforeach()
  gclab_unite(sources ${name} ${base}/src)
  add_executable(${name}_fuzz ${name}_fuzz.cpp ${sources})
  gclab_compile_options(${name}_fuzz)
  target_include_directories(${name}_fuzz PRIVATE .. ${base}/include ${base}/src)
  target_link_libraries(${name}_fuzz PRIVATE gclab::collectors)
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
endfunction()

gclab_fuzzer(flags collectors)
gclab_fuzzer(scenario workloads scenario/*.cpp)
target_link_libraries(scenario_fuzz PRIVATE PkgConfig::Lua)
gclab_fuzzer(log_reader bench gc_log/*.cpp findings/*.cpp statistics/run_statistics.cpp
             tables/text_table.cpp)
