# It only describes graphs and passes calls on, so it is optimized for size.
junco_glob(sources *.cpp)
add_library(junco_plugins OBJECT ${sources})
target_link_libraries(junco_plugins PRIVATE junco_settings fmt::fmt)
target_compile_options(junco_plugins PRIVATE $<$<CONFIG:Release>:-Os>)
junco_batch(junco_plugins)
