junco_require(CLI11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz 2)
junco_require(nlohmann_json https://github.com/nlohmann/json/releases/download/v3.11.2/json.tar.xz 3)

junco_glob(sources *.cpp)
add_executable(junco_cli ${sources})
target_link_libraries(junco_cli PRIVATE junco_io CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(junco_cli PROPERTIES
  OUTPUT_NAME junco RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The only files that include those two large headers. Optimizing them would only slow the build.
set_source_files_properties(arguments.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
