if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  find_program(JUNCO_CCACHE ccache)
  if(JUNCO_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    # Without the sloppiness, ccache keeps nothing that uses a precompiled header. Without the
    # depend mode, it keeps one whose comments have changed, which `#pragma once` then fails to know.
    # With paths hashed relative to the checkout, a clone in another folder finds its objects cached.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${JUNCO_CCACHE})
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# -O3 doubles the build time, and the hot loops are unrolled and vectorized by hand.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(JUNCO_SANITIZE)
  add_compile_options(-fsanitize=${JUNCO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${JUNCO_SANITIZE})
  if(JUNCO_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # The static runtime's operator new would clash with the tests' own.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir
      OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
    add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})
  endif()
endif()

# What every target of the project is compiled with.
add_library(junco_settings INTERFACE)
target_include_directories(junco_settings INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(junco_settings INTERFACE
  -ffp-contract=off  # the numeric contract: no multiply-add that the source did not ask for
  $<$<CONFIG:>:-O2>  # inside a project that names no kind of build
  -Wall -Wextra -Wshadow
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # g++ 12 warns falsely inside std::string
  $<$<BOOL:${JUNCO_WARNINGS_AS_ERRORS}>:-Werror>)

# junco_glob(<variable> <pattern>...): the matching files at or below the current folder.
macro(junco_glob variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# junco_precompile(<target> <header>...): parsing headers would otherwise take a third of the build.
function(junco_precompile target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_precompile_headers(${target} PRIVATE ${ARGN})
    target_compile_options(${target} PRIVATE -fpch-preprocess)  # so that ccache sees them
  endif()
endfunction()
