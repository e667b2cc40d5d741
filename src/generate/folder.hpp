#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "generate/config.hpp"

namespace junco::generate {

/// The files of a published model that a generator needs.
struct Folder {
  Config config;
  std::filesystem::path decoder;
  /// For a `decoder_with_past_model`, the file that takes a text's first tokens. Else empty.
  std::filesystem::path first_decoder = {};
  std::filesystem::path encoder = {};  ///< empty if there is none
};

/// `path` is a folder or a model file. Throws FileError, or InvalidModel if no decoder is there.
Folder find_files(const std::filesystem::path& path, const std::string& variant);

/// See `Decoder::select_files`.
std::vector<std::string> select_files(std::span<const std::string> paths,
                                      const std::string& variant);

}  // namespace junco::generate
