#pragma once

#include <cstddef>
#include <vector>

#include "armnn/LstmParams.hpp"
#include "armnn/QuantizedLstmParams.hpp"
#include "common/src/lstm.hpp"

namespace armnn::detail {

/// Where each group of an LSTM's tensors starts in their list. A group of four is in the order of
/// `Gate`.
enum class LstmGroup : std::size_t {
  input_weights = 0,
  hidden_weights = 4,
  biases = 8,
  peepholes = 12,
  norm_scales = 16,
  projection = 20,
  projection_bias = 21,
};

using junco::compat::Gate;

/// The first three groups, which both kinds of parameters have.
template <class Parameters>
auto gates_of(const Parameters& all) {
  return std::vector{
      all.m_InputToInputWeights,      all.m_InputToOutputWeights,    all.m_InputToForgetWeights,
      all.m_InputToCellWeights,       all.m_RecurrentToInputWeights, all.m_RecurrentToOutputWeights,
      all.m_RecurrentToForgetWeights, all.m_RecurrentToCellWeights,  all.m_InputGateBias,
      all.m_OutputGateBias,           all.m_ForgetGateBias,          all.m_CellBias};
}

template <class T>
std::vector<const T*> listed(const QuantizedLstmParameters<T>& all) {
  return gates_of(all);
}

template <class T>
std::vector<const T*> listed(const LstmParameters<T>& all) {
  std::vector<const T*> list = gates_of(all);
  list.insert(
      list.end(),
      {all.m_CellToInputWeights, all.m_CellToOutputWeights, all.m_CellToForgetWeights, nullptr,
       all.m_InputLayerNormWeights, all.m_OutputLayerNormWeights, all.m_ForgetLayerNormWeights,
       all.m_CellLayerNormWeights, all.m_ProjectionWeights, all.m_ProjectionBias});
  return list;
}

}  // namespace armnn::detail
