#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/onnx/proto.hpp"

namespace junco::formats::onnx {

/// The node's own name, else that of its first result.
std::string name_of(const proto::Node& node);

/// The nodes' indices, each after those whose results it reads, and otherwise in the file's order.
/// Throws InvalidModel for a cycle, and for a name that is defined twice, or read and never
/// defined.
std::vector<std::size_t> running_order(const proto::Graph& graph);

}  // namespace junco::formats::onnx
