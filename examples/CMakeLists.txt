# A project of its own, which finds an installed Junco:
#   cmake -S examples -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example
cmake_minimum_required(VERSION 3.25)
project(junco_example LANGUAGES C CXX)

if(NOT TARGET junco::junco)
  find_package(junco 0.1 REQUIRED)
endif()

add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE junco::junco)

add_executable(describe describe.c)
target_link_libraries(describe PRIVATE junco::junco)
