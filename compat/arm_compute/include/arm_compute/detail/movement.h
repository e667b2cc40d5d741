#pragma once

#include "arm_compute/detail/operator.h"

// These take any data type and move the stored values. Only the two that join tensors requantize.

namespace arm_compute {

JUNCO_ACL_FUNCTION(Copy, (In input, Out output), (input, output));
JUNCO_ACL_FUNCTION(ReshapeLayer, (In input, Out output), (input, output));
/// Merges dimensions 0 to 2.
JUNCO_ACL_FUNCTION(FlattenLayer, (In input, Out output), (input, output));
/// Swaps dimensions 0 and 1.
JUNCO_ACL_FUNCTION(Transpose, (In input, Out output), (input, output));
/// Dimension `i` of the output is dimension `order[i]` of the input.
JUNCO_ACL_FUNCTION(Permute, (In input, Out output, const PermutationVector& order),
                   (input, output, order));
JUNCO_ACL_FUNCTION(Tile, (In input, Out output, const Multiples& multiples),
                   (input, output, multiples));
/// With `inverted`, the axes count from the outermost dimension.
JUNCO_ACL_FUNCTION(Reverse, (In input, Out output, In axes, bool inverted = false),
                   (input, output, axes, inverted));
JUNCO_ACL_FUNCTION(PadLayer,
                   (In input, Out output, const PaddingList& pads, const PixelValue& value = {},
                    PaddingMode mode = PaddingMode::CONSTANT),
                   (input, output, pads, value, mode));

JUNCO_ACL_FUNCTION(Fill, (Out output, const PixelValue& value), (output, value));
/// Writes around each plane, as far as the tensor's padding goes.
JUNCO_ACL_FUNCTION(FillBorder,
                   (Out input, unsigned int width, BorderMode mode, const PixelValue& value = {}),
                   (input, width, mode, value));
JUNCO_ACL_FUNCTION(Range, (Out output, float start, float end, float step = 1),
                   (output, start, end, step));

JUNCO_ACL_FUNCTION(ConcatenateLayer, (ConstTensors inputs, Out output, size_t axis),
                   (inputs, output, axis));
JUNCO_ACL_FUNCTION(StackLayer, (Tensors inputs, int axis, Out output), (inputs, axis, output));
/// Into the outputs' own extents, or equal ones if any output is empty.
JUNCO_ACL_FUNCTION(Split, (In input, Tensors outputs, unsigned int axis), (input, outputs, axis));
JUNCO_ACL_FUNCTION(Unstack, (In input, Tensors outputs, int axis), (input, outputs, axis));

/// Any negative end means "through the last element".
JUNCO_ACL_FUNCTION(Slice,
                   (In input, Out output, const Coordinates& starts, const Coordinates& ends),
                   (input, output, starts, ends));
JUNCO_ACL_FUNCTION(StridedSlice,
                   (In input, Out output, const Coordinates& starts, const Coordinates& ends,
                    const BiStrides& strides, int32_t begin_mask = 0, int32_t end_mask = 0,
                    int32_t shrink_mask = 0),
                   (input, output, starts, ends, strides, begin_mask, end_mask, shrink_mask));
JUNCO_ACL_FUNCTION(Gather, (In input, In indices, Out output, int axis = 0),
                   (input, indices, output, axis));
/// Each row of `indices` starts with the outermost dimension. One that is out of range is skipped.
JUNCO_ACL_FUNCTION(Scatter, (In input, In updates, In indices, Out output, const ScatterInfo& info),
                   (input, updates, indices, output, info));

JUNCO_ACL_FUNCTION(ChannelShuffleLayer, (In input, Out output, unsigned int groups),
                   (input, output, groups));
JUNCO_ACL_FUNCTION(DepthToSpaceLayer, (In input, Out output, int32_t block),
                   (input, output, block));
JUNCO_ACL_FUNCTION(SpaceToDepthLayer, (In input, Out output, int32_t block),
                   (input, output, block));
JUNCO_ACL_FUNCTION(ReorgLayer, (In input, Out output, int32_t stride), (input, output, stride));

// The next two also take their settings from S32 tensors, which are read on each run: `block` holds
// the width and the height, and `pads` holds left, right, top and bottom.

namespace detail {
void build_space_to_batch(Builder& builder, In input, int block_x, int block_y,
                          const Size2D& before, const Size2D& after, Out output);
void build_space_to_batch(Builder& builder, In input, In block, In pads, Out output);
void build_batch_to_space(Builder& builder, In input, int32_t block_x, int32_t block_y, Out output,
                          const CropInfo& crops);
void build_batch_to_space(Builder& builder, In input, In block, Out output);
}  // namespace detail

JUNCO_ACL_FORM(SpaceToBatchByNumbers, "SpaceToBatchLayer",
               (In input, int block_x, int block_y, const Size2D& before, const Size2D& after,
                Out output),
               build_space_to_batch(builder, input, block_x, block_y, before, after, output))
JUNCO_ACL_FORM(SpaceToBatchByTensors, "SpaceToBatchLayer",
               (In input, In block, In pads, Out output),
               build_space_to_batch(builder, input, block, pads, output))
JUNCO_ACL_FORM(BatchToSpaceByNumbers, "BatchToSpaceLayer",
               (In input, int32_t block_x, int32_t block_y, Out output, const CropInfo& crops = {}),
               build_batch_to_space(builder, input, block_x, block_y, output, crops))
JUNCO_ACL_FORM(BatchToSpaceByTensor, "BatchToSpaceLayer", (In input, In block, Out output),
               build_batch_to_space(builder, input, block, output))

namespace detail {
namespace on_tensors {
template <class Base>
using SpaceToBatchLayerForm = Overloaded<SpaceToBatchByNumbers<Base>, SpaceToBatchByTensors>;
template <class Base>
using BatchToSpaceLayerForm = Overloaded<BatchToSpaceByNumbers<Base>, BatchToSpaceByTensor>;
}  // namespace on_tensors
}  // namespace detail

JUNCO_ACL_CLASS(SpaceToBatchLayer, detail::NoQueries);
JUNCO_ACL_CLASS(BatchToSpaceLayer, detail::NoQueries);

JUNCO_ACL_OPERATOR_FORM(Slice,
                        (In input, Out output, const Coordinates& starts, const Coordinates& ends),
                        build_Slice(builder, JUNCO_ACL_UNARY_SLOTS, starts, ends))
JUNCO_ACL_OPERATOR_FORM(StridedSlice,
                        (In input, Out output, const Coordinates& starts, const Coordinates& ends,
                         const BiStrides& strides, int32_t begin_mask = 0, int32_t end_mask = 0,
                         int32_t shrink_mask = 0),
                        build_StridedSlice(builder, JUNCO_ACL_UNARY_SLOTS, starts, ends, strides,
                                           begin_mask, end_mask, shrink_mask))
JUNCO_ACL_NE_OPERATOR(Slice)
JUNCO_ACL_CL_OPERATOR(Slice)
JUNCO_ACL_NE_OPERATOR(StridedSlice)
JUNCO_ACL_CL_OPERATOR(StridedSlice)

}  // namespace arm_compute
