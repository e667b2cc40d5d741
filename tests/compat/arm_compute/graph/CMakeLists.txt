# A program of its own, since the frontend's names would clash with the functions' in one batch.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(arm_compute_graph_tests ${sources})
target_link_libraries(arm_compute_graph_tests PRIVATE arm_compute_test_support)
target_include_directories(arm_compute_graph_tests PRIVATE ${PROJECT_SOURCE_DIR}/compat)
junco_batch(arm_compute_graph_tests)
add_test(NAME arm_compute_graph COMMAND arm_compute_graph_tests --gtest_brief=1)

# The program of the manual's page. It also shows that the headers are C++14.
add_executable(arm_compute_graph ${PROJECT_SOURCE_DIR}/examples/compat/arm_compute_graph.cpp)
target_link_libraries(arm_compute_graph PRIVATE junco::arm_compute junco_settings)
target_compile_options(arm_compute_graph PRIVATE -Wpedantic -O0)
set_target_properties(arm_compute_graph PROPERTIES CXX_STANDARD 14)
add_test(NAME arm_compute_graph_example COMMAND arm_compute_graph)
set_tests_properties(arm_compute_graph_example PROPERTIES PASS_REGULAR_EXPRESSION "^1 0 19 1 \n$")
