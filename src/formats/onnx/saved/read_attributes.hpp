#pragma once

#include <functional>

#include "formats/onnx/file/external_data.hpp"
#include "formats/onnx/file/proto.hpp"
#include "junco/op.hpp"

namespace junco::formats::onnx::saved {

/// From the bytes of a GraphProto.
using SubgraphReader = std::function<Subgraph(proto::Bytes)>;

/// The operator that a node describes. Throws Unsupported for a name that this release lacks, and
/// BadInput for a fault.
Op read_op(const proto::Node& node, ExternalData& files, const SubgraphReader& read_subgraph);

/// Without an axis, there is one scale. There may be no zero points.
Quantization make_quantization(std::vector<float> scales, const Ints& zero_points,
                               std::optional<std::int64_t> axis, std::int64_t block_size);

}  // namespace junco::formats::onnx::saved
