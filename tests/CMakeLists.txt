set(INSTALL_GTEST OFF)
junco_require(GTest https://github.com/google/googletest/archive/refs/tags/release-1.12.1.tar.gz
  81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2 CONFIG)

junco_glob(sources support/*.cpp)
add_library(junco_test_support STATIC ${sources})
target_include_directories(junco_test_support PUBLIC .)
target_link_libraries(junco_test_support PUBLIC junco_engine GTest::gmock)
# Tests compile in half the time without optimization; the code under test keeps its own level.
target_compile_options(junco_test_support PUBLIC -O0)
set_property(SOURCE support/tensors.cpp PROPERTY COMPILE_OPTIONS -O1)  # it loops over elements

# junco_add_tests(<folder> [<library>...]): the program <folder>_tests, from the folder's sources.
function(junco_add_tests folder)
  junco_glob(sources ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE junco_test_support GTest::gmock_main ${ARGN})
  junco_batch(${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
endfunction()

# Random cases for any backend.
junco_glob(sources cases/*.cpp)
add_library(junco_test_cases STATIC ${sources})
target_link_libraries(junco_test_cases PUBLIC junco_test_support)
junco_batch(junco_test_support junco_test_cases)

foreach(folder core ops graph passes formats runtime c)
  junco_add_tests(${folder})
endforeach()
junco_add_tests(backends junco_test_cases)
add_subdirectory(plugins)
if(JUNCO_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(opencl)
endif()
foreach(target runtime_tests c_tests)
  target_compile_definitions(${target} PRIVATE
    JUNCO_DEMO_MODEL="${PROJECT_SOURCE_DIR}/examples/demo/shapes_int8.tflite")
endforeach()
target_compile_definitions(formats_tests PRIVATE JUNCO_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Programs that the Python tests run.
foreach(tool list_operators resave)
  add_executable(${tool} tools/${tool}.cpp)
  target_link_libraries(${tool} PRIVATE junco_engine)
  target_compile_options(${tool} PRIVATE -O0)
endforeach()
add_executable(write_saved_samples tools/write_saved_samples.cpp)
target_link_libraries(write_saved_samples PRIVATE junco_test_support)

# Needs 5 GB of memory, so only `.ci/run --full` runs it.
add_executable(large_tests large/large_test.cpp)
target_link_libraries(large_tests PRIVATE junco_test_support GTest::gmock_main)

if(JUNCO_BUILD_CLI)
  junco_add_tests(io junco_io)
  junco_add_tests(inspect junco_inspect)
  add_subdirectory(fuzz)
  add_executable(stream tools/stream.cpp)
  target_link_libraries(stream PRIVATE junco_engine junco_io)
endif()

add_executable(soak tools/soak.cpp)
target_link_libraries(soak PRIVATE junco_test_support)

if(JUNCO_BUILD_COMPAT)
  add_subdirectory(compat/arm_compute)
  add_subdirectory(compat/armnn)
  add_subdirectory(compat/delegate)
endif()
