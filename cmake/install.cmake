include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/junco)

install(TARGETS junco EXPORT junco-targets)
foreach(program junco_cli ExecuteNetwork)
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
