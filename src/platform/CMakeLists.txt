# Each operating system has a folder that implements platform.hpp.
if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Linux|Android)$")
  message(FATAL_ERROR "src/platform has no folder for ${CMAKE_SYSTEM_NAME}; Junco builds on Linux")
endif()
junco_glob(sources linux/*.cpp)
add_library(junco_platform OBJECT ${sources})
target_link_libraries(junco_platform PRIVATE junco_settings)
junco_batch(junco_platform)
