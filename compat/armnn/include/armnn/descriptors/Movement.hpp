#pragma once

#include "armnn/descriptors/Base.hpp"

namespace armnn {

/// A pair (before, after) for each dimension.
using Borders = std::vector<std::pair<unsigned int, unsigned int>>;

struct ReshapeDescriptor : BaseDescriptor {
  ReshapeDescriptor() = default;
  ReshapeDescriptor(const TensorShape& target_shape) : m_TargetShape(target_shape) {}

  TensorShape m_TargetShape;
  JUNCO_COMPARED(m_TargetShape)
};

struct BroadcastToDescriptor : BaseDescriptor {
  BroadcastToDescriptor() = default;
  explicit BroadcastToDescriptor(const TensorShape& broadcast_to_shape)
      : m_BroadcastToShape(broadcast_to_shape) {}

  TensorShape m_BroadcastToShape;
  JUNCO_COMPARED(m_BroadcastToShape)
};

/// Dimension i goes to `m_DimMappings[i]`.
struct PermuteDescriptor : BaseDescriptor {
  PermuteDescriptor() = default;
  PermuteDescriptor(PermutationVector dim_mappings) : m_DimMappings(std::move(dim_mappings)) {}

  PermutationVector m_DimMappings = {};
  JUNCO_COMPARED(m_DimMappings)
};

/// Dimension i comes from `m_DimMappings[i]`.
struct TransposeDescriptor : BaseDescriptor {
  TransposeDescriptor() = default;
  TransposeDescriptor(PermutationVector dim_mappings) : m_DimMappings(std::move(dim_mappings)) {}

  PermutationVector m_DimMappings = {};
  JUNCO_COMPARED(m_DimMappings)
};

/// For a quantized tensor, the value is a stored one.
struct PadDescriptor : BaseDescriptor {
  PadDescriptor() = default;
  PadDescriptor(Borders pad_list, float pad_value = 0,
                PaddingMode padding_mode = PaddingMode::Constant)
      : m_PadList(std::move(pad_list)), m_PadValue(pad_value), m_PaddingMode(padding_mode) {}

  Borders m_PadList;
  float m_PadValue = 0;
  PaddingMode m_PaddingMode = PaddingMode::Constant;
  JUNCO_COMPARED(m_PadList, m_PadValue, m_PaddingMode)
};

struct SliceDescriptor : BaseDescriptor {
  SliceDescriptor() = default;
  SliceDescriptor(std::vector<unsigned int> begin, std::vector<unsigned int> size)
      : m_Begin(std::move(begin)), m_Size(std::move(size)) {}

  std::vector<unsigned int> m_Begin;
  std::vector<unsigned int> m_Size;
  JUNCO_COMPARED(m_Begin, m_Size)
};

struct StridedSliceDescriptor : BaseDescriptor {
  StridedSliceDescriptor() = default;
  StridedSliceDescriptor(std::vector<int> begin, std::vector<int> end, std::vector<int> stride)
      : m_Begin(std::move(begin)), m_End(std::move(end)), m_Stride(std::move(stride)) {}

  /// The first index that is taken along `axis`, after the masks and within the shape.
  int GetStartForAxis(const TensorShape& input_shape, unsigned int axis) const;
  /// The index at which the slice stops, which is -1 if it runs back through index 0.
  int GetStopForAxis(const TensorShape& input_shape, unsigned int axis, int start) const;

  std::vector<int> m_Begin;
  std::vector<int> m_End;
  std::vector<int> m_Stride;
  std::int32_t m_BeginMask = 0;
  std::int32_t m_EndMask = 0;
  std::int32_t m_ShrinkAxisMask = 0;
  std::int32_t m_EllipsisMask = 0;
  std::int32_t m_NewAxisMask = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_Begin, m_End, m_Stride, m_BeginMask, m_EndMask, m_ShrinkAxisMask, m_EllipsisMask,
                 m_NewAxisMask, m_DataLayout)
};

struct StackDescriptor : BaseDescriptor {
  StackDescriptor() = default;
  StackDescriptor(std::uint32_t axis, std::uint32_t num_inputs, const TensorShape& input_shape)
      : m_Axis(axis), m_NumInputs(num_inputs), m_InputShape(input_shape) {}

  std::uint32_t m_Axis = 0;
  std::uint32_t m_NumInputs = 0;
  TensorShape m_InputShape;
  JUNCO_COMPARED(m_Axis, m_NumInputs, m_InputShape)
};

