gclab_library(heap WARM src)
target_link_libraries(gclab_heap PUBLIC -pthread)
gclab_use(gclab_heap PUBLIC fmt HEADER fmt/format.h LIBRARY fmt)
if(GCLAB_CHECKED)
  target_compile_definitions(gclab_heap PUBLIC GCLAB_CHECKED) # it changes the layout of Ref
endif()
if(GCLAB_SANITIZE)
  target_compile_definitions(gclab_heap PUBLIC GCLAB_SANITIZED)
endif()
