# The facades describe graphs and compute nothing, so more optimization would only slow the build.
add_compile_options(-O1)

junco_glob(sources common/src/*.cpp)
add_library(junco_compat_common OBJECT ${sources})
target_include_directories(junco_compat_common PUBLIC .)
target_link_libraries(junco_compat_common PUBLIC junco_settings fmt::fmt)
junco_batch(junco_compat_common)

# junco_add_facade_objects(<target> <name> <sources>...)
function(junco_add_facade_objects target name)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PUBLIC ${name}/include common/include)
  target_link_libraries(${target} PRIVATE junco_compat_common)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  junco_batch(${target})
  # One batch, since each batch pays again for the headers and templates that all files share.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# junco_add_facade(<name> <part>...): the library junco::<name>, from the folder of that name.
# junco_<name>_engine is the same on top of junco_engine, for the project's own programs.
# A part is a target that has compiled some of the folder already, with the same options.
function(junco_add_facade name)
  set(headers ${CMAKE_CURRENT_SOURCE_DIR}/${name}/include ${CMAKE_CURRENT_SOURCE_DIR}/common/include)
  junco_glob(sources ${name}/src/*.cpp)
  set(objects $<TARGET_OBJECTS:junco_${name}_objects> $<TARGET_OBJECTS:junco_compat_common>)
  foreach(part ${ARGN})
    get_target_property(compiled ${part} SOURCES)
    list(REMOVE_ITEM sources ${compiled})
    list(APPEND objects $<TARGET_OBJECTS:${part}>)
  endforeach()
  junco_add_facade_objects(junco_${name}_objects ${name} ${sources})
  foreach(part ${ARGN})
    target_compile_options(${part} PRIVATE $<TARGET_PROPERTY:junco_${name}_objects,COMPILE_OPTIONS>)
  endforeach()

  add_library(junco_${name}_engine STATIC ${objects})
  target_include_directories(junco_${name}_engine PUBLIC ${headers})
  target_link_libraries(junco_${name}_engine PUBLIC junco_engine)

  junco_add_installed_library(junco_${name} ${name} ${objects} $<TARGET_OBJECTS:junco_compose>)
  target_link_libraries(junco_${name} PRIVATE junco)
  target_compile_features(junco_${name} INTERFACE cxx_std_14)
  target_include_directories(junco_${name} INTERFACE "$<BUILD_INTERFACE:${headers}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/junco/compat>)
  set_target_properties(junco_${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  if(JUNCO_INSTALL)
    install(TARGETS junco_${name} EXPORT junco-targets)
    # Away from the top, where the original libraries may be installed too.
    list(TRANSFORM headers APPEND /)
    install(DIRECTORY ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/junco/compat
      PATTERN .clang-tidy EXCLUDE)
  endif()
endfunction()

junco_add_facade(arm_compute)
include(arm_compute/forwarding_headers.cmake)
include(armnn/files.cmake)
junco_add_facade(armnn junco_armnn_reading junco_armnn_writing)
target_link_libraries(junco_armnn_objects PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(junco_armnn_objects SYSTEM PRIVATE ${JUNCO_PROTOZERO_INCLUDE_DIR}
  ${junco_generated} ${junco_flatbuffers_headers})
target_compile_definitions(junco_armnn_objects PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
add_dependencies(junco_armnn_objects junco_loading_schema)
junco_limit_exports(junco_armnn ${CMAKE_CURRENT_SOURCE_DIR}/armnn/exports.map)
add_subdirectory(delegate)

if(JUNCO_INSTALL)
  include(original_names.cmake)
endif()
