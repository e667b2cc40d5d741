#pragma once

#include <string_view>

#include "formats/read.hpp"

namespace junco::formats::onnx {

/// Whether the bytes are an ONNX model, or the start of one. The format has no identifier.
bool is_likely(std::string_view file);

/// Throws InvalidModel, or one Unsupported that lists all that keeps the model from running.
ir::Graph read(const Source& source);

}  // namespace junco::formats::onnx
