# A C++14 project of its own, which finds an installed Junco:
#   cmake -S examples/compat -B build-compat -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-compat
cmake_minimum_required(VERSION 3.25)
project(junco_compat_examples LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 14)

if(NOT TARGET junco::junco)
  find_package(junco 0.1 REQUIRED)
endif()

add_executable(armnn_dense armnn_dense.cpp)
target_link_libraries(armnn_dense PRIVATE junco::armnn)

add_executable(arm_compute_gemm arm_compute_gemm.cpp)
target_link_libraries(arm_compute_gemm PRIVATE junco::arm_compute)

add_executable(arm_compute_graph arm_compute_graph.cpp)
target_link_libraries(arm_compute_graph PRIVATE junco::arm_compute)
