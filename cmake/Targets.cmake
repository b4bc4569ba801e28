# How gclab's own targets are compiled. Warning and CPU flags are private: users inherit none.
include(CheckCXXSourceRuns)
include(GNUInstallDirs)

set(CMAKE_CXX_EXTENSIONS OFF)

set(gclab_flags -Wall -Wextra -Wconversion)
if(GCLAB_WERROR)
  list(APPEND gclab_flags -Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND gclab_flags -Wno-sign-conversion) # which GCC's -Wconversion leaves out in C++
endif()

if(GCLAB_HOST_CPU)
  foreach(feature popcnt bmi bmi2 avx2)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }"
                          GCLAB_HOST_HAS_${feature})
    if(GCLAB_HOST_HAS_${feature})
      list(APPEND gclab_flags -m${feature})
    endif()
  endforeach()
endif()

if(GCLAB_SANITIZE)
  add_compile_options(-fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

function(gclab_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${gclab_flags})
endfunction()

# The library gclab::<name> of the current folder: public headers in include/, the rest in src/.
function(gclab_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(gclab_${name} STATIC ${sources})
  add_library(gclab::${name} ALIAS gclab_${name})
  set_target_properties(gclab_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(gclab_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  gclab_compile_options(gclab_${name})
  target_compile_options(gclab_${name} PRIVATE -fno-semantic-interposition)
endfunction()
