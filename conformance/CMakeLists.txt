find_package(rapidcheck REQUIRED)

# Generating programs is never hot, and RapidCheck's templates are slow to optimise.
set_source_files_properties(src/search.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

gclab_library(conformance WARM src)
target_link_libraries(gclab_conformance PUBLIC gclab::collectors PRIVATE rapidcheck)
