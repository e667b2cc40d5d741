# Installs the facades under the file names of Arm NN and Compute Library, for builds that look for
# those. They are links in a prefix of their own, with `lib` and `include`, so they never replace a
# real installation's. A program that is linked through one records Junco's own name.

set(root junco/compat)  # below the libraries' folder
set(folder ${root}/lib)
set(staged ${CMAKE_CURRENT_BINARY_DIR}/original_names)
file(REMOVE_RECURSE ${staged})
file(MAKE_DIRECTORY ${staged}/${folder})

file(RELATIVE_PATH headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/${root} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/junco/compat)
file(CREATE_LINK ${headers} ${staged}/${root}/include SYMBOLIC)

get_target_property(library_type junco TYPE)
if(library_type STREQUAL "STATIC_LIBRARY")
  set(suffix ${CMAKE_STATIC_LIBRARY_SUFFIX})
else()
  set(suffix ${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()

function(junco_stage_link name library)
  file(CREATE_LINK ../../../${library} ${staged}/${folder}/${name} SYMBOLIC)
endfunction()

# junco_stage_pc_file(<path> <description> <flags>): `path` is below the libraries' folder, and has
# no extension. The file is relative to itself, so that the installed folder may be moved.
function(junco_stage_pc_file path description libraries)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH place)
  file(RELATIVE_PATH prefix_from_pc_file ${CMAKE_INSTALL_FULL_LIBDIR}/${place} ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix_from_pc_file ${prefix_from_pc_file})
  if(library_type STREQUAL "STATIC_LIBRARY")
    string(APPEND libraries " -ljunco -lfmt -pthread")
  endif()
  configure_file(facade.pc.in ${staged}/${path}.pc @ONLY)
endfunction()

# junco_stage_facade(<name> <description> <flags> <original name>...)
function(junco_stage_facade name description libraries)
  junco_stage_pc_file(pkgconfig/junco_${name} "${description}" "${libraries}")
  foreach(original ${ARGN})
    junco_stage_link(lib${original}${suffix} libjunco_${name}${suffix})
    junco_stage_pc_file(${folder}/pkgconfig/${original} "${description}" "${libraries}")
  endforeach()
endfunction()

junco_stage_facade(armnn "Arm NN's interface, on Junco" -ljunco_armnn
  armnn armnnUtils armnnTfLiteParser armnnOnnxParser armnnSerializer armnnDeserializer)
junco_stage_facade(armnn_delegate "Arm NN's TFLite delegate, on Junco"
  "-ljunco_armnn_delegate -ljunco_armnn" armnnDelegate)
junco_stage_facade(arm_compute "Compute Library's interface, on Junco" -ljunco_arm_compute
  arm_compute arm_compute_core arm_compute_graph)

if(library_type STREQUAL "STATIC_LIBRARY")
  junco_stage_link(libarmnnDelegate.so libjunco_armnn_delegate_plugin${CMAKE_SHARED_MODULE_SUFFIX})
else()
  # The loader looks for what a library needs beside the link through which it found that library.
  foreach(target junco junco_armnn junco_armnn_delegate junco_arm_compute)
    get_target_property(version ${target} SOVERSION)
    junco_stage_link(lib${target}${suffix}.${version} lib${target}${suffix}.${version})
  endforeach()
endif()

# junco_stage_package(<package> <name> <target>...): for `find_package`.
function(junco_stage_package package name)
  string(TOUPPER ${name} variable)
  list(JOIN ARGN " " targets)
  configure_file(facade-config.cmake.in
    ${staged}/${folder}/cmake/${package}/${package}Config.cmake @ONLY)
endfunction()
junco_stage_package(Armnn armnn Armnn armnnUtils)
junco_stage_package(ArmnnDelegate armnn_delegate ArmnnDelegate)

install(DIRECTORY ${staged}/ DESTINATION ${CMAKE_INSTALL_LIBDIR})
