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
