if(TARGET flatbuffers::flatbuffers)  # installed
  get_target_property(junco_flatbuffers_headers flatbuffers::flatbuffers
    INTERFACE_INCLUDE_DIRECTORIES)
  set(junco_flatc flatbuffers::flatc)
else()
  FetchContent_GetProperties(FlatBuffers SOURCE_DIR download)
  set(junco_flatbuffers_headers ${download}/include)
  set(junco_flatc flatc)
endif()
if(CMAKE_CROSSCOMPILING)
  find_program(JUNCO_FLATC flatc REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  set(junco_flatc ${JUNCO_FLATC})
endif()

set(junco_generated ${PROJECT_BINARY_DIR}/src/formats/generated)

# junco_add_schema(<target> <root> <stem>): makes <stem>_generated.h from <root>/<stem>.fbs, for the
# target.
function(junco_add_schema target root stem)
  set(schema ${PROJECT_SOURCE_DIR}/${root}/${stem}.fbs)
  set(header ${junco_generated}/${stem}_generated.h)
  cmake_path(GET header PARENT_PATH folder)
  add_custom_command(OUTPUT ${header} DEPENDS ${schema} ${junco_flatc} VERBATIM
    COMMAND ${junco_flatc} --cpp --scoped-enums --no-warnings -o ${folder} ${schema})
  add_custom_target(${target}_schema DEPENDS ${header})
  add_dependencies(${target} ${target}_schema)
endfunction()
