gclab_library(conformance WARM src)
target_link_libraries(gclab_conformance PUBLIC gclab::collectors)
gclab_use(gclab_conformance PRIVATE rapidcheck HEADER rapidcheck.h LIBRARY rapidcheck)

# Generating programs is never hot, and RapidCheck's templates are slow to optimise.
set_property(SOURCE src/search.cpp PROPERTY COMPILE_OPTIONS -O0)
