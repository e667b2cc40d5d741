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

// Operators that have no NE twin.
JUNCO_ACL_OPERATOR_FORM(LogicalAnd, (In a, In b, Out output),
                        build_LogicalAnd(builder, JUNCO_ACL_BINARY_SLOTS))
JUNCO_ACL_OPERATOR_FORM(LogicalOr, (In a, In b, Out output),
                        build_LogicalOr(builder, JUNCO_ACL_BINARY_SLOTS))
JUNCO_ACL_CL_OPERATOR(LogicalAnd)
JUNCO_ACL_CL_OPERATOR(LogicalOr)

}  // namespace arm_compute
