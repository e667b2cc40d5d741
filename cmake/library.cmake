include(GNUInstallDirs)

# junco_add_public_library(<objects>...): junco::junco, the library that users link. It is shared
# unless BUILD_SHARED_LIBS is OFF, and reuses the objects of junco_engine.
function(junco_add_public_library)
  if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
    add_library(junco STATIC ${ARGN})
  else()
    add_library(junco SHARED ${ARGN})
    junco_export_only_the_api(junco)
  endif()
  add_library(junco::junco ALIAS junco)
  add_dependencies(junco junco_engine)

  target_include_directories(junco INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(junco INTERFACE cxx_std_20)
  target_link_libraries(junco PRIVATE fmt::fmt Threads::Threads)
  set_target_properties(junco PROPERTIES
    LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION}
    # Before 1.0, each minor version may change the binary interface.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# Hidden visibility alone would still export the standard library's templates.
function(junco_export_only_the_api target)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()
