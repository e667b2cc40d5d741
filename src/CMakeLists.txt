# The engine with its internals visible, for the library, the command and the tests to link.
junco_glob(sources core/*.cpp ops/*.cpp graph/*.cpp passes/*.cpp formats/*.cpp backends/*.cpp
  runtime/*.cpp)
add_library(junco_engine STATIC ${sources})
target_link_libraries(junco_engine PUBLIC junco_settings fmt::fmt Threads::Threads)
set_property(SOURCE runtime/options.cpp PROPERTY COMPILE_DEFINITIONS
  JUNCO_VERSION="${PROJECT_VERSION}")
