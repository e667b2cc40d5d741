#pragma once

#include "arm_compute/detail/function.h"

namespace arm_compute {

/// Removes the axis. The output is S32, U32, S64 or U64.
JUNCO_ACL_FUNCTION(ArgMinMaxLayer, (In input, int axis, Out output, ReductionOperation operation),
                   (input, axis, output, operation));

JUNCO_ACL_FUNCTION(ReductionOperation,
                   (In input, Out output, unsigned int axis, ReductionOperation operation,
                    bool keep_dims = true),
                   (input, output, axis, operation, keep_dims));

JUNCO_ACL_FUNCTION(ReduceMean, (In input, const Coordinates& axes, bool keep_dims, Out output),
                   (input, axes, keep_dims, output));

/// The U32 `indices` of a maximum count elements from the start of its image, or with
/// `use_kernel_indices` of its window.
JUNCO_ACL_FUNCTION(PoolingLayer,
                   (In input, Out output, const PoolingLayerInfo& info, Out indices = {}),
                   (input, output, info, indices));

JUNCO_ACL_FUNCTION(Pooling3dLayer, (In input, Out output, const Pooling3dLayerInfo& info),
                   (input, output, info));

JUNCO_ACL_FUNCTION(MaxUnpoolingLayer,
                   (In input, In indices, Out output, const PoolingLayerInfo& info),
                   (input, indices, output, info));

}  // namespace arm_compute
