#pragma once

#include <array>

#include "arm_compute/detail/function.h"
#include "arm_compute/runtime/common/LSTMParams.h"

// Each function takes one step in time. Inputs and states are (size, batch), and a gate's weights
// are (size, units). A state's output may be the same tensor as its input.

namespace arm_compute {
namespace detail {

/// A copy of any LSTMParams. Its lists have the gates in the order input, output, forget, cell.
struct LstmOptions {
  template <class T>
  LstmOptions(const LSTMParams<T>& given)
      : is_coupled(given.has_cifg_opt()),
        has_peepholes(given.has_peephole_opt()),
        has_projection(given.has_projection()),
        has_norms(given.use_layer_norm()),
        input_weights(given.input_to_input_weights()),
        hidden_weights(given.recurrent_to_input_weights()),
        bias(given.input_gate_bias()),
        projection(given.projection_weights()),
        projection_bias(given.projection_bias()),
        peepholes{{given.cell_to_input_weights(),
                   given.cell_to_output_weights(),
                   given.cell_to_forget_weights(),
                   {}}},
        norm_scales{{given.input_layer_norm_weights(), given.output_layer_norm_weights(),
                     given.forget_layer_norm_weights(), given.cell_layer_norm_weights()}},
        sum_scales{{given.input_intermediate_scale(), given.output_intermediate_scale(),
                    given.forget_intermediate_scale(), given.cell_intermediate_scale()}},
        cell_clip(given.cell_clip()),
        projection_clip(given.projection_clip()),
        hidden_scale(given.hidden_state_scale()),
        hidden_zero_point(given.hidden_state_zero()) {}

  bool is_coupled, has_peepholes, has_projection, has_norms;
  Operand input_weights, hidden_weights, bias;  ///< of the input gate
  Operand projection, projection_bias;
  std::array<Operand, 4> peepholes, norm_scales;
  std::array<float, 4> sum_scales;
  float cell_clip, projection_clip, hidden_scale;
  int32_t hidden_zero_point;
};

}  // namespace detail

/// `state = output = activation(weights * input + recurrent * state + bias)`. Dimension 1 of
/// `recurrent`, unlike that of `weights`, is the one that is summed over.
JUNCO_ACL_FUNCTION(RNNLayer,
                   (In input, In weights, In recurrent, In bias, Out state, Out output,
                    const ActivationLayerInfo& activation),
                   (input, weights, recurrent, bias, state, output, activation));

/// Each row of `scratch` gets the input gate unless it is coupled, the new cell, the forget gate
/// and the output gate. `output` is a copy of `next_hidden`. A clip of 0 is none.
JUNCO_ACL_FUNCTION(LSTMLayer,
                   (In input, In input_to_forget, In input_to_cell, In input_to_output,
                    In hidden_to_forget, In hidden_to_cell, In hidden_to_output, In forget_bias,
                    In cell_bias, In output_bias, In hidden, In cell, Out scratch, Out next_hidden,
                    Out next_cell, Out output, const LstmOptions& options,
                    const ActivationLayerInfo& activation, float cell_clip = 0,
                    float projection_clip = 0),
                   (input, input_to_forget, input_to_cell, input_to_output, hidden_to_forget,
                    hidden_to_cell, hidden_to_output, forget_bias, cell_bias, output_bias, hidden,
                    cell, scratch, next_hidden, next_cell, output, options, activation, cell_clip,
                    projection_clip));

/// Values are QASYMM8_SIGNED, weights have 8 bits and the cell is QSYMM16. The gates' biases count
/// only with layer normalization.
JUNCO_ACL_FUNCTION(QLSTMLayer,
                   (In input, In input_to_forget, In input_to_cell, In input_to_output,
                    In hidden_to_forget, In hidden_to_cell, In hidden_to_output, In forget_bias,
                    In cell_bias, In output_bias, In cell, In hidden, Out next_cell,
                    Out next_hidden, Out output, const LstmOptions& options),
                   (input, input_to_forget, input_to_cell, input_to_output, hidden_to_forget,
                    hidden_to_cell, hidden_to_output, forget_bias, cell_bias, output_bias, cell,
                    hidden, next_cell, next_hidden, output, options));

/// Values and weights are QASYMM8, and the cell is QSYMM16. A gate's weights are joined with the
/// hidden ones first, and the values with the input first.
JUNCO_ACL_FUNCTION(LSTMLayerQuantized,
                   (In input, In input_to_input, In input_to_forget, In input_to_cell,
                    In input_to_output, In hidden_to_input, In hidden_to_forget, In hidden_to_cell,
                    In hidden_to_output, In input_bias, In forget_bias, In cell_bias,
                    In output_bias, In cell, In hidden, Out next_cell, Out next_hidden),
                   (input, input_to_input, input_to_forget, input_to_cell, input_to_output,
                    hidden_to_input, hidden_to_forget, hidden_to_cell, hidden_to_output, input_bias,
                    forget_bias, cell_bias, output_bias, cell, hidden, next_cell, next_hidden));

}  // namespace arm_compute
