#pragma once

#include "graph/ir.hpp"

namespace junco::formats::onnx {

/// ONNX spells a quantized operator as a float one between Dequantize and Quantize. This makes it
/// one quantized node. That decides the result's bits, so it is a part of reading, not a rewrite.
void fuse_quantized_operators(ir::Graph& graph);

}  // namespace junco::formats::onnx
