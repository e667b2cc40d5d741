add_compile_options(-O0)

junco_glob(sources *_test.cpp)
add_executable(armnn_tests ${sources})
target_include_directories(armnn_tests PRIVATE ${PROJECT_SOURCE_DIR}/compat ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(armnn_tests PRIVATE junco_armnn_engine GTest::gmock_main)
target_compile_definitions(armnn_tests PRIVATE
  JUNCO_DEMO_MODEL="${PROJECT_SOURCE_DIR}/examples/demo/shapes_int8.tflite"
  JUNCO_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
junco_batch(armnn_tests)
add_test(NAME armnn COMMAND armnn_tests --gtest_brief=1)

# scripts/test-armnn builds the same source against Arm NN itself.
add_executable(armnn_programs programs.cpp)
target_link_libraries(armnn_programs PRIVATE junco::armnn junco_settings)
set_target_properties(armnn_programs PROPERTIES CXX_STANDARD 14)

add_executable(list_armnn_layers list_layers.cpp)
target_include_directories(list_armnn_layers PRIVATE ${PROJECT_SOURCE_DIR}/compat)
target_link_libraries(list_armnn_layers PRIVATE junco_armnn_engine)

set(upstream ${PROJECT_SOURCE_DIR}/../shared/upstream)
find_package(doctest QUIET)
if(EXISTS ${upstream}/ScatterNdEndToEndTestImpl.hpp AND doctest_FOUND)
  add_executable(armnn_upstream_tests upstream/scatter_nd.cpp)
  target_include_directories(armnn_upstream_tests PRIVATE upstream)
  target_include_directories(armnn_upstream_tests SYSTEM PRIVATE ${upstream})
  target_link_libraries(armnn_upstream_tests PRIVATE junco::armnn junco_settings doctest::doctest)
  set_target_properties(armnn_upstream_tests PROPERTIES CXX_STANDARD 14)
  add_test(NAME armnn_upstream COMMAND armnn_upstream_tests)
endif()
