#pragma once

#include "arm_compute/detail/function.h"

namespace arm_compute {

/// Converts the stored numbers, whatever a quantization makes them mean.
JUNCO_ACL_FUNCTION(Cast, (In input, Out output, ConvertPolicy overflow), (input, output, overflow));

/// As NECast. Integers are shifted left when they get wider, and right otherwise.
JUNCO_ACL_FUNCTION(DepthConvertLayer,
                   (In input, Out output, ConvertPolicy overflow, uint32_t shift = 0),
                   (input, output, overflow, shift));

JUNCO_ACL_FUNCTION(QuantizationLayer, (In input, Out output), (input, output));
JUNCO_ACL_FUNCTION(DequantizationLayer, (In input, Out output), (input, output));

/// Resizes images to the output's width and height.
JUNCO_ACL_FUNCTION(Scale, (In input, Out output, const ScaleKernelInfo& info),
                   (input, output, info));

}  // namespace arm_compute
