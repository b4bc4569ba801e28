# Lua built as C++, whose errors run destructors.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Lua REQUIRED IMPORTED_TARGET lua5.4-c++)
find_library(GCLAB_LIBGC gc DOC "Boehm's collector, from the package libgc-dev" REQUIRED)

gclab_library(workloads WARM scenario)
target_link_libraries(gclab_workloads PUBLIC gclab::heap PRIVATE PkgConfig::Lua ${GCLAB_LIBGC})
