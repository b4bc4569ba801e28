gclab_library(workloads WARM src/scenario src/heap_dump HOT src)
target_link_libraries(gclab_workloads PUBLIC gclab::collectors)
gclab_use(gclab_workloads PRIVATE boehm HEADER gc/gc.h LIBRARY gc)
gclab_use(gclab_workloads PRIVATE jemalloc_headers HEADER jemalloc/jemalloc.h)
gclab_use(gclab_workloads PRIVATE zlib HEADER zlib.h LIBRARY z)
# Lua built as C++ comes first: its errors are exceptions, which sanitizers and debuggers follow.
gclab_use(gclab_workloads PRIVATE lua HEADER lua.h FOLDERS lua5.4 lua-5.4
          MATCHING "define LUA_VERSION_NUM[ \t]+504" LIBRARY lua5.4-c++ lua5.4 lua-5.4 lua)
if(GCLAB_LUA_LIBRARY MATCHES "c\\+\\+[^/]*$")
  target_compile_definitions(gclab_workloads_warm PRIVATE GCLAB_LUA_BUILT_AS_CXX)
endif()
