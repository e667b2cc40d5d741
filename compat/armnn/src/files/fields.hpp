#pragma once

#include "armnn/Descriptors.hpp"

// Which field of a descriptor is which field of its table, for the reader and the writer alike.
// `link_fields(descriptor, link)` calls `link` for each, with the member, the table's getter, its
// builder's setter and the member's name. The reader's link fills the member in, and the writer's
// stores it. The views of Concat and Splitter have no public fields, and are not here.

namespace armnn::detail::files {

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#pragma push_macro("F")
#undef F
#define F(member, field) \
  link(descriptor.member, &Table::field, &Table::Builder::add_##field, #member);
#define JUNCO_STORED(Name, fields)                                    \
  template <template <class> class Link, class Table>                 \
  void link_fields(Name##Descriptor& descriptor, Link<Table>& link) { fields }

#define JUNCO_WINDOW F(m_PadLeft, left) F(m_PadRight, right) F(m_PadTop, top) \
  F(m_PadBottom, bottom) F(m_StrideX, stride_x) F(m_StrideY, stride_y) F(m_DataLayout, layout)
#define JUNCO_POOLING JUNCO_WINDOW F(m_PoolType, algorithm) F(m_PoolWidth, width) \
  F(m_PoolHeight, height) F(m_OutputShapeRounding, rounding) F(m_PaddingMethod, padding)
#define JUNCO_RESIZING F(m_TargetWidth, width) F(m_TargetHeight, height) F(m_DataLayout, layout) \
  F(m_AlignCorners, aligns_corners) F(m_HalfPixelCenters, has_half_pixels)
#define JUNCO_GATES F(m_CifgEnabled, is_coupled) F(m_PeepholeEnabled, has_peepholes) \
  F(m_ProjectionEnabled, has_projection) F(m_LayerNormEnabled, has_norms) \
  F(m_InputIntermediateScale, input_scale) F(m_ForgetIntermediateScale, forget_scale) \
  F(m_CellIntermediateScale, cell_scale) F(m_OutputIntermediateScale, output_scale) \
  F(m_HiddenStateZeroPoint, hidden_offset) F(m_HiddenStateScale, hidden_scale)

JUNCO_STORED(Activation, F(m_Function, function) F(m_A, a) F(m_B, b))
JUNCO_STORED(ArgMinMax, F(m_Function, function) F(m_Axis, axis))
JUNCO_STORED(BatchMatMul, F(m_TransposeX, transpose_x) F(m_TransposeY, transpose_y)
  F(m_AdjointX, adjoint_x) F(m_AdjointY, adjoint_y) F(m_DataLayoutX, layout_x)
  F(m_DataLayoutY, layout_y))
JUNCO_STORED(BatchNormalization, F(m_Eps, epsilon) F(m_DataLayout, layout))
JUNCO_STORED(BatchToSpaceNd, F(m_BlockShape, block_shape) F(m_Crops, borders)
  F(m_DataLayout, layout))
JUNCO_STORED(ChannelShuffle, F(m_Axis, axis) F(m_NumGroups, groups))
JUNCO_STORED(Comparison, F(m_Operation, operation))
JUNCO_STORED(Convolution2d, JUNCO_WINDOW F(m_DilationX, dilation_x) F(m_DilationY, dilation_y)
  F(m_BiasEnabled, has_bias))
JUNCO_STORED(Convolution3d, JUNCO_WINDOW F(m_PadFront, front) F(m_PadBack, back)
  F(m_StrideZ, stride_z) F(m_DilationX, dilation_x) F(m_DilationY, dilation_y)
  F(m_DilationZ, dilation_z) F(m_BiasEnabled, has_bias))
JUNCO_STORED(DepthwiseConvolution2d, JUNCO_WINDOW F(m_DilationX, dilation_x)
  F(m_DilationY, dilation_y) F(m_BiasEnabled, has_bias))
JUNCO_STORED(DetectionPostProcess, F(m_MaxDetections, detections)
  F(m_MaxClassesPerDetection, classes_per_detection) F(m_DetectionsPerClass, detections_per_class)
  F(m_NmsScoreThreshold, least_score) F(m_NmsIouThreshold, most_overlap) F(m_NumClasses, classes)
  F(m_UseRegularNms, is_by_class) F(m_ScaleX, scale_x) F(m_ScaleY, scale_y) F(m_ScaleW, scale_w)
  F(m_ScaleH, scale_h))
JUNCO_STORED(ElementwiseBinary, F(m_Operation, operation))
JUNCO_STORED(ElementwiseUnary, F(m_Operation, operation))
JUNCO_STORED(Fill, F(m_Value, value))
JUNCO_STORED(FullyConnected, F(m_BiasEnabled, has_bias) F(m_TransposeWeightMatrix, is_transposed)
  F(m_ConstantWeights, has_constant_weights))
JUNCO_STORED(Gather, F(m_Axis, axis))
JUNCO_STORED(InstanceNormalization, F(m_Gamma, gamma) F(m_Beta, beta) F(m_Eps, epsilon)
  F(m_DataLayout, layout))
JUNCO_STORED(L2Normalization, F(m_Eps, epsilon) F(m_DataLayout, layout))
JUNCO_STORED(LogicalBinary, F(m_Operation, operation))
JUNCO_STORED(Lstm, JUNCO_GATES F(m_ActivationFunc, activation) F(m_ClippingThresCell, cell_clip)
  F(m_ClippingThresProj, projection_clip) F(m_TimeMajor, is_time_major))
JUNCO_STORED(Mean, F(m_Axis, axes) F(m_KeepDims, keeps_axes))
JUNCO_STORED(Normalization, F(m_NormChannelType, channels) F(m_NormMethodType, method)
  F(m_NormSize, size) F(m_Alpha, alpha) F(m_Beta, beta) F(m_K, k) F(m_DataLayout, layout))
JUNCO_STORED(Pad, F(m_PadList, borders) F(m_PadValue, value) F(m_PaddingMode, mode))
JUNCO_STORED(Permute, F(m_DimMappings, mappings))
JUNCO_STORED(Pooling2d, JUNCO_POOLING)
JUNCO_STORED(Pooling3d, JUNCO_POOLING F(m_PadFront, front) F(m_PadBack, back) F(m_StrideZ, stride_z)
  F(m_PoolDepth, depth))
JUNCO_STORED(QLstm, JUNCO_GATES F(m_CellClip, cell_clip) F(m_ProjectionClip, projection_clip))
JUNCO_STORED(Reduce, F(m_KeepDims, keeps_axes) F(m_vAxis, axes) F(m_ReduceOperation, operation))
JUNCO_STORED(Reshape, F(m_TargetShape, shape))
JUNCO_STORED(Resize, JUNCO_RESIZING F(m_Method, method))
JUNCO_STORED(ResizeBilinear, JUNCO_RESIZING)
JUNCO_STORED(ScatterNd, F(m_Function, function) F(m_InputEnabled, has_input) F(m_Axis, axis)
  F(m_AxisEnabled, has_axis))
JUNCO_STORED(Slice, F(m_Begin, begin) F(m_Size, sizes))
JUNCO_STORED(Softmax, F(m_Beta, beta) F(m_Axis, axis))
JUNCO_STORED(SpaceToBatchNd, F(m_BlockShape, block_shape) F(m_PadList, borders)
  F(m_DataLayout, layout))
JUNCO_STORED(SpaceToDepth, F(m_BlockSize, block_size) F(m_DataLayout, layout))
JUNCO_STORED(Stack, F(m_Axis, axis) F(m_NumInputs, inputs) F(m_InputShape, input_shape))
JUNCO_STORED(StandIn, F(m_NumInputs, inputs) F(m_NumOutputs, outputs))
JUNCO_STORED(StridedSlice, F(m_Begin, begin) F(m_End, end) F(m_Stride, strides)
  F(m_BeginMask, begin_mask) F(m_EndMask, end_mask) F(m_ShrinkAxisMask, shrink_mask)
  F(m_EllipsisMask, ellipsis_mask) F(m_NewAxisMask, new_axis_mask) F(m_DataLayout, layout))
JUNCO_STORED(Tile, F(m_Multiples, multiples))
JUNCO_STORED(Transpose, F(m_DimMappings, mappings))
JUNCO_STORED(TransposeConvolution2d, JUNCO_WINDOW F(m_BiasEnabled, has_bias))

#undef JUNCO_GATES
#undef JUNCO_RESIZING
#undef JUNCO_POOLING
#undef JUNCO_WINDOW
#undef JUNCO_STORED
#pragma pop_macro("F")
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
// clang-format on

}  // namespace armnn::detail::files
