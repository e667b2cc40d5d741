#pragma once

#include "junco/type.hpp"

// Conversions of the 16-bit floats. They round once, to nearest even, and keep subnormal halves
// whatever the floating-point mode.

namespace junco {

float to_float(Float16 value);
float to_float(BFloat16 value);
Float16 to_float16(double value);
BFloat16 to_bfloat16(double value);

}  // namespace junco
