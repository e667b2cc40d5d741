#pragma once

#include <cstddef>
#include <string_view>

#include "formats/read.hpp"

namespace junco::formats::tflite {

/// Whether the file has TFLite's identifier.
constexpr bool is_identified(std::string_view file) {
  constexpr std::size_t offset = 4;
  return file.size() > offset && file.substr(offset).starts_with("TFL3");
}

/// Converts the first subgraph and each signature's. Throws InvalidModel or, if none of them can
/// run, one Unsupported that lists all the reasons.
std::vector<ir::Graph> read(const Source& source);

}  // namespace junco::formats::tflite
