#pragma once

#include "formats/onnx/saved/fields.hpp"
#include "formats/onnx/saved/messages.hpp"

namespace junco::formats::onnx::saved {

/// Fills a GraphProto.
using SubgraphWriter = std::function<void(Writer& message, std::string_view name, const Subgraph&)>;

/// Adds to a NodeProto the fields that are not at their defaults.
void write_attributes(Writer& node, const Draft& draft, DataFile* data,
                      const SubgraphWriter& write_subgraph);

}  // namespace junco::formats::onnx::saved
