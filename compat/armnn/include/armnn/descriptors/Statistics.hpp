#pragma once

#include "armnn/descriptors/Base.hpp"

namespace armnn {

/// Strides of 0 give one window.
struct Pooling2dDescriptor : BaseDescriptor {
  PoolingAlgorithm m_PoolType = PoolingAlgorithm::Max;
  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_PoolWidth = 0;
  std::uint32_t m_PoolHeight = 0;
  std::uint32_t m_StrideX = 0;
  std::uint32_t m_StrideY = 0;
  OutputShapeRounding m_OutputShapeRounding = OutputShapeRounding::Floor;
  PaddingMethod m_PaddingMethod = PaddingMethod::Exclude;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_PoolType, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_PoolWidth,
                 m_PoolHeight, m_StrideX, m_StrideY, m_OutputShapeRounding, m_PaddingMethod,
                 m_DataLayout)
};

struct Pooling3dDescriptor : BaseDescriptor {
  PoolingAlgorithm m_PoolType = PoolingAlgorithm::Max;
  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_PadFront = 0;
  std::uint32_t m_PadBack = 0;
  std::uint32_t m_PoolWidth = 0;
  std::uint32_t m_PoolHeight = 0;
  std::uint32_t m_PoolDepth = 0;
  std::uint32_t m_StrideX = 0;
  std::uint32_t m_StrideY = 0;
  std::uint32_t m_StrideZ = 0;
  OutputShapeRounding m_OutputShapeRounding = OutputShapeRounding::Floor;
  PaddingMethod m_PaddingMethod = PaddingMethod::Exclude;
  DataLayout m_DataLayout = DataLayout::NCDHW;
  JUNCO_COMPARED(m_PoolType, m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_PadFront, m_PadBack,
                 m_PoolWidth, m_PoolHeight, m_PoolDepth, m_StrideX, m_StrideY, m_StrideZ,
                 m_OutputShapeRounding, m_PaddingMethod, m_DataLayout)
};

struct ArgMinMaxDescriptor : BaseDescriptor {
  ArgMinMaxFunction m_Function = ArgMinMaxFunction::Min;
  int m_Axis = -1;
  DataType m_Output_Type = DataType::Signed32;
  JUNCO_COMPARED(m_Function, m_Axis, m_Output_Type)
};

/// No axis means all of them, here and in Reduce.
struct MeanDescriptor : BaseDescriptor {
  MeanDescriptor() = default;
  MeanDescriptor(std::vector<unsigned int> axis, bool keep_dims)
      : m_Axis(std::move(axis)), m_KeepDims(keep_dims) {}

  std::vector<unsigned int> m_Axis;
  bool m_KeepDims = false;
  JUNCO_COMPARED(m_Axis, m_KeepDims)
};

struct ReduceDescriptor : BaseDescriptor {
  bool m_KeepDims = false;
  std::vector<std::uint32_t> m_vAxis;
  ReduceOperation m_ReduceOperation = ReduceOperation::Sum;
  JUNCO_COMPARED(m_KeepDims, m_vAxis, m_ReduceOperation)
};

struct SoftmaxDescriptor : BaseDescriptor {
  float m_Beta = 1;
  int m_Axis = -1;
  JUNCO_COMPARED(m_Beta, m_Axis)
};
using LogSoftmaxDescriptor = SoftmaxDescriptor;

struct BatchNormalizationDescriptor : BaseDescriptor {
  float m_Eps = 0.0001F;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_Eps, m_DataLayout)
};

struct InstanceNormalizationDescriptor : BaseDescriptor {
  float m_Gamma = 1;
  float m_Beta = 0;
  float m_Eps = 1e-12F;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_Gamma, m_Beta, m_Eps, m_DataLayout)
};

struct L2NormalizationDescriptor : BaseDescriptor {
  float m_Eps = 1e-12F;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_Eps, m_DataLayout)
};

/// `x / (k + alpha * sum of squares) ^ beta`.
struct NormalizationDescriptor : BaseDescriptor {
  NormalizationAlgorithmChannel m_NormChannelType = NormalizationAlgorithmChannel::Across;
  NormalizationAlgorithmMethod m_NormMethodType = NormalizationAlgorithmMethod::LocalBrightness;
  std::uint32_t m_NormSize = 0;
  float m_Alpha = 0;
  float m_Beta = 0;
  float m_K = 0;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_NormChannelType, m_NormMethodType, m_NormSize, m_Alpha, m_Beta, m_K,
                 m_DataLayout)
};

struct DetectionPostProcessDescriptor : BaseDescriptor {
  std::uint32_t m_MaxDetections = 0;
  std::uint32_t m_MaxClassesPerDetection = 1;
  std::uint32_t m_DetectionsPerClass = 1;
  float m_NmsScoreThreshold = 0;
  float m_NmsIouThreshold = 0;
  std::uint32_t m_NumClasses = 0;
  bool m_UseRegularNms = false;
  float m_ScaleX = 0;
  float m_ScaleY = 0;
  float m_ScaleW = 0;
  float m_ScaleH = 0;
  JUNCO_COMPARED(m_MaxDetections, m_MaxClassesPerDetection, m_DetectionsPerClass,
                 m_NmsScoreThreshold, m_NmsIouThreshold, m_NumClasses, m_UseRegularNms, m_ScaleX,
                 m_ScaleY, m_ScaleW, m_ScaleH)
};

}  // namespace armnn
