cmake_minimum_required(VERSION 3.25)
project(junco VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A neural-network inference engine")

option(JUNCO_BUILD_CLI "Build the junco command" ${PROJECT_IS_TOP_LEVEL})
option(JUNCO_BUILD_TESTS "Build the tests" OFF)
option(JUNCO_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
if(JUNCO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
