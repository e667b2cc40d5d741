if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  find_program(JUNCO_CCACHE ccache)
  if(JUNCO_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    # The depend mode spares ccache a run of the preprocessor for each file that it lacks.
    # With paths hashed relative to the checkout, a clone in another folder finds its objects cached,
    # apart from those of batches, in which CMake writes absolute paths.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1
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
  -Wall -Wextra
  # In a batch, a local may share its name with what another file keeps to itself.
  $<IF:$<BOOL:${JUNCO_UNITY_BUILD}>,$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>,-Wshadow>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>  # g++ 12 warns falsely inside std::string
  $<$<BOOL:${JUNCO_WARNINGS_AS_ERRORS}>:-Werror>)

# junco_glob(<variable> <pattern>...): the matching files at or below the current folder.
macro(junco_glob variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# junco_batch(<target>...): compiles their files 32 at a time, since most of a small file's time goes
# on what it includes and instantiates. Names in one target's anonymous namespaces must then differ.
# A file with flags of its own stays alone.
function(junco_batch)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${JUNCO_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 32)
endfunction()
