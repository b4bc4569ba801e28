gclab_library(workloads)
target_link_libraries(gclab_workloads PUBLIC gclab::heap)
