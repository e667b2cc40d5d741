#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// Operand 1, dequantized if the activations are float.
ir::ValueId weights_of(const Operation& op);

/// Operand `index` as a list, if it is given. It keeps its scales if they are not those of operand
/// `input` times the weights'.
ir::ValueId bias_of(const Operation& op, std::size_t index = 2, std::size_t input = 0);

Results fully_connected(const Operation& op);
Results batch_matmul(const Operation& op);

}  // namespace junco::formats::tflite
