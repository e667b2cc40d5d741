# Every build compiles the fuzzers, so that they keep up. Only JUNCO_BUILD_FUZZERS links them.
set(models_sources models.cpp mutate.cpp)
set(files_sources files.cpp)
set(graphs_sources graphs.cpp odd_graph.cpp)

foreach(name models files graphs)
  if(JUNCO_BUILD_FUZZERS)
    add_executable(fuzz_${name} ${${name}_sources})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${${name}_sources})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE junco_io junco_test_cases)
endforeach()
target_include_directories(fuzz_models SYSTEM PRIVATE ${JUNCO_PROTOZERO_INCLUDE_DIR})

if(JUNCO_BUILD_FUZZERS)
  # Not the kernels, whose branches depend on sizes alone, and which would be far slower.
  foreach(target junco_engine junco_loading junco_compose junco_io)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
