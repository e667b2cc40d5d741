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

# A plug-in needs only Junco's headers. Its file is named as Arm NN names a dynamic backend.
add_library(example_backend MODULE plugin.c)
target_include_directories(example_backend PRIVATE
  $<TARGET_PROPERTY:junco::junco,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(example_backend PROPERTIES PREFIX "" OUTPUT_NAME Junco_Example_backend)
