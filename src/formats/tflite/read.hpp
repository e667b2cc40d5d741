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

/// Converts each signature's subgraph, or else the first. Throws InvalidModel, or one Unsupported
/// that lists all that keeps the model from running.
std::vector<ir::Graph> read(const Source& source);

}  // namespace junco::formats::tflite
