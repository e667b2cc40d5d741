add_subdirectory(platform)
add_subdirectory(kernels)
# One $<TARGET_OBJECTS:...> for each instruction set, the portable one first.
get_property(kernel_objects GLOBAL PROPERTY JUNCO_KERNEL_OBJECTS)

# What reads, checks and rewrites a graph. Optimized for size, it would load a model 8% slower.
junco_glob(sources formats/*.cpp passes/*.cpp graph/*.cpp c/*.cpp)
add_library(junco_loading OBJECT ${sources})
target_link_libraries(junco_loading PRIVATE junco_settings fmt::fmt)

# The facades link these objects too, since the shared library hides its own copy.
junco_glob(sources compose/*.cpp)
add_library(junco_compose OBJECT ${sources})
target_link_libraries(junco_compose PRIVATE junco_settings fmt::fmt)
target_compile_options(junco_compose PRIVATE $<$<CONFIG:Release>:-Os>)
junco_batch(junco_compose)

add_subdirectory(backends/opencl)
add_subdirectory(backends/plugin)
add_subdirectory(generate)
set(objects $<TARGET_OBJECTS:junco_platform> $<TARGET_OBJECTS:junco_loading> $<TARGET_OBJECTS:junco_compose>
  $<TARGET_OBJECTS:junco_opencl> $<TARGET_OBJECTS:junco_plugins> $<TARGET_OBJECTS:junco_generate>
  ${kernel_objects})

# The engine with its internals visible, for the command and the tests to link.
junco_glob(sources core/*.cpp kernels/simd/*.cpp kernels/table.cpp ops/*.cpp
  backends/step.cpp backends/cpu/*.cpp backends/reference/*.cpp plan/*.cpp runtime/*.cpp)
add_library(junco_engine STATIC ${sources} ${objects})
target_link_libraries(junco_engine PUBLIC junco_settings fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(junco_engine SYSTEM PRIVATE ${JUNCO_UTFCPP_INCLUDE_DIR})
set_property(TARGET junco_engine junco_loading APPEND PROPERTY COMPILE_DEFINITIONS
  JUNCO_VERSION="${PROJECT_VERSION}")
# It calls every operator's specializations, which C++ then forbids it to see afterwards.
set_property(SOURCE ops/dispatch.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
junco_batch(junco_loading junco_opencl junco_engine)

add_subdirectory(formats)

junco_add_public_library($<TARGET_OBJECTS:junco_engine> ${objects})
