#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "junco/generator.hpp"

namespace junco::generate {

/// What the JSON files beside a decoder say. Any of them may be missing.
struct Config {
  std::string file_name = {};  ///< the decoder's, where a file names it
  /// By their usual names, the ports that have others. In a cache's, "%d" stands for the layer.
  std::map<std::string, std::string> port_names = {};
  std::optional<std::int64_t> head_size = {};
  std::optional<std::int64_t> vocabulary_size = {};
  std::optional<std::int64_t> context_length = {};
  std::optional<Token> start_token = {};
  Sampling sampling = {};
};

/// Reads `config.json`, `generation_config.json` and `genai_config.json`; each overrides those
/// before it. Throws FileError or InvalidModel.
Config read_config(const std::filesystem::path& folder);

}  // namespace junco::generate
