find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package as Python imports it, with this binary folder on its path.
set(package ${CMAKE_CURRENT_BINARY_DIR}/junco)

junco_glob(sources src/*.cpp)
nanobind_add_module(junco_core NB_SUPPRESS_WARNINGS ${sources})
junco_batch(junco_core)
target_link_libraries(junco_core PRIVATE junco_engine)
target_link_options(junco_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(junco_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# Under the address sanitizer, only this launcher's interpreter can import the module. The runtime
# must load first and find the C++ library, and Python never frees all that it allocates.
set(interpreter ${Python_EXECUTABLE})
if(JUNCO_SANITIZE MATCHES address)
  set(runtime libasan.so)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(interpreter ${CMAKE_CURRENT_BINARY_DIR}/sanitized-python)
  file(GENERATE OUTPUT ${interpreter} CONTENT "#!/bin/sh
export LD_PRELOAD='${runtime} libstdc++.so.6' ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
exec '${Python_EXECUTABLE}' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/junco junco/*.*)
foreach(module ${modules})
  add_custom_command(OUTPUT ${package}/${module} DEPENDS junco/${module} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/junco/${module} ${package})
endforeach()
add_custom_command(OUTPUT ${package}/ops.py DEPENDS junco_core write_ops.py VERBATIM
  COMMAND ${interpreter} ${CMAKE_CURRENT_SOURCE_DIR}/write_ops.py $<TARGET_FILE:junco_core>
    ${PROJECT_SOURCE_DIR}/include/junco/ops ${package}/ops.py)
list(APPEND modules ops.py)
list(TRANSFORM modules PREPEND ${package}/)
add_custom_target(junco_python ALL DEPENDS ${modules})

if(SKBUILD)
  install(TARGETS junco_core DESTINATION junco COMPONENT python)
  install(FILES ${modules} DESTINATION junco COMPONENT python)
  install(TARGETS junco_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
