#pragma once

#include "formats/onnx/file/proto.hpp"

namespace junco::formats::onnx {

/// Integers of 2 or 4 bits are widened to 8 when read, which only some operators cannot notice.
/// Whether the node's result is such a tensor. Throws Unsupported if it `takes_packed` but may not.
bool gives_packed(const proto::Node& node, bool takes_packed);

}  // namespace junco::formats::onnx
