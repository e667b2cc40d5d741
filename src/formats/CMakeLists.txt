junco_add_schema(junco_loading src formats/tflite/file/schema)
foreach(target junco_loading junco_engine)
  target_include_directories(${target} SYSTEM PUBLIC ${junco_generated} ${junco_flatbuffers_headers}
    ${JUNCO_PROTOZERO_INCLUDE_DIR})
endforeach()
# Keeps FlatBuffers to its headers. The locale serves only to parse numbers from text.
target_compile_definitions(junco_loading PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
