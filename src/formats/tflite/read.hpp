#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "graph/ir.hpp"

namespace junco::formats::tflite {

/// Whether the file has TFLite's identifier.
constexpr bool is_identified(std::string_view file) {
  constexpr std::size_t offset = 4;
  return file.size() > offset && file.substr(offset).starts_with("TFL3");
}

/// Converts the file's first subgraph. Throws InvalidModel, or one Unsupported that lists all that
/// keeps the model from running.
ir::Graph read(const Tensor& bytes, std::span<const Custom> operators);

}  // namespace junco::formats::tflite
