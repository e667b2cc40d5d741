#pragma once

#include <utility>

#include "armnn/src/files/schema_generated.h"

// The layers that a file can hold. Each has one name: in LayerType, in INetwork's Add functions and
// in the schema's Kind and Label.

// clang-format off
/// Those that are no more than their slots.
#define JUNCO_BARE_LAYERS(X)                                                                       \
  X(Cast) X(Dequantize) X(Floor) X(GatherNd) X(Merge) X(Prelu) X(Quantize) X(Rank) X(ReverseV2)    \
  X(Shape) X(Switch)

/// The forms that ElementwiseBinary had before it existed, each with its BinaryOperation.
#define JUNCO_ARITHMETIC_LAYERS(X)                                                                 \
  X(Addition, Add) X(Division, Div) X(Maximum, Maximum) X(Minimum, Minimum) X(Multiplication, Mul) \
  X(Subtraction, Sub)

/// Those that are no more than their slots and a descriptor.
#define JUNCO_DESCRIBED_LAYERS(X)                                                                  \
  X(Activation) X(ArgMinMax) X(BatchMatMul) X(BatchToSpaceNd) X(ChannelShuffle) X(Comparison)      \
  X(Concat) X(Convolution3d) X(DepthToSpace) X(ElementwiseBinary) X(ElementwiseUnary) X(Fill)      \
  X(InstanceNormalization) X(L2Normalization) X(LogicalBinary) X(LogSoftmax) X(Mean)               \
  X(Normalization) X(Pad) X(Permute) X(Pooling2d) X(Pooling3d) X(Reduce) X(Resize) X(ScatterNd)    \
  X(Slice) X(Softmax) X(SpaceToBatchNd) X(SpaceToDepth) X(Splitter) X(Stack) X(StandIn)            \
  X(StridedSlice) X(Tile) X(Transpose)

/// Those with a descriptor for which the reader has more to do, such as to read their tensors.
#define JUNCO_ELABORATE_LAYERS(X)                                                                  \
  X(BatchNormalization) X(Convolution2d) X(DepthwiseConvolution2d)                                 \
  X(DetectionPostProcess) X(FullyConnected) X(Gather) X(Lstm) X(QLstm) X(Reshape)                  \
  X(TransposeConvolution2d) X(UnidirectionalSequenceLstm)
// clang-format on

namespace armnn::detail::files {

/// Where a table keeps the field with this id.
inline flatbuffers::voffset_t place_of(std::size_t field) {
  return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
}

}  // namespace armnn::detail::files
