# Programs of their own, since a plug-in stays among the backends until the process ends.
add_library(relay_plugin MODULE relay.c)
add_library(no_plugin MODULE relay.c)
target_compile_definitions(no_plugin PRIVATE WITHOUT_ENTRY)
foreach(target relay_plugin no_plugin)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endforeach()

# junco_add_plugin_tests(<name> <library> <source>...)
function(junco_add_plugin_tests name library)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE ${library} GTest::gmock_main)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_compile_definitions(${name}_tests PRIVATE
    JUNCO_EXAMPLE_PLUGIN="$<TARGET_FILE:example_backend>"
    JUNCO_RELAY_PLUGIN="$<TARGET_FILE:relay_plugin>"
    JUNCO_NO_PLUGIN="$<TARGET_FILE:no_plugin>")
  add_dependencies(${name}_tests example_backend relay_plugin no_plugin)
  junco_batch(${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

junco_add_plugin_tests(plugins junco_test_support
  description_test.cpp loading_test.cpp partition_test.cpp running_test.cpp)
if(JUNCO_BUILD_COMPAT)
  junco_add_plugin_tests(armnn_plugins junco_armnn_engine armnn_test.cpp)
endif()
