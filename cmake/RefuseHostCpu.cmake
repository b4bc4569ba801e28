# CPack runs this before it makes a package.
if(CPACK_GCLAB_HOST_CPU)
  message(FATAL_ERROR "This build needs this machine's kind of CPU (GCLAB_HOST_CPU). "
                      "For packages that run anywhere: cmake --workflow --preset package")
endif()
