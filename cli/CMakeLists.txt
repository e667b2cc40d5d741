junco_require(CLI11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
  26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb 2)

# What reads a user's files, for both programs.
junco_glob(sources input/*.cpp)
add_library(junco_cli_inputs STATIC ${sources} messages.cpp suggestion.cpp)
target_include_directories(junco_cli_inputs PUBLIC .)
target_link_libraries(junco_cli_inputs PUBLIC junco_io PRIVATE CLI11::CLI11)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/json/profile_page.html)
file(READ report/json/profile_page.html page)
file(CONFIGURE OUTPUT generated/profile_page.inc CONTENT "R\"html(@page@)html\"\n" @ONLY)

junco_glob(sources report/json/*.cpp)
add_library(junco_cli_json OBJECT ${sources})
target_include_directories(junco_cli_json PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(junco_cli_json PRIVATE junco_cli_inputs nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp report/*.cpp)
add_executable(junco_cli arguments.cpp main.cpp ${sources})
target_link_libraries(junco_cli PRIVATE junco_cli_json junco_cli_inputs junco_inspect CLI11::CLI11)
set_target_properties(junco_cli PROPERTIES
  OUTPUT_NAME junco RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The only files that include those two large headers. Optimizing them would only slow the build.
target_compile_options(junco_cli_json PRIVATE -O0)
set_source_files_properties(arguments.cpp input/file_flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_options(junco_cli PRIVATE $<$<CONFIG:Release>:-Os>)
junco_batch(junco_cli_inputs junco_cli_json junco_cli)

if(JUNCO_BUILD_COMPAT)
  target_link_libraries(junco_cli_inputs PRIVATE junco_armnn_reader)
  target_compile_definitions(junco_cli_inputs PRIVATE JUNCO_READS_ARMNN)

  add_library(junco_cli_armnn STATIC armnn_models/opening.cpp)
  target_link_libraries(junco_cli_armnn PUBLIC junco_armnn_engine junco_cli_inputs)

  add_executable(ArmnnConverter armnn_converter/main.cpp)
  target_link_libraries(ArmnnConverter PRIVATE junco_cli_armnn CLI11::CLI11)
  target_compile_options(ArmnnConverter PRIVATE -O0)
  set_target_properties(ArmnnConverter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

  junco_glob(sources execute_network/*.cpp)
  add_executable(ExecuteNetwork ${sources})
  target_include_directories(ExecuteNetwork PRIVATE ${PROJECT_SOURCE_DIR}/compat)
  target_link_libraries(ExecuteNetwork PRIVATE junco_cli_armnn CLI11::CLI11)
  set_target_properties(ExecuteNetwork PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_source_files_properties(execute_network/flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
  junco_batch(ExecuteNetwork)
endif()
