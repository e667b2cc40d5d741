add_subdirectory(kernels)
# One $<TARGET_OBJECTS:...> for each instruction set, the portable one first.
get_property(kernel_objects GLOBAL PROPERTY JUNCO_KERNEL_OBJECTS)

# The engine with its internals visible, for the command and the tests to link.
junco_glob(sources core/*.cpp kernels/simd/*.cpp kernels/table.cpp ops/*.cpp graph/*.cpp
  passes/*.cpp formats/*.cpp backends/*.cpp runtime/*.cpp)
add_library(junco_engine STATIC ${sources} ${kernel_objects})
target_link_libraries(junco_engine PUBLIC junco_settings fmt::fmt Threads::Threads)
set_property(SOURCE runtime/options.cpp PROPERTY COMPILE_DEFINITIONS
  JUNCO_VERSION="${PROJECT_VERSION}")

junco_precompile(junco_engine <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory>
  <numeric> <optional> <ranges> <set> <span> <string> <unordered_map> <vector> <fmt/core.h>
  core/check.hpp graph/ir.hpp ops/arguments.hpp)

add_subdirectory(formats)

junco_add_public_library($<TARGET_OBJECTS:junco_engine> ${kernel_objects})
