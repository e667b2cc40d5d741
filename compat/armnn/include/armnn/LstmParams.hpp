#pragma once

#include "armnn/Tensor.hpp"

/// A pointer `m_Name`, and `GetName()`, which throws InvalidArgumentException if that is null.
#define JUNCO_LSTM_TENSOR(Name)                                                        \
  const T& Get##Name() const {                                                         \
    if (m_##Name == nullptr) throw InvalidArgumentException("m_" #Name " is not set"); \
    return *m_##Name;                                                                  \
  }                                                                                    \
  const T* m_##Name = nullptr

namespace armnn {

/// Those that the descriptor does not enable may stay null.
template <class T>
struct LstmParameters {
  JUNCO_LSTM_TENSOR(InputToInputWeights);
  JUNCO_LSTM_TENSOR(InputToForgetWeights);
  JUNCO_LSTM_TENSOR(InputToCellWeights);
  JUNCO_LSTM_TENSOR(InputToOutputWeights);
  JUNCO_LSTM_TENSOR(RecurrentToInputWeights);
  JUNCO_LSTM_TENSOR(RecurrentToForgetWeights);
  JUNCO_LSTM_TENSOR(RecurrentToCellWeights);
  JUNCO_LSTM_TENSOR(RecurrentToOutputWeights);
  JUNCO_LSTM_TENSOR(CellToInputWeights);
  JUNCO_LSTM_TENSOR(CellToForgetWeights);
  JUNCO_LSTM_TENSOR(CellToOutputWeights);
  JUNCO_LSTM_TENSOR(InputGateBias);
  JUNCO_LSTM_TENSOR(ForgetGateBias);
  JUNCO_LSTM_TENSOR(CellBias);
  JUNCO_LSTM_TENSOR(OutputGateBias);
  JUNCO_LSTM_TENSOR(ProjectionWeights);
  JUNCO_LSTM_TENSOR(ProjectionBias);
  JUNCO_LSTM_TENSOR(InputLayerNormWeights);
  JUNCO_LSTM_TENSOR(ForgetLayerNormWeights);
  JUNCO_LSTM_TENSOR(CellLayerNormWeights);
  JUNCO_LSTM_TENSOR(OutputLayerNormWeights);
};

struct LstmInputParams : LstmParameters<ConstTensor> {};
struct LstmInputParamsInfo : LstmParameters<TensorInfo> {};

}  // namespace armnn
