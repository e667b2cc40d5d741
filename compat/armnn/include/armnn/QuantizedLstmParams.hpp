#pragma once

#include "armnn/Tensor.hpp"

namespace armnn {

/// All must be set.
template <class T>
struct QuantizedLstmParameters {
  const T* m_InputToInputWeights = nullptr;
  const T* m_InputToForgetWeights = nullptr;
  const T* m_InputToCellWeights = nullptr;
  const T* m_InputToOutputWeights = nullptr;
  const T* m_RecurrentToInputWeights = nullptr;
  const T* m_RecurrentToForgetWeights = nullptr;
  const T* m_RecurrentToCellWeights = nullptr;
  const T* m_RecurrentToOutputWeights = nullptr;
  const T* m_InputGateBias = nullptr;
  const T* m_ForgetGateBias = nullptr;
  const T* m_CellBias = nullptr;
  const T* m_OutputGateBias = nullptr;
};

struct QuantizedLstmInputParams : QuantizedLstmParameters<ConstTensor> {};
struct QuantizedLstmInputParamsInfo : QuantizedLstmParameters<TensorInfo> {};

}  // namespace armnn
