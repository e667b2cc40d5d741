#pragma once

#include <utility>

#include "arm_compute/function_info/ActivationLayerInfo.h"

// The settings of the functions that slide a window.

namespace arm_compute {

enum class ConvolutionMethod { GEMM, GEMM_CONV2D, DIRECT, INDIRECT, WINOGRAD, FFT };
enum class PoolingType { MAX, AVG, L2 };
enum class NormType { IN_MAP_1D, IN_MAP_2D, CROSS_MAP };

class WeightsInfo {
 public:
  WeightsInfo() : WeightsInfo(false, 0, 0, 0) {}
  WeightsInfo(bool are_reshaped, unsigned int kernel_width, unsigned int kernel_height,
              unsigned int num_kernels, bool retain_internal_weights = false,
              WeightFormat weight_format = WeightFormat::UNSPECIFIED)
      : are_reshaped_(are_reshaped),
        kernel_(kernel_width, kernel_height),
        kernels_(num_kernels),
        retains_weights_(retain_internal_weights),
        format_(weight_format) {}

  bool are_reshaped() const { return are_reshaped_; }
  std::pair<unsigned int, unsigned int> kernel_size() const { return kernel_; }
  unsigned int kernel_width() const { return kernel_.first; }
  unsigned int kernel_height() const { return kernel_.second; }
  unsigned int num_kernels() const { return kernels_; }
  bool retain_internal_weights() const { return retains_weights_; }
  WeightFormat weight_format() const { return format_; }
  void set_weight_format(WeightFormat format) { format_ = format; }

 private:
  bool are_reshaped_;
  std::pair<unsigned int, unsigned int> kernel_;
  unsigned int kernels_;
  bool retains_weights_;
  WeightFormat format_;
};

struct ConvolutionInfo {
  ConvolutionInfo() = default;
  ConvolutionInfo(const PadStrideInfo& window, unsigned int multiplier,
                  const ActivationLayerInfo& activation, const Size2D& spacing)
      : pad_stride_info(window),
        depth_multiplier(multiplier),
        act_info(activation),
        dilation(spacing) {}

  PadStrideInfo pad_stride_info;
  unsigned int depth_multiplier = 1;
  ActivationLayerInfo act_info;
  Size2D dilation = {1, 1};
};

struct Conv2dInfo {
  Conv2dInfo() = default;
  Conv2dInfo(const PadStrideInfo& window, const Size2D& spacing,
             const ActivationLayerInfo& activation, bool fast_math, unsigned int groups,
             const WeightsInfo& weights = {}, bool fp32_sums = false)
      : conv_info(window),
        dilation(spacing),
        act_info(activation),
        enable_fast_math(fast_math),
        num_groups(groups),
        weights_info(weights),
        use_fp32_acc(fp32_sums) {}

  PadStrideInfo conv_info;
  Size2D dilation = {1, 1};
  ActivationLayerInfo act_info;
  bool enable_fast_math = false;
  unsigned int num_groups = 1;
  WeightsInfo weights_info;
  bool use_fp32_acc = false;
};

struct Conv3dInfo {
  Conv3dInfo() = default;
  Conv3dInfo(const Size3D& steps, const Padding3D& pads, const ActivationLayerInfo& activation,
             const Size3D& spacing, const DimensionRoundingType& rounding, bool fast_math)
      : stride(steps),
        padding(pads),
        act_info(activation),
        dilation(spacing),
        round_type(rounding),
        enable_fast_math(fast_math) {}

