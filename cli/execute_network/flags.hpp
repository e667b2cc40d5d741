#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace junco::cli::execute_network {

struct Flags {
  std::string model;
  std::vector<std::string> backends;
  std::string dynamic_backends;
  unsigned int threads = 0;
  unsigned int iterations = 1;
  unsigned int callers = 0;  ///< threads that share the iterations

  std::vector<std::string> input_names;
  std::vector<std::vector<unsigned int>> input_shapes;
  std::vector<std::string> input_files;
  /// How those files are read.
  InputArguments reading = {.table = {.numbers = io::Numbers::stored}};

  std::vector<std::string> output_names;
  std::vector<std::string> output_files;
  bool dequantizes_outputs = false;
  bool hides_outputs = false;

  double threshold_ms = 0;
  std::vector<std::string> compared_backends;
  bool profiles = false;
  bool shows_details = false;
  bool shows_only_details = false;
  bool prints_layers = false;
  bool writes_layers = false;
  bool writes_dot = false;
  bool allows_fast_math = false;
  bool allows_float16 = false;

  std::filesystem::path dot_path() const {
    return std::filesystem::path(model).replace_extension("dot");
  }
};

/// Empty if it has printed the help. Throws UsageError.
std::optional<Flags> parse_flags(int argc, const char* const* argv);

}  // namespace junco::cli::execute_network
