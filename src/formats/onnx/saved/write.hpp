#pragma once

#include <string>

#include "formats/onnx/saved/messages.hpp"
#include "graph/ir.hpp"

namespace junco::formats::onnx::saved {

/// The graph as a ModelProto. Its large tensors go to `data`, unless that is null.
std::string model_message(const ir::Graph& graph, DataFile* data);

}  // namespace junco::formats::onnx::saved
