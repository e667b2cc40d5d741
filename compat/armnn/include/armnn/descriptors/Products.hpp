#pragma once

#include <utility>
#include <vector>

#include "armnn/descriptors/Base.hpp"

namespace armnn {

/// The weights are [O, I, H, W] for NCHW, and [O, H, W, I] for NHWC.
struct Convolution2dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_StrideX = 1;
  std::uint32_t m_StrideY = 1;
  std::uint32_t m_DilationX = 1;
  std::uint32_t m_DilationY = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_StrideX, m_StrideY, m_DilationX,
                 m_DilationY, m_BiasEnabled, m_DataLayout)
};

/// The weights are [1, H, W, I * M]. Those that are passed with the layer may be [M, I, H, W].
struct DepthwiseConvolution2dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_StrideX = 1;
  std::uint32_t m_StrideY = 1;
  std::uint32_t m_DilationX = 1;
  std::uint32_t m_DilationY = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  JUNCO_COMPARED(m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_StrideX, m_StrideY, m_DilationX,
                 m_DilationY, m_BiasEnabled, m_DataLayout)
};

/// The weights are [D, H, W, I, O].
struct Convolution3dDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_PadFront = 0;
  std::uint32_t m_PadBack = 0;
  std::uint32_t m_StrideX = 1;
  std::uint32_t m_StrideY = 1;
  std::uint32_t m_StrideZ = 1;
  std::uint32_t m_DilationX = 1;
  std::uint32_t m_DilationY = 1;
  std::uint32_t m_DilationZ = 1;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NDHWC;
  JUNCO_COMPARED(m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_PadFront, m_PadBack, m_StrideX,
                 m_StrideY, m_StrideZ, m_DilationX, m_DilationY, m_DilationZ, m_BiasEnabled,
                 m_DataLayout)
};

/// The weights are laid out as for Convolution2d.
struct TransposeConvolution2dDescriptor : BaseDescriptor {
  std::uint32_t m_PadLeft = 0;
  std::uint32_t m_PadRight = 0;
  std::uint32_t m_PadTop = 0;
  std::uint32_t m_PadBottom = 0;
  std::uint32_t m_StrideX = 0;
  std::uint32_t m_StrideY = 0;
  bool m_BiasEnabled = false;
  DataLayout m_DataLayout = DataLayout::NCHW;
  bool m_OutputShapeEnabled = false;
  std::vector<unsigned int> m_OutputShape;
  JUNCO_COMPARED(m_PadLeft, m_PadRight, m_PadTop, m_PadBottom, m_StrideX, m_StrideY, m_BiasEnabled,
                 m_DataLayout, m_OutputShapeEnabled, m_OutputShape)
};

/// The weights are [I, O], or [O, I] when transposed.
struct FullyConnectedDescriptor : BaseDescriptor {
  std::uint32_t GetNumInputs() const { return m_BiasEnabled ? 3 : 2; }

  bool m_BiasEnabled = false;
  bool m_TransposeWeightMatrix = false;
  bool m_ConstantWeights = true;
  JUNCO_COMPARED(m_BiasEnabled, m_TransposeWeightMatrix, m_ConstantWeights)
};

/// An adjoint is the transposed matrix of cofactors. With channels last, the matrices lie in the
/// two dimensions before them.
struct BatchMatMulDescriptor : BaseDescriptor {
  BatchMatMulDescriptor(bool transpose_x = false, bool transpose_y = false, bool adjoint_x = false,
                        bool adjoint_y = false, DataLayout data_layout_x = DataLayout::NCHW,
                        DataLayout data_layout_y = DataLayout::NCHW)
      : m_TransposeX(transpose_x),
        m_TransposeY(transpose_y),
        m_AdjointX(adjoint_x),
        m_AdjointY(adjoint_y),
        m_DataLayoutX(data_layout_x),
        m_DataLayoutY(data_layout_y) {}

  /// The axes of a matrix's rows and columns: the last two other than trailing channels.
  static std::pair<unsigned int, unsigned int> GetAxesToMul(DataLayout layout,
                                                            const TensorShape& shape);
  static std::vector<unsigned int> GetAxesNotMul(DataLayout layout, const TensorShape& shape);
  /// The permutation that transposes the matrices.
  static PermutationVector GetPermuteVec(DataLayout layout, const TensorShape& shape);

  bool m_TransposeX;
  bool m_TransposeY;
  bool m_AdjointX;
  bool m_AdjointY;
  DataLayout m_DataLayoutX;
  DataLayout m_DataLayoutY;
  JUNCO_COMPARED(m_TransposeX, m_TransposeY, m_AdjointX, m_AdjointY, m_DataLayoutX, m_DataLayoutY)
};

}  // namespace armnn
