# cmake -Dsrc=<a library's src/> -Dfolder=<a folder in it> -P PublicHeadersOnly.cmake
#
# Fails if a file in that folder includes a private header from outside it.
cmake_minimum_required(VERSION 3.25)

set(home ${src}/${folder})
file(GLOB_RECURSE files ${home}/*)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH beside)
  file(STRINGS ${file} lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1" name "${line}")
    foreach(header ${beside}/${name} ${src}/${name})
      cmake_path(IS_PREFIX home ${header} NORMALIZE is_its_own)
      if(EXISTS ${header} AND NOT is_its_own)
        message(SEND_ERROR "${file} includes ${name}, which is not a public header.")
      endif()
    endforeach()
  endforeach()
endforeach()
