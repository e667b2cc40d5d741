#pragma once

#include "arm_compute/detail/function.h"

// A complex tensor has two channels, and a real one has one. The input or the output may be real;
// an empty output becomes complex. The inverse divides by the length.

namespace arm_compute {

JUNCO_ACL_FUNCTION(FFT1D, (In input, Out output, const FFT1DInfo& info), (input, output, info));
JUNCO_ACL_FUNCTION(FFT2D, (In input, Out output, const FFT2DInfo& info), (input, output, info));

}  // namespace arm_compute
