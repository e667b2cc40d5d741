#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/convert.hpp"

namespace junco::io {

struct Labels {
  std::vector<std::string> entries;
  /// Each is the name of its class. Otherwise they are lines, which may be numbered, blank or CSV.
  bool are_placed = false;
};

/// From lines, JSON, or the text of a Python list or dictionary.
Labels parse_labels(std::string_view text);
/// Errors name the path.
Labels read_labels(const std::filesystem::path& path);

/// The name of each of `classes` classes; a class may have an empty one. Throws BadInput, which
/// gives both counts, if the labels do not fit.
std::vector<std::string> fit_labels(Labels labels, std::size_t classes, Notices& notices);

}  // namespace junco::io
