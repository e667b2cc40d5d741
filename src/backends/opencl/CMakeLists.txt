# Only the headers are needed: the loader is opened at run time.
junco_require_headers(opencl CL/cl.h .
  https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2023.02.06.tar.gz
  464d1b04a5e185739065b2d86e4cebf02c154c416d63e6067a5060d7c053c79a)

# Each file in kernels/ becomes an entry {"name", "text"} of sources.inc.
junco_glob(files kernels/*.cl kernels/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(REGEX REPLACE "\n *(//[^\n]*)?" "\n" text "\n${text}")  # indentation and comment lines
  string(APPEND entries "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/sources.inc CONTENT "@entries@" @ONLY)

# It only plans and enqueues, so it is optimized for size.
junco_glob(sources *.cpp)
add_library(junco_opencl OBJECT ${sources})
target_link_libraries(junco_opencl PRIVATE junco_settings fmt::fmt)
target_include_directories(junco_opencl SYSTEM PRIVATE ${JUNCO_OPENCL_INCLUDE_DIR}
  ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_options(junco_opencl PRIVATE $<$<CONFIG:Release>:-Os>)
