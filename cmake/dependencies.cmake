include(FetchContent)

# junco_require(<package> <url> <sha256> [<find_package argument>...]): the system's copy, else a
# download.
macro(junco_require package url sha256)
  FetchContent_Declare(${package} URL ${url} URL_HASH SHA256=${sha256}
    DOWNLOAD_EXTRACT_TIMESTAMP OFF SYSTEM FIND_PACKAGE_ARGS ${ARGN})
  FetchContent_MakeAvailable(${package})
endmacro()

# junco_require_headers(<package> <header> <folder> <url> <sha256>): the same for a library of
# headers, which its download has in <folder>. It sets JUNCO_<PACKAGE>_INCLUDE_DIR, and does not
# configure the library's own project.
function(junco_require_headers package header folder url sha256)
  string(TOUPPER JUNCO_${package}_INCLUDE_DIR variable)
  find_path(${variable} ${header})
  if(NOT ${variable})
    FetchContent_Declare(${package} URL ${url} URL_HASH SHA256=${sha256}
      DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${package})
    set(${variable} ${${package}_SOURCE_DIR}/${folder} PARENT_SCOPE)
  endif()
endfunction()

find_package(Threads REQUIRED)
# A downloaded fmt is linked into the default, shared library. Otherwise users need it installed.
if(JUNCO_INSTALL AND DEFINED BUILD_SHARED_LIBS)
  set(FMT_INSTALL ON)
endif()
junco_require(fmt https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
  5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2 9)

# Only the schema compiler and the headers are used, so nothing of FlatBuffers is linked.
set(FLATBUFFERS_BUILD_FLATHASH OFF)
set(FLATBUFFERS_BUILD_FLATLIB OFF)
set(FLATBUFFERS_BUILD_TESTS OFF)
set(FLATBUFFERS_INSTALL OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)  # so that its option() calls respect the lines above
junco_require(FlatBuffers https://github.com/google/flatbuffers/archive/refs/tags/v2.0.8.tar.gz
  f97965a727d26386afaefff950badef2db3ab6af9afe23ed6d94bfb65f95f37e CONFIG)

junco_require_headers(protozero protozero/pbf_reader.hpp include
  https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz
  27e0017d5b3ba06d646a3ec6391d5ccc8500db821be480aefd2e4ddc3de5ff99)
junco_require_headers(utfcpp utf8.h source
  https://github.com/nemtrif/utfcpp/archive/refs/tags/v3.2.3.tar.gz
  3ba9b0dbbff08767bdffe8f03b10e596ca351228862722e4c9d4d126d2865250)

junco_require(nlohmann_json https://github.com/nlohmann/json/releases/download/v3.11.2/json.tar.xz
  8c4b26bf4b422252e13f332bc5e388ec0ab5c3443d24399acb675e68278d341f 3)
