#pragma once

#include "formats/tflite/operation.hpp"

// The builtins that change how numbers are held.

namespace junco::formats::tflite {

/// The stored values, without their scales.
Term stored(const Term& x);

Results cast(const Operation& op);
Results bit_cast(const Operation& op);
Results quantize(const Operation& op);
Results dequantize(const Operation& op);
Results fake_quantize(const Operation& op);

}  // namespace junco::formats::tflite
