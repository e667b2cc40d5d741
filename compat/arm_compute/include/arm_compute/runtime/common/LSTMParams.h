#pragma once

#include <cstdint>

#include "arm_compute/core/Types.h"
#include "arm_compute/runtime/Tensor.h"

namespace arm_compute {

/// The optional parts of an LSTM. `T` is a tensor for `configure`, and a description for
/// `validate`. Each setter turns its part on.
template <class T>
class LSTMParams {
 public:
  /// Gives the input gate its own tensors. Without them it is coupled: 1 less the forget gate.
  LSTMParams& set_cifg_params(const T* from_input, const T* from_hidden, T* from_cell,
                              const T* bias) {
    input_weights_ = from_input;
    hidden_weights_ = from_hidden;
    input_peephole_ = from_cell;
    input_bias_ = bias;
    is_coupled_ = false;
    return *this;
  }
  /// The bias may be null.
  LSTMParams& set_projection_params(const T* weights, const T* bias) {
    projection_ = weights;
    projection_bias_ = bias;
    has_projection_ = true;
    return *this;
  }
  LSTMParams& set_peephole_params(T* to_forget, T* to_output) {
    forget_peephole_ = to_forget;
    output_peephole_ = to_output;
    has_peepholes_ = true;
    return *this;
  }
  LSTMParams& set_layer_normalization_params(T* input, T* forget, T* cell, T* output) {
    norms_ = {input, forget, cell, output};
    has_norms_ = true;
    return *this;
  }

  // Only NEQLSTMLayer reads these.
  LSTMParams& set_cell_clip_params(float bound) {
    cell_clip_ = bound;
    return *this;
  }
  LSTMParams& set_projection_clip_params(float bound) {
    projection_clip_ = bound;
    return *this;
  }
  /// The scales of the gates' 16-bit sums.
  LSTMParams& set_matmul_scale_params(float input, float forget, float cell, float output) {
    sum_scales_ = {input, forget, cell, output};
    return *this;
  }
  /// The quantization of the 8-bit values before the projection.
  LSTMParams& set_hidden_state_params(int32_t zero_point, float scale) {
    hidden_zero_point_ = zero_point;
    hidden_scale_ = scale;
    return *this;
  }

  bool has_cifg_opt() const { return is_coupled_; }
  bool has_peephole_opt() const { return has_peepholes_; }
  bool has_projection() const { return has_projection_; }
  bool use_layer_norm() const { return has_norms_; }

  const T* input_to_input_weights() const { return input_weights_; }
  const T* recurrent_to_input_weights() const { return hidden_weights_; }
  const T* input_gate_bias() const { return input_bias_; }
  T* cell_to_input_weights() const { return input_peephole_; }
  T* cell_to_forget_weights() const { return forget_peephole_; }
  T* cell_to_output_weights() const { return output_peephole_; }
  const T* projection_weights() const { return projection_; }
  const T* projection_bias() const { return projection_bias_; }
  T* input_layer_norm_weights() const { return norms_.input; }
  T* forget_layer_norm_weights() const { return norms_.forget; }
  T* cell_layer_norm_weights() const { return norms_.cell; }
  T* output_layer_norm_weights() const { return norms_.output; }

  float cell_clip() const { return cell_clip_; }
  float projection_clip() const { return projection_clip_; }
  float input_intermediate_scale() const { return sum_scales_.input; }
  float forget_intermediate_scale() const { return sum_scales_.forget; }
  float cell_intermediate_scale() const { return sum_scales_.cell; }
  float output_intermediate_scale() const { return sum_scales_.output; }
  int32_t hidden_state_zero() const { return hidden_zero_point_; }
  float hidden_state_scale() const { return hidden_scale_; }

 private:
  template <class Value>
  struct ForGates {
    Value input, forget, cell, output;
  };

  bool is_coupled_ = true;
  bool has_peepholes_ = false;
  bool has_projection_ = false;
  bool has_norms_ = false;
  const T* input_weights_ = nullptr;
  const T* hidden_weights_ = nullptr;
  const T* input_bias_ = nullptr;
  T* input_peephole_ = nullptr;
  T* forget_peephole_ = nullptr;
  T* output_peephole_ = nullptr;
  const T* projection_ = nullptr;
  const T* projection_bias_ = nullptr;
  ForGates<T*> norms_ = {};
  ForGates<float> sum_scales_ = {};
  float cell_clip_ = 0;
  float projection_clip_ = 0;
  int32_t hidden_zero_point_ = 0;
  float hidden_scale_ = 0;
};

}  // namespace arm_compute
