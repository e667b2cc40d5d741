set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
junco_require(benchmark https://github.com/google/benchmark/archive/refs/tags/v1.7.1.tar.gz
  6430e4092653380d9dc4ccb45a1e2dc9259d581f4866dc0759713126056bc1d7 CONFIG)

add_library(junco_bench_cases STATIC cases.cpp)
target_link_libraries(junco_bench_cases PUBLIC junco_engine)

add_executable(junco_bench kernels.cpp)
target_link_libraries(junco_bench PRIVATE junco_bench_cases benchmark::benchmark)
set_target_properties(junco_bench PROPERTIES
  OUTPUT_NAME junco-kernels RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(junco-costs costs.cpp)
target_link_libraries(junco-costs PRIVATE junco_bench_cases)
set_target_properties(junco-costs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(avx2_only MODULE avx2_only.cpp)
  target_link_libraries(avx2_only PRIVATE junco_settings)
  set_target_properties(avx2_only PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

find_library(JUNCO_CLBLAST clblast)
if(JUNCO_CLBLAST)
  add_executable(junco-clblast clblast.cpp)
  target_link_libraries(junco-clblast PRIVATE junco_engine ${JUNCO_CLBLAST})
  target_include_directories(junco-clblast SYSTEM PRIVATE ${JUNCO_OPENCL_INCLUDE_DIR})
  set_target_properties(junco-clblast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(JUNCO_BUILD_COMPAT)
  add_executable(junco-facade facade.cpp)
  target_link_libraries(junco-facade PRIVATE junco::armnn junco::junco junco_settings fmt::fmt)
  set_target_properties(junco-facade PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
