# CPack runs this on the staged files. It adds the copyright file that Debian asks for, and the
# licence of each library whose code is compiled or bundled into gclab's files.
cmake_minimum_required(VERSION 3.25)

set(embedded ${CPACK_GCLAB_HEADERS})
if(EXISTS ${CPACK_GCLAB_BUNDLE}) # esbuild's list of what went into the report's scripts
  file(READ ${CPACK_GCLAB_BUNDLE} bundle)
  string(REGEX MATCHALL "share/nodejs/[^\"]+\\.[cm]?js\"" scripts "${bundle}")
  list(REMOVE_DUPLICATES scripts)
  list(TRANSFORM scripts REPLACE "(.*)\"" "/usr/\\1")
  list(APPEND embedded ${scripts})
endif()

execute_process(COMMAND dpkg-query --search ${embedded} OUTPUT_VARIABLE owners RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Packages of gclab take their licences from Debian's packages, so they "
                      "must be built against those. `cmake --install` works with any libraries.")
endif()
string(REGEX REPLACE ":[^\n]*\n" ";" packages "${owners}")
list(REMOVE_DUPLICATES packages)
list(REMOVE_ITEM packages "")
list(SORT packages)

set(folder ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/doc/gclab)
file(READ ${folder}/LICENSE copyright)
string(APPEND copyright "
The program, its libraries and the reports that it writes hold code from these packages. Their
copyright notices and licences are in these files:

")
foreach(package IN LISTS packages)
  configure_file(/usr/share/doc/${package}/copyright ${folder}/licenses/${package} COPYONLY)
  string(APPEND copyright "  licenses/${package}\n")
endforeach()
file(WRITE ${folder}/copyright "${copyright}")
