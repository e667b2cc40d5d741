include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/junco)

install(TARGETS junco EXPORT junco-targets)
foreach(program junco_cli ExecuteNetwork ArmnnConverter)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()
install(DIRECTORY include/junco TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT junco-targets NAMESPACE junco:: DESTINATION ${package_folder})

get_target_property(library_type junco TYPE)
configure_package_config_file(cmake/junco-config.cmake.in junco-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(junco-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/junco-config.cmake
  ${PROJECT_BINARY_DIR}/junco-config-version.cmake
  DESTINATION ${package_folder})

# Relative to itself, so that the installed folder may be moved.
file(RELATIVE_PATH prefix_from_pc_file ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pc_file ${prefix_from_pc_file})
if(library_type STREQUAL "STATIC_LIBRARY")
  set(static_libraries "-lfmt -lstdc++ -lm -pthread")
endif()
configure_file(cmake/junco.pc.in junco.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/junco.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET junco_cli)
  install(FILES examples/demo/shapes_int8.tflite examples/demo/star.png examples/demo/labels.txt
    DESTINATION ${CMAKE_INSTALL_DATADIR}/junco/demo)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "Junco's maintainers" CACHE STRING "Who answers for the packages")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME junco-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
