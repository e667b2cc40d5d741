if(TARGET flatbuffers::flatbuffers)  # installed
  get_target_property(headers flatbuffers::flatbuffers INTERFACE_INCLUDE_DIRECTORIES)
  set(flatc flatbuffers::flatc)
else()
  FetchContent_GetProperties(FlatBuffers SOURCE_DIR download)
  set(headers ${download}/include)
  set(flatc flatc)
endif()
if(CMAKE_CROSSCOMPILING)
  find_program(JUNCO_FLATC flatc REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  set(flatc ${JUNCO_FLATC})
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/tflite/schema.fbs)
set(header ${generated}/formats/tflite/schema_generated.h)
add_custom_command(OUTPUT ${header} DEPENDS ${schema} ${flatc} VERBATIM
  COMMAND ${flatc} --cpp --scoped-enums --no-warnings -o ${generated}/formats/tflite ${schema})
add_custom_target(junco_schemas DEPENDS ${header})
add_dependencies(junco_loading junco_schemas)
foreach(target junco_loading junco_engine)
  target_include_directories(${target} SYSTEM PUBLIC ${generated} ${headers}
    ${JUNCO_PROTOZERO_INCLUDE_DIR})
endforeach()
# Keeps FlatBuffers to its headers. The locale serves only to parse numbers from text.
set_property(SOURCE tflite/custom.cpp DIRECTORY .. PROPERTY COMPILE_DEFINITIONS
  FLATBUFFERS_LOCALE_INDEPENDENT=0)
