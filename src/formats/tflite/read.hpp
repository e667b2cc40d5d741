#pragma once

#include <cstddef>
#include <string_view>

#include "graph/ir.hpp"

namespace junco::formats::tflite {

constexpr std::string_view identifier = "TFL3";
constexpr std::size_t identifier_offset = 4;
constexpr std::size_t header_size = identifier_offset + identifier.size();

/// The bytes where a TFLite file has its identifier; none if the file is too short.
constexpr std::string_view identifier_of(std::string_view file) {
  return file.size() < header_size ? "" : file.substr(identifier_offset, identifier.size());
}

/// Converts the file's first subgraph. Throws InvalidModel, or one Unsupported that lists all that
/// keeps the model from running.
ir::Graph read(const Tensor& bytes);

}  // namespace junco::formats::tflite
