junco_glob(sources *.cpp)
add_library(junco_generate OBJECT ${sources})
target_link_libraries(junco_generate PRIVATE junco_settings fmt::fmt nlohmann_json::nlohmann_json)
# The JSON library takes as long to compile as all the rest.
set_property(SOURCE config.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE config.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
junco_batch(junco_generate)
