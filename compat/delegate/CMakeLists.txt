set(headers ${CMAKE_CURRENT_SOURCE_DIR}/include)

junco_glob(sources src/*.cpp)
add_library(junco_armnn_delegate_objects OBJECT ${sources})
target_include_directories(junco_armnn_delegate_objects PUBLIC ${headers})
target_include_directories(junco_armnn_delegate_objects SYSTEM PRIVATE
  ${junco_generated} ${junco_flatbuffers_headers})
target_compile_definitions(junco_armnn_delegate_objects PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
target_link_libraries(junco_armnn_delegate_objects PRIVATE junco_armnn_objects junco_compat_common)
add_dependencies(junco_armnn_delegate_objects junco_loading_schema)
junco_batch(junco_armnn_delegate_objects)
set_target_properties(junco_armnn_delegate_objects PROPERTIES CXX_VISIBILITY_PRESET default)
set(objects $<TARGET_OBJECTS:junco_armnn_delegate_objects>)

junco_add_installed_library(junco_armnn_delegate armnn_delegate ${objects})
target_link_libraries(junco_armnn_delegate PUBLIC junco_armnn PRIVATE junco)
target_include_directories(junco_armnn_delegate INTERFACE $<BUILD_INTERFACE:${headers}>)
set_target_properties(junco_armnn_delegate PROPERTIES INSTALL_RPATH $ORIGIN)

# What `load_delegate` opens. Where the libraries are static, it is one that holds them all.
set(plugin junco_armnn_delegate)
get_target_property(type junco_armnn_delegate TYPE)
if(type STREQUAL "STATIC_LIBRARY")
  set(plugin junco_armnn_delegate_plugin)
  add_library(${plugin} MODULE ${objects})
  target_link_libraries(${plugin} PRIVATE junco_armnn)
  set_target_properties(${plugin} PROPERTIES LINKER_LANGUAGE CXX)
  if(JUNCO_INSTALL)
    install(TARGETS ${plugin} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endif()
junco_limit_exports(${plugin} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(${plugin} PRIVATE LINKER:-z,nodelete)  # the workers outlive `dlclose`
endif()
add_custom_command(TARGET ${plugin} POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E create_symlink
  $<TARGET_FILE:${plugin}> ${PROJECT_BINARY_DIR}/libarmnnDelegate.so)

if(JUNCO_INSTALL)
  install(TARGETS junco_armnn_delegate EXPORT junco-targets)
  install(DIRECTORY ${headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/junco/compat
    PATTERN .clang-tidy EXCLUDE)
endif()
