include(FetchContent)

# junco_require(<package> <url> [<find_package argument>...]): the system's copy, else a download.
macro(junco_require package url)
  FetchContent_Declare(${package} URL ${url} DOWNLOAD_EXTRACT_TIMESTAMP OFF SYSTEM
    FIND_PACKAGE_ARGS ${ARGN})
  FetchContent_MakeAvailable(${package})
endmacro()

find_package(Threads REQUIRED)
# A downloaded fmt is linked into the default, shared library. Otherwise users need it installed.
if(JUNCO_INSTALL AND DEFINED BUILD_SHARED_LIBS)
  set(FMT_INSTALL ON)
endif()
junco_require(fmt https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz 9)

# Only the schema compiler and the headers are used, so nothing of FlatBuffers is linked.
set(FLATBUFFERS_BUILD_FLATHASH OFF)
set(FLATBUFFERS_BUILD_FLATLIB OFF)
set(FLATBUFFERS_BUILD_TESTS OFF)
set(FLATBUFFERS_INSTALL OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)  # so that its option() calls respect the lines above
junco_require(FlatBuffers https://github.com/google/flatbuffers/archive/refs/tags/v2.0.8.tar.gz
  CONFIG)

# protozero is only headers, and installs no CMake package. Its own project is not configured.
find_path(JUNCO_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
if(NOT JUNCO_PROTOZERO_INCLUDE_DIR)
  FetchContent_Declare(protozero DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR include
    URL https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz)
  FetchContent_MakeAvailable(protozero)
  set(JUNCO_PROTOZERO_INCLUDE_DIR ${protozero_SOURCE_DIR}/include)
endif()
