include(GNUInstallDirs)

# junco_add_installed_library(<target> <name> <objects>...): junco::<name>, a library that users
# link. It is shared unless BUILD_SHARED_LIBS is OFF.
function(junco_add_installed_library target name)
  if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
    add_library(${target} STATIC ${ARGN})
  else()
    add_library(${target} SHARED ${ARGN})
  endif()
  add_library(junco::${name} ALIAS ${target})
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION}
    # Before 1.0, each minor version may change the binary interface.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# junco_add_public_library(<objects>...): junco::junco, which reuses the objects of junco_engine.
function(junco_add_public_library)
  junco_add_installed_library(junco junco ${ARGN})
  junco_export_only_the_api(junco)
  add_dependencies(junco junco_engine)
  target_include_directories(junco INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(junco INTERFACE cxx_std_20)
endfunction()

# junco_limit_exports(<target> <version script>)
function(junco_limit_exports target script)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()

# Hidden visibility alone would still export the standard library's templates.
function(junco_export_only_the_api target)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    junco_limit_exports(${target} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    # Packed relocations would make it smaller still, but only glibc 2.36 and later load those.
    target_link_options(${target} PRIVATE LINKER:--gc-sections)
    # The workers outlive `dlclose`, so their code must too.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
endfunction()
