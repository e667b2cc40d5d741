#pragma once

#include "graph/ir.hpp"
#include "junco/tensor.hpp"

namespace junco::formats {

/// Reads a model, whose format is told by its content. `file` is an aligned uint8 tensor that owns
/// its bytes, which constants may share. `operators` stand in for those that Junco lacks. Throws
/// InvalidModel or Unsupported.
ir::Graph read_model(const Tensor& file, std::span<const Custom> operators = {});

}  // namespace junco::formats
