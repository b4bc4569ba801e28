gclab_library(collectors COLD src/options WARM src/policy HOT src)
target_link_libraries(gclab_collectors PUBLIC gclab::support)
gclab_use(gclab_collectors PRIVATE tbb HEADER oneapi/tbb.h LIBRARY tbb)

# The built-in collectors have only what a user's collector has: the public headers.
file(GLOB_RECURSE builtin CONFIGURE_DEPENDS src/builtin/*)
set(check ${PROJECT_SOURCE_DIR}/cmake/PublicHeadersOnly.cmake)
add_custom_command(OUTPUT builtin.checked
  COMMAND ${CMAKE_COMMAND} -Dsrc=${CMAKE_CURRENT_SOURCE_DIR}/src -Dfolder=builtin -P ${check}
  COMMAND ${CMAKE_COMMAND} -E touch builtin.checked
  DEPENDS ${builtin} ${check}
  COMMENT "Checking that the built-in collectors include only public headers"
  VERBATIM)
target_sources(gclab_collectors PRIVATE builtin.checked)

# ThreadSanitizer cannot see the synchronisation inside libtbb, so it must not see TBB's inline
# half either. The gang's own atomics order everything that the workers share.
if(GCLAB_SANITIZE STREQUAL "thread")
  set_property(SOURCE src/work/tbb_launcher.cpp PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()
