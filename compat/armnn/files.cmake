# The parts of the Arm NN facade for .armnn files.

# What turns a file into a graph. The junco command links only this, and so waits for no more.
# Whatever these files call must be listed too.
set(folder ${CMAKE_CURRENT_LIST_DIR}/src)
junco_glob(sources ${folder}/layers/*.cpp)
foreach(stem add_layers backends descriptors held logging lowering network permute program queries
    tensor types files/graph files/layer_reader files/read files/values_reader)
  list(APPEND sources ${folder}/${stem}.cpp)
endforeach()
junco_add_facade_objects(junco_armnn_reading armnn ${sources})

junco_glob(sources ${folder}/raise/*.cpp)
foreach(stem storable values_writer write)
  list(APPEND sources ${folder}/files/${stem}.cpp)
endforeach()
junco_add_facade_objects(junco_armnn_writing armnn ${sources})

junco_add_schema(junco_armnn_reading compat armnn/src/files/schema)
add_dependencies(junco_armnn_writing junco_armnn_reading_schema)
foreach(part junco_armnn_reading junco_armnn_writing)
  target_include_directories(${part} SYSTEM PRIVATE ${junco_generated} ${junco_flatbuffers_headers})
  target_compile_definitions(${part} PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
endforeach()

add_library(junco_armnn_reader STATIC
  $<TARGET_OBJECTS:junco_armnn_reading> $<TARGET_OBJECTS:junco_compat_common>)
target_include_directories(junco_armnn_reader INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(junco_armnn_reader PUBLIC junco_engine)
