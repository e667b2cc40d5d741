junco_require(CLI11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz 2)
junco_require(nlohmann_json https://github.com/nlohmann/json/releases/download/v3.11.2/json.tar.xz 3)

# What reads a user's files, for both programs.
set(input_sources file_flags.cpp inputs.cpp messages.cpp model_file.cpp own_files.cpp ports.cpp
  random_input.cpp sources.cpp suggestion.cpp)
add_library(junco_cli_inputs STATIC ${input_sources})
target_include_directories(junco_cli_inputs PUBLIC .)
target_link_libraries(junco_cli_inputs PUBLIC junco_io PRIVATE CLI11::CLI11)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile_page.html)
file(READ profile_page.html page)
file(CONFIGURE OUTPUT generated/profile_page.inc CONTENT "R\"html(@page@)html\"\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${input_sources})
add_executable(junco_cli ${sources})
target_include_directories(junco_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(junco_cli PRIVATE
  junco_cli_inputs junco_inspect CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(junco_cli PROPERTIES
  OUTPUT_NAME junco RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The only files that include those two large headers. Optimizing them would only slow the build.
list(FILTER sources INCLUDE REGEX "^arguments|_json")
set_source_files_properties(${sources} file_flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
junco_batch(junco_cli_inputs junco_cli)

if(JUNCO_BUILD_COMPAT)
  junco_glob(sources execute_network/*.cpp)
  add_executable(ExecuteNetwork ${sources})
  target_include_directories(ExecuteNetwork PRIVATE ${PROJECT_SOURCE_DIR}/compat)
  target_link_libraries(ExecuteNetwork PRIVATE junco_armnn_engine junco_cli_inputs CLI11::CLI11)
  set_target_properties(ExecuteNetwork PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_source_files_properties(execute_network/flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
  junco_batch(ExecuteNetwork)
endif()
