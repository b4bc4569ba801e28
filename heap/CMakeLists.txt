find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

gclab_library(heap WARM src)
target_link_libraries(gclab_heap PUBLIC Threads::Threads fmt::fmt)
if(GCLAB_CHECKED)
  target_compile_definitions(gclab_heap PUBLIC GCLAB_CHECKED) # it changes the layout of Ref
endif()
if(GCLAB_SANITIZE)
  target_compile_definitions(gclab_heap PUBLIC GCLAB_SANITIZED)
endif()
