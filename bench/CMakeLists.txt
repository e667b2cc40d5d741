set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
junco_require(benchmark https://github.com/google/benchmark/archive/refs/tags/v1.7.1.tar.gz CONFIG)

junco_glob(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/(peak_loops|plans).cpp$")
add_executable(junco_bench ${sources})
target_link_libraries(junco_bench PRIVATE junco_engine benchmark::benchmark)
set_target_properties(junco_bench PROPERTIES
  OUTPUT_NAME junco-kernels RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The loops that measure the peak are compiled like the kernels: once for each instruction set.
get_property(isas GLOBAL PROPERTY JUNCO_ISAS)
foreach(isa IN LISTS isas)
  add_library(junco_peak_${isa} OBJECT peak_loops.cpp)
  target_link_libraries(junco_peak_${isa} PRIVATE junco_isa_${isa})
  target_link_libraries(junco_bench PRIVATE junco_peak_${isa})
endforeach()
junco_list_macro(isa_list JUNCO_FOR_EACH_ISA ${isas})
set_property(SOURCE peak.cpp PROPERTY COMPILE_OPTIONS ${isa_list})

add_executable(junco-plans plans.cpp)
target_link_libraries(junco-plans PRIVATE junco_engine)
set_target_properties(junco-plans PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
