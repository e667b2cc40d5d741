# What the command needs of the engine's insides. Not part of the library.
junco_glob(sources *.cpp)
add_library(junco_inspect STATIC ${sources})
junco_batch(junco_inspect)
target_link_libraries(junco_inspect PUBLIC junco_io)
