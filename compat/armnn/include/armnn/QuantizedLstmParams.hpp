#pragma once

#include "armnn/LstmParams.hpp"

namespace armnn {

/// All must be set.
template <class T>
struct QuantizedLstmParameters {
  JUNCO_LSTM_TENSOR(InputToInputWeights);
  JUNCO_LSTM_TENSOR(InputToForgetWeights);
  JUNCO_LSTM_TENSOR(InputToCellWeights);
  JUNCO_LSTM_TENSOR(InputToOutputWeights);
  JUNCO_LSTM_TENSOR(RecurrentToInputWeights);
  JUNCO_LSTM_TENSOR(RecurrentToForgetWeights);
  JUNCO_LSTM_TENSOR(RecurrentToCellWeights);
  JUNCO_LSTM_TENSOR(RecurrentToOutputWeights);
  JUNCO_LSTM_TENSOR(InputGateBias);
  JUNCO_LSTM_TENSOR(ForgetGateBias);
  JUNCO_LSTM_TENSOR(CellBias);
  JUNCO_LSTM_TENSOR(OutputGateBias);
};

struct QuantizedLstmInputParams : QuantizedLstmParameters<ConstTensor> {};
struct QuantizedLstmInputParamsInfo : QuantizedLstmParameters<TensorInfo> {};

}  // namespace armnn
