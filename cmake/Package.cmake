# What find_package(gclab) reads, the manual, and the .deb and tarball that hold an installation.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gclab)
get_property(libraries GLOBAL PROPERTY GCLAB_LIBRARIES)
foreach(name IN LISTS libraries)
  install(TARGETS gclab_${name} EXPORT gclab-${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT gclab-${name} NAMESPACE gclab:: DESTINATION ${package_folder})
  install(DIRECTORY ${name}/include/ TYPE INCLUDE)
  set(needs ${PROJECT_BINARY_DIR}/package/gclab-needs-${name}.cmake)
  file(GENERATE OUTPUT ${needs} CONTENT "$<TARGET_PROPERTY:gclab_${name},GCLAB_NEEDS>")
  install(FILES ${needs} DESTINATION ${package_folder})
endforeach()
if(TARGET gclab)
  set_target_properties(gclab PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # for libraries outside /usr
  install(TARGETS gclab)
endif()

file(STRINGS ${GCLAB_FMT_INCLUDE_DIR}/fmt/core.h fmt_version REGEX "^#define FMT_VERSION ")
if(NOT fmt_version) # as from fmt 11
  file(STRINGS ${GCLAB_FMT_INCLUDE_DIR}/fmt/base.h fmt_version REGEX "^#define FMT_VERSION ")
endif()
string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9][0-9]$" "\\1" fmt_major "${fmt_version}")
configure_file(cmake/gclab-config.cmake.in package/gclab-config.cmake @ONLY)
write_basic_package_version_file(package/gclab-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/gclab-config.cmake
              ${PROJECT_BINARY_DIR}/package/gclab-config-version.cmake DESTINATION ${package_folder})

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
  # To build on the heap, and to save figures from the command line.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libtbb-dev, nodejs")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS # for the other components, and for the Java peers
      "libjemalloc-dev, libgc-dev, librapidcheck-dev, default-jdk-headless")
  set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/RefuseHostCpu.cmake)
  set(CPACK_GCLAB_HOST_CPU ${GCLAB_HOST_CPU})
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/Copyright.cmake)
  set(CPACK_GCLAB_BUNDLE ${PROJECT_BINARY_DIR}/page-bundle.json)
  foreach(name IN LISTS libraries) # every library's headers have some code
    get_property(headers TARGET gclab_${name} PROPERTY GCLAB_HEADERS)
    list(APPEND CPACK_GCLAB_HEADERS ${headers})
  endforeach()
  include(CPack)
endif()
