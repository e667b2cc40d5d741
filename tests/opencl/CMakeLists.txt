junco_glob(sources *.cpp)
add_executable(opencl_tests ${sources})
target_link_libraries(opencl_tests PRIVATE junco_test_cases junco_inspect GTest::gmock_main)
junco_batch(opencl_tests)

add_test(NAME opencl COMMAND opencl_tests --gtest_brief=1)
add_test(NAME opencl_as_gpu COMMAND opencl_tests --gtest_brief=1)
set_tests_properties(opencl_as_gpu PROPERTIES ENVIRONMENT JUNCO_OPENCL_AS_GPU=1)
set_tests_properties(opencl opencl_as_gpu PROPERTIES LABELS integration)
