# Lua built as C++, whose errors run destructors.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Lua REQUIRED IMPORTED_TARGET lua5.4-c++)
pkg_check_modules(Boehm REQUIRED IMPORTED_TARGET bdw-gc)

gclab_library(workloads WARM scenario)
target_link_libraries(gclab_workloads PUBLIC gclab::collectors PRIVATE PkgConfig::Lua PkgConfig::Boehm)
