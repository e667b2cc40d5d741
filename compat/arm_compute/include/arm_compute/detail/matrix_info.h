#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "arm_compute/function_info/ActivationLayerInfo.h"

namespace arm_compute {

enum class GEMMLowpOutputStageType {
  NONE,
  QUANTIZE_DOWN,             ///< ((sum + offset) * multiplier) >> shift
  QUANTIZE_DOWN_FIXEDPOINT,  ///< round(round(sum * multiplier / 2^31) / 2^shift) + offset
  QUANTIZE_DOWN_FLOAT,       ///< round(sum * real multiplier + offset)
};

struct GEMMLowpOutputStageInfo {
  GEMMLowpOutputStageType type = GEMMLowpOutputStageType::NONE;
  int32_t gemmlowp_offset = 0;
  int32_t gemmlowp_multiplier = 0;
  int32_t gemmlowp_shift = 0;
  int32_t gemmlowp_min_bound = std::numeric_limits<int32_t>::lowest();
  int32_t gemmlowp_max_bound = std::numeric_limits<int32_t>::max();
  std::vector<int32_t> gemmlowp_multipliers = {};
  std::vector<int32_t> gemmlowp_shifts = {};
  float gemmlowp_real_multiplier = 0;
  bool is_quantized_per_channel = false;
  DataType output_data_type = DataType::UNKNOWN;
};

class GEMMInfo {
 public:
  GEMMInfo() : GEMMInfo(false, false, true) {}
  GEMMInfo(bool is_a_reshaped, bool is_b_reshaped, bool reshape_b_only_on_first_run,
           int depth_output_gemm3d = 0, bool reinterpret_input_as_3d = false,
           bool retain_internal_weights = false, GEMMLowpOutputStageInfo output_stage = {},
           bool fp_mixed_precision = false, bool fast_math = false, bool broadcast_bias = false,
           const ActivationLayerInfo& activation_info = {}, bool fixed_format = false,
           WeightFormat weight_format = WeightFormat::UNSPECIFIED, bool pretranspose_B = false,
           bool accumulate = false, bool use_fp32_acc = false)
      : is_a_reshaped_(is_a_reshaped),
        is_b_reshaped_(is_b_reshaped),
        reads_b_once_(reshape_b_only_on_first_run),
        output_depth_(depth_output_gemm3d),
        is_input_3d_(reinterpret_input_as_3d),
        retains_weights_(retain_internal_weights),
        stage_(std::move(output_stage)),
        mixed_precision_(fp_mixed_precision),
        fast_math_(fast_math),
        broadcasts_bias_(broadcast_bias),
        activation_(activation_info),
        is_fixed_format_(fixed_format),
        format_(weight_format),
        transposes_b_(pretranspose_B),
        accumulates_(accumulate),
        fp32_sums_(use_fp32_acc) {}

  bool is_a_reshaped() const { return is_a_reshaped_; }
  bool is_b_reshaped() const { return is_b_reshaped_; }
  bool reshape_b_only_on_first_run() const { return reads_b_once_; }
  int depth_output_gemm3d() const { return output_depth_; }
  bool reinterpret_input_as_3d() const { return is_input_3d_; }
  bool retain_internal_weights() const { return retains_weights_; }
  GEMMLowpOutputStageInfo gemmlowp_output_stage() const { return stage_; }
  bool fp_mixed_precision() const { return mixed_precision_; }
  bool fast_math() const { return fast_math_; }
  bool broadcast_bias() const { return broadcasts_bias_; }
  ActivationLayerInfo activation_info() const { return activation_; }
  bool fixed_format() const { return is_fixed_format_; }
  WeightFormat weight_format() const { return format_; }
  bool pretranspose_A() const { return transposes_a_; }
  bool pretranspose_B() const { return transposes_b_; }
  bool accumulate() const { return accumulates_; }
  bool use_fp32_acc() const { return fp32_sums_; }

  void set_gemmlowp_output_stage(const GEMMLowpOutputStageInfo& stage) { stage_ = stage; }
  void set_fast_math(bool flag) { fast_math_ = flag; }
  void set_activation_info(const ActivationLayerInfo& activation) { activation_ = activation; }
  void set_fixed_format(bool flag) { is_fixed_format_ = flag; }
  void set_weight_format(WeightFormat format) { format_ = format; }
  void set_pretranspose_A(bool flag) { transposes_a_ = flag; }
  void set_pretranspose_B(bool flag) { transposes_b_ = flag; }
  void set_accumulate(bool flag) { accumulates_ = flag; }
  void set_use_fp32_acc(bool flag) { fp32_sums_ = flag; }

 private:
  bool is_a_reshaped_, is_b_reshaped_, reads_b_once_;
  int output_depth_;
  bool is_input_3d_, retains_weights_;
  GEMMLowpOutputStageInfo stage_;
  bool mixed_precision_, fast_math_, broadcasts_bias_;
  ActivationLayerInfo activation_;
  bool is_fixed_format_;
  WeightFormat format_;
  bool transposes_a_ = false;
  bool transposes_b_, accumulates_, fp32_sums_;
};

/// Says which factors are given transposed.
class MatMulInfo {
 public:
  bool adj_lhs() const { return lhs_; }
  bool adj_rhs() const { return rhs_; }
  MatMulInfo& adj_lhs(bool flag) {
    lhs_ = flag;
    return *this;
  }
  MatMulInfo& adj_rhs(bool flag) {
    rhs_ = flag;
    return *this;
  }

 private:
  bool lhs_ = false;
  bool rhs_ = false;
};

class CpuMatMulSettings {
 public:
  bool fast_math() const { return fast_math_; }
  bool fixed_format() const { return is_fixed_format_; }
  CpuMatMulSettings& fast_math(bool flag) {
    fast_math_ = flag;
    return *this;
  }
  CpuMatMulSettings& fixed_format(bool flag) {
    is_fixed_format_ = flag;
    return *this;
  }

 private:
  bool fast_math_ = false;
  bool is_fixed_format_ = false;
};

struct FullyConnectedLayerInfo {
  ActivationLayerInfo activation_info = {};
  DataLayout weights_trained_layout = DataLayout::NCHW;
  bool transpose_weights = true;
  bool are_weights_reshaped = false;
  bool retain_internal_weights = false;
  bool enable_fast_math = false;
  bool fp_mixed_precision = false;

  FullyConnectedLayerInfo& set_weights_trained_layout(DataLayout layout) {
    weights_trained_layout = layout;
    return *this;
  }
  FullyConnectedLayerInfo& set_transpose_weights(bool flag) {
    transpose_weights = flag;
    return *this;
  }
};

}  // namespace arm_compute
