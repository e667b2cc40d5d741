#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "formats/onnx/file/proto.hpp"

namespace junco::formats::onnx {

/// The node's own name, else that of its first result.
std::string name_of(const proto::Node& node);

/// The nodes' indices, each after those whose results it or its subgraphs read, and otherwise in
/// the file's order. Throws InvalidModel for a cycle, and for a name that is defined twice, or read
/// and never defined here or in an outer graph.
std::vector<std::size_t> running_order(const proto::Graph& graph,
                                       const std::function<bool(std::string_view)>& is_outer);

}  // namespace junco::formats::onnx
