#pragma once

#include "arm_compute/runtime/CL/CLOnlyFunctions.h"
#include "arm_compute/runtime/CL/CLScheduler.h"
#include "arm_compute/runtime/CL/CLTensor.h"
#include "arm_compute/runtime/NEON/NEFunctions.h"

// Every NE function has a twin named CL. These are the twins whose names differ in more than that.

namespace arm_compute {

using CLComparison = CLElementwiseComparison;
template <ComparisonOperation operation>
using CLComparisonStatic = CLElementwiseComparisonStatic<operation>;
using CLArithmeticDivision = CLElementwiseDivision;

}  // namespace arm_compute
