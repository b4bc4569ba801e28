gclab_library(support COLD src)
target_link_libraries(gclab_support PUBLIC gclab::heap)
