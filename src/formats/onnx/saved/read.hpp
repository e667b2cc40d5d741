#pragma once

#include <string_view>

#include "formats/read.hpp"

namespace junco::formats::onnx::saved {

/// Whether an ONNX model imports Junco's domain. Throws InvalidModel if it is damaged.
bool is_identified(std::string_view file);

/// Throws InvalidModel, or Unsupported for what only a later release or the user can supply.
ir::Graph read(const Source& source);

}  // namespace junco::formats::onnx::saved
