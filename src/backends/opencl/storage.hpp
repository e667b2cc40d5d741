#pragma once

#include "graph/ir.hpp"

namespace junco::backends::opencl {

/// A value as the device holds it: from `offset` bytes into `value`.
struct Stored {
  ir::ValueId value;
  std::size_t offset;
  TensorType type;
};

/// Makes each float32 result that only this backend's nodes use a view of a float16 value.
void halve_inner_values(ir::Graph& graph, int backend);

Stored find_stored(const ir::Graph& graph, ir::ValueId id);

}  // namespace junco::backends::opencl
