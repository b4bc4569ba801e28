# What find_package(gclab) reads, the manual, and the .deb and tarball that hold an installation.
include(CMakePackageConfigHelpers)

write_basic_package_version_file(gclab-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gclab-config.cmake ${PROJECT_BINARY_DIR}/gclab-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gclab)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples results TYPE DOC PATTERN build EXCLUDE PATTERN gclab-out EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The gclab project")
  set(CPACK_PACKAGE_VENDOR "The gclab project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The gclab program, and the heap, collectors and workloads \
as C++ libraries.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libtbb-dev") # to build on the heap
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS # for the other components, and for the Java peers
      "pkgconf, liblua5.4-dev, libjemalloc-dev, libgc-dev, librapidcheck-dev, default-jdk-headless")
  set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/RefuseHostCpu.cmake)
  set(CPACK_GCLAB_HOST_CPU ${GCLAB_HOST_CPU})
  include(CPack)
endif()
