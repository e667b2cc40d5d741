add_library(arm_compute_test_support STATIC values.cpp)
target_include_directories(arm_compute_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(arm_compute_test_support PUBLIC junco_arm_compute_engine GTest::gtest_main)
target_compile_options(arm_compute_test_support PUBLIC -O0)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(arm_compute_tests ${sources})
target_link_libraries(arm_compute_tests PRIVATE arm_compute_test_support)
junco_batch(arm_compute_tests)
add_test(NAME arm_compute COMMAND arm_compute_tests --gtest_brief=1)

add_subdirectory(graph)

# The two programs of the manual's page. The first also shows that the headers are C++14.
add_executable(arm_compute_gemm ${PROJECT_SOURCE_DIR}/examples/compat/arm_compute_gemm.cpp)
target_link_libraries(arm_compute_gemm PRIVATE junco::arm_compute junco_settings)
target_compile_options(arm_compute_gemm PRIVATE -Wpedantic)
set_target_properties(arm_compute_gemm PROPERTIES CXX_STANDARD 14)
add_executable(native_gemm native_gemm.cpp)
target_link_libraries(native_gemm PRIVATE junco::junco junco_settings)
foreach(program arm_compute_gemm native_gemm)
  target_compile_options(${program} PRIVATE -O0)
  add_test(NAME ${program} COMMAND ${program})
  set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "^58 64 139 154 \n$")
endforeach()

# Compute Library's own fixtures and datasets, where a copy lies beside the checkout.
set(upstream ${PROJECT_SOURCE_DIR}/../shared/upstream)
if(EXISTS ${upstream}/ArgMinMaxFixture.h)
  foreach(header tests/AssetsLibrary tests/Globals tests/IAccessor tests/framework/Asserts
      tests/framework/Fixture tests/validation/Helpers tests/validation/reference/ActivationLayer
      tests/validation/reference/PixelWiseMultiplication
      tests/validation/reference/ReductionOperation utils/TypePrinter)
    file(CONFIGURE OUTPUT include/${header}.h
      CONTENT "#include \"compat/arm_compute/upstream/harness.hpp\"\n")
  endforeach()
  add_library(arm_compute_upstream_harness OBJECT upstream/harness.cpp)
  target_include_directories(arm_compute_upstream_harness PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
  target_include_directories(arm_compute_upstream_harness SYSTEM PUBLIC ${upstream})
  target_link_libraries(arm_compute_upstream_harness PUBLIC arm_compute_test_support)
  foreach(prefix NE CL)
    if(prefix STREQUAL CL AND CMAKE_CROSSCOMPILING)
      continue()
    endif()
    set(target arm_compute_upstream_${prefix})
    add_executable(${target} upstream/upstream_test.cpp)
    target_compile_definitions(${target} PRIVATE JUNCO_TESTED_PREFIX=${prefix})
    target_link_libraries(${target} PRIVATE arm_compute_upstream_harness)
    add_test(NAME ${target} COMMAND ${target} --gtest_brief=1)
    if(prefix STREQUAL CL)
      set_tests_properties(${target} PROPERTIES LABELS integration)
    endif()
  endforeach()
endif()