  Size3D stride = {1, 1, 1};
  Padding3D padding;
  ActivationLayerInfo act_info;
  Size3D dilation = {1, 1, 1};
  DimensionRoundingType round_type = DimensionRoundingType::FLOOR;
  bool enable_fast_math = false;
};

struct PoolingLayerInfo {
  PoolingLayerInfo() = default;
  explicit PoolingLayerInfo(PoolingType type, Size2D size, DataLayout layout,
                            PadStrideInfo window = {}, bool excludes_padding = false,
                            bool mixed_precision = false, bool infinite_limit = true,
                            bool kernel_indices = false)
      : pool_type(type),
        pool_size(size),
        data_layout(layout),
        pad_stride_info(std::move(window)),
        exclude_padding(excludes_padding),
        fp_mixed_precision(mixed_precision),
        use_inf_as_limit(infinite_limit),
        use_kernel_indices(kernel_indices) {}
  explicit PoolingLayerInfo(PoolingType type, unsigned int side, DataLayout layout,
                            const PadStrideInfo& window = {}, bool excludes_padding = false,
                            bool mixed_precision = false, bool infinite_limit = true,
                            bool kernel_indices = false)
      : PoolingLayerInfo(type, Size2D(side, side), layout, window, excludes_padding,
                         mixed_precision, infinite_limit, kernel_indices) {}
  /// Pools the whole plane.
  explicit PoolingLayerInfo(PoolingType type, DataLayout layout)
      : pool_type(type), data_layout(layout), is_global_pooling(true) {}

  PoolingType pool_type = PoolingType::MAX;
  Size2D pool_size;
  DataLayout data_layout = DataLayout::UNKNOWN;
  PadStrideInfo pad_stride_info;
  bool exclude_padding = false;
  bool is_global_pooling = false;
  bool fp_mixed_precision = false;
  bool use_inf_as_limit = true;
  bool use_kernel_indices = false;
};

struct Pooling3dLayerInfo {
  Pooling3dLayerInfo() = default;
  explicit Pooling3dLayerInfo(PoolingType type, Size3D size, Size3D steps = {1, 1, 1},
                              Padding3D pads = {}, bool excludes_padding = false,
                              bool mixed_precision = false,
                              DimensionRoundingType rounding = DimensionRoundingType::FLOOR)
      : pool_type(type),
        pool_size(size),
        stride(steps),
        padding(pads),
        exclude_padding(excludes_padding),
        fp_mixed_precision(mixed_precision),
        round_type(rounding) {}
  explicit Pooling3dLayerInfo(PoolingType type, unsigned int side, Size3D steps = {1, 1, 1},
                              Padding3D pads = {}, bool excludes_padding = false,
                              bool mixed_precision = false,
                              DimensionRoundingType rounding = DimensionRoundingType::FLOOR)
      : Pooling3dLayerInfo(type, Size3D(side, side, side), steps, pads, excludes_padding,
                           mixed_precision, rounding) {}
  /// Pools the whole volume.
  explicit Pooling3dLayerInfo(PoolingType type)
      : pool_type(type), stride(1, 1, 1), is_global_pooling(true) {}

  PoolingType pool_type = PoolingType::MAX;
  Size3D pool_size;
  Size3D stride;
  Padding3D padding;
  bool exclude_padding = false;
  bool is_global_pooling = false;
  bool fp_mixed_precision = false;
  DimensionRoundingType round_type = DimensionRoundingType::FLOOR;
};

/// `x / (kappa + scale_coeff() * sum of squares) ^ beta`.
class NormalizationLayerInfo {
 public:
  NormalizationLayerInfo(NormType type, uint32_t norm_size = 5, float alpha = 0.0001F,
                         float beta = 0.5F, float kappa = 1, bool is_scaled = true)
      : type_(type),
        size_(norm_size),
        alpha_(alpha),
        beta_(beta),
        kappa_(kappa),
        is_scaled_(is_scaled) {}

  NormType type() const { return type_; }
  uint32_t norm_size() const { return size_; }
  float alpha() const { return alpha_; }
  float beta() const { return beta_; }
  float kappa() const { return kappa_; }
  bool is_scaled() const { return is_scaled_; }
  bool is_cross_map() const { return type_ == NormType::CROSS_MAP; }
  bool is_in_map() const { return !is_cross_map(); }
  float scale_coeff() const {
    if (!is_scaled_) return alpha_;
    return alpha_ / static_cast<float>(type_ == NormType::IN_MAP_2D ? size_ * size_ : size_);
  }

 private:
  NormType type_;
  uint32_t size_;
  float alpha_, beta_, kappa_;
  bool is_scaled_;
};

}  // namespace arm_compute
