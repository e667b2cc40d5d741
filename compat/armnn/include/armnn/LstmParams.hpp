#pragma once

#include "armnn/Tensor.hpp"

namespace armnn {

/// Those that the descriptor does not enable may stay null.
template <class T>
struct LstmParameters {
  const T* m_InputToInputWeights = nullptr;
  const T* m_InputToForgetWeights = nullptr;
  const T* m_InputToCellWeights = nullptr;
  const T* m_InputToOutputWeights = nullptr;
  const T* m_RecurrentToInputWeights = nullptr;
  const T* m_RecurrentToForgetWeights = nullptr;
  const T* m_RecurrentToCellWeights = nullptr;
  const T* m_RecurrentToOutputWeights = nullptr;
  const T* m_CellToInputWeights = nullptr;
  const T* m_CellToForgetWeights = nullptr;
  const T* m_CellToOutputWeights = nullptr;
  const T* m_InputGateBias = nullptr;
  const T* m_ForgetGateBias = nullptr;
  const T* m_CellBias = nullptr;
  const T* m_OutputGateBias = nullptr;
  const T* m_ProjectionWeights = nullptr;
  const T* m_ProjectionBias = nullptr;
  const T* m_InputLayerNormWeights = nullptr;
  const T* m_ForgetLayerNormWeights = nullptr;
  const T* m_CellLayerNormWeights = nullptr;
  const T* m_OutputLayerNormWeights = nullptr;
};

struct LstmInputParams : LstmParameters<ConstTensor> {};
struct LstmInputParamsInfo : LstmParameters<TensorInfo> {};

}  // namespace armnn
