#pragma once

#include "formats/onnx/operation.hpp"

// Layer normalization, and ONNX Runtime's fusions of it with what comes before.

namespace junco::formats::onnx {

Results layer_normalization(const Operation& op);
Results rms_normalization(const Operation& op);
Results skip_layer_normalization(const Operation& op);
Results skip_rms_normalization(const Operation& op);
Results embed_layer_normalization(const Operation& op);

}  // namespace junco::formats::onnx
