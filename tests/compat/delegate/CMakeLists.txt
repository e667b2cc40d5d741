add_compile_options(-O0)

add_executable(delegate_tests options_test.cpp)
target_link_libraries(delegate_tests PRIVATE junco::armnn_delegate junco_settings GTest::gmock_main)
set_target_properties(delegate_tests PROPERTIES CXX_STANDARD 14)
add_test(NAME delegate COMMAND delegate_tests --gtest_brief=1)

# test_delegate_options.py gives what this makes to LiteRT.
add_library(watching_delegate MODULE watching_delegate.cpp)
target_link_libraries(watching_delegate PRIVATE junco::armnn_delegate junco_settings)
set_target_properties(watching_delegate PROPERTIES CXX_STANDARD 14 CXX_VISIBILITY_PRESET default)
