# find_package(gclab [COMPONENTS lab conformance])
#
#   always       gclab::heap, gclab::collectors
#   lab          gclab::workloads, gclab::bench
#   conformance  gclab::conformance
include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(fmt)
find_dependency(TBB)
include(${CMAKE_CURRENT_LIST_DIR}/gclab-heap.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gclab-support.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gclab-collectors.cmake)

foreach(gclab_component IN LISTS gclab_FIND_COMPONENTS)
  set(gclab_${gclab_component}_FOUND TRUE)
  if(gclab_component STREQUAL "lab" AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/gclab-bench.cmake)
    find_dependency(PkgConfig)
    pkg_check_modules(Lua REQUIRED QUIET IMPORTED_TARGET lua5.4-c++)
    pkg_check_modules(Boehm REQUIRED QUIET IMPORTED_TARGET bdw-gc)
    include(${CMAKE_CURRENT_LIST_DIR}/gclab-workloads.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/gclab-bench.cmake)
  elseif(gclab_component STREQUAL "conformance"
         AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/gclab-conformance.cmake)
    find_dependency(rapidcheck)
    include(${CMAKE_CURRENT_LIST_DIR}/gclab-conformance.cmake)
  else()
    set(gclab_${gclab_component}_FOUND FALSE)
    if(gclab_FIND_REQUIRED_${gclab_component})
      set(gclab_FOUND FALSE)
      set(gclab_NOT_FOUND_MESSAGE "This installation has no component '${gclab_component}'. \
A full one has 'lab' and 'conformance'.")
    endif()
  endif()
endforeach()