struct TileDescriptor : BaseDescriptor {
  TileDescriptor() = default;
  explicit TileDescriptor(std::vector<std::uint32_t> multiples)
      : m_Multiples(std::move(multiples)) {}

  std::vector<std::uint32_t> m_Multiples;
  JUNCO_COMPARED(m_Multiples)
};

struct ChannelShuffleDescriptor : BaseDescriptor {
  ChannelShuffleDescriptor() = default;
  ChannelShuffleDescriptor(std::uint32_t num_groups, std::uint32_t axis)
      : m_NumGroups(num_groups), m_Axis(axis) {}

  std::uint32_t m_NumGroups = 0;
  std::uint32_t m_Axis = 0;
  JUNCO_COMPARED(m_NumGroups, m_Axis)
};

struct SpaceToDepthDescriptor : BaseDescriptor {
  SpaceToDepthDescriptor() = default;
  SpaceToDepthDescriptor(unsigned int block_size, DataLayout data_layout)
      : m_BlockSize(block_size), m_DataLayout(data_layout) {}

  unsigned int m_BlockSize = 1;
  DataLayout m_DataLayout = DataLayout::NHWC;
  JUNCO_COMPARED(m_BlockSize, m_DataLayout)
};
using DepthToSpaceDescriptor = SpaceToDepthDescriptor;

struct SpaceToBatchNdDescriptor : BaseDescriptor {
  SpaceToBatchNdDescriptor() = default;
  SpaceToBatchNdDescriptor(std::vector<unsigned int> block_shape, Borders pad_list)
      : m_BlockShape(std::move(block_shape)), m_PadList(std::move(pad_list)) {}

  std::vector<unsigned int> m_BlockShape = {1, 1};
  Borders m_PadList = {{0, 0}, {0, 0}};
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_BlockShape, m_PadList, m_DataLayout)
};

struct BatchToSpaceNdDescriptor : BaseDescriptor {
  BatchToSpaceNdDescriptor() = default;
  BatchToSpaceNdDescriptor(std::vector<unsigned int> block_shape, Borders crops)
      : m_BlockShape(std::move(block_shape)), m_Crops(std::move(crops)) {}

  std::vector<unsigned int> m_BlockShape = {1, 1};
  Borders m_Crops = {{0, 0}, {0, 0}};
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_BlockShape, m_Crops, m_DataLayout)
};

struct GatherDescriptor : BaseDescriptor {
  GatherDescriptor() = default;
  GatherDescriptor(std::int32_t axis) : m_Axis(axis) {}

  std::int32_t m_Axis = 0;
  JUNCO_COMPARED(m_Axis)
};

/// Unless the input is enabled, slot 0 holds the extents of the output, which starts as zeros. With
/// an axis, each index and update stand for one element, as in ScatterElements.
struct ScatterNdDescriptor : BaseDescriptor {
  ScatterNdDescriptor() = default;
  ScatterNdDescriptor(ScatterNdFunction function, bool input_enabled)
      : m_Function(function), m_InputEnabled(input_enabled) {}
  ScatterNdDescriptor(ScatterNdFunction function, bool input_enabled, std::int32_t axis)
      : m_Function(function), m_InputEnabled(input_enabled), m_Axis(axis), m_AxisEnabled(true) {}

  ScatterNdFunction m_Function = ScatterNdFunction::Update;
  bool m_InputEnabled = true;
  std::int32_t m_Axis = 0;
  bool m_AxisEnabled = false;
  JUNCO_COMPARED(m_Function, m_InputEnabled, m_Axis, m_AxisEnabled)
};

struct ResizeDescriptor : BaseDescriptor {
  std::uint32_t m_TargetWidth = 0;
  std::uint32_t m_TargetHeight = 0;
  ResizeMethod m_Method = ResizeMethod::NearestNeighbor;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_AlignCorners = false;
  bool m_HalfPixelCenters = false;
  JUNCO_COMPARED(m_TargetWidth, m_TargetHeight, m_Method, m_DataLayout, m_AlignCorners,
                 m_HalfPixelCenters)
};

struct ResizeBilinearDescriptor : BaseDescriptor {
  std::uint32_t m_TargetWidth = 0;
  std::uint32_t m_TargetHeight = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_AlignCorners = false;
  bool m_HalfPixelCenters = false;
  JUNCO_COMPARED(m_TargetWidth, m_TargetHeight, m_DataLayout, m_AlignCorners, m_HalfPixelCenters)
};

}  // namespace armnn
