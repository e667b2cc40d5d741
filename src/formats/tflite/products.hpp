#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// Operand 1, dequantized if the activations are float.
ir::ValueId weights_of(const Operation& op);

/// Operand 2 as a list, if it is given.
ir::ValueId bias_of(const Operation& op);

Results fully_connected(const Operation& op);
Results batch_matmul(const Operation& op);

}  // namespace junco::formats::tflite
