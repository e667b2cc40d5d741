#pragma once

#include "formats/onnx/scope.hpp"

namespace junco::formats::onnx {

/// A Loop that carries a sequence. If its turns are known it is unrolled, so that the sequence
/// keeps a known length. Otherwise the sequence becomes an open one.
Items sequence_loop(const Operation& op, const proto::Graph& body, const Items& carried,
                    Scope& scope);

}  // namespace junco::formats::onnx
