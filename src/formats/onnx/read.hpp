#pragma once

#include <span>
#include <string_view>

#include "graph/ir.hpp"

namespace junco::formats::onnx {

/// Whether the bytes are an ONNX model, or the start of one. The format has no identifier.
bool is_likely(std::string_view file);

/// Throws InvalidModel, or one Unsupported that lists all that keeps the model from running.
ir::Graph read(std::string_view file, std::span<const Custom> operators);

}  // namespace junco::formats::onnx
