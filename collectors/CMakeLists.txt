find_package(TBB REQUIRED)

gclab_library(collectors WARM builtin+policy COLD options)
target_link_libraries(gclab_collectors PUBLIC gclab::support PRIVATE TBB::tbb)

# ThreadSanitizer cannot see the synchronisation inside libtbb, so it must not see TBB's inline
# half either. The gang's own atomics order everything that the workers share.
if(GCLAB_SANITIZE STREQUAL "thread")
  set_source_files_properties(src/work/tbb_launcher.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread SKIP_UNITY_BUILD_INCLUSION ON)
endif()
