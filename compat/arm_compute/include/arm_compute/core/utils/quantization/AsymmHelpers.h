#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "arm_compute/core/ITensor.h"

// With `calculate_quantized_multiplier` of Utils.h, these fill in a GEMMLowp output stage.

namespace arm_compute {
namespace quantization {

/// Splits a `multiplier` of at least 1 into `*fixed_point / 2^31 * 2^*left_shift`.
Status calculate_quantized_multiplier_greater_than_one(float multiplier, int32_t* fixed_point,
                                                       int32_t* left_shift);

/// Sets the stage's multipliers and shifts, with one for each scale of the weights.
Status calculate_quantized_multipliers(const QuantizationInfo& input,
                                       const QuantizationInfo& weights,
                                       const QuantizationInfo& output,
                                       GEMMLowpOutputStageInfo& stage);
/// The same into two arrays.
void compute_quantized_multipliers_and_shifts(const ITensorInfo* input, const ITensorInfo* weights,
                                              const ITensorInfo* output, int32_t* multipliers,
                                              int32_t* shifts);

std::pair<int, int> get_min_max_values_from_quantized_data_type(DataType type);

/// As `get_quantized_activation_min_max`, or the type's range if the activation is not enabled.
std::tuple<int32_t, int32_t> get_quantized_asymmetric_output_min_max(
    const QuantizationInfo& quantization, const ActivationLayerInfo& activation, DataType type);

}  // namespace quantization
}  // namespace arm_compute
