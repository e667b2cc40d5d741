junco_add_schema(junco_loading formats/tflite/file/schema)
foreach(target junco_loading junco_engine)
  target_include_directories(${target} SYSTEM PUBLIC ${junco_generated} ${junco_flatbuffers_headers}
    ${JUNCO_PROTOZERO_INCLUDE_DIR})
endforeach()
# Keeps FlatBuffers to its headers. The locale serves only to parse numbers from text.
set_property(SOURCE tflite/file/custom.cpp DIRECTORY .. PROPERTY COMPILE_DEFINITIONS
  FLATBUFFERS_LOCALE_INDEPENDENT=0)
