// What the data types can hold, and the numbers that a program gives a quantized output stage.

#include <algorithm>
#include <cmath>

#include "arm_compute/core/utils/quantization/AsymmHelpers.h"
#include "arm_compute/src/data_type.hpp"
#include "common/src/formula.hpp"

namespace arm_compute {
namespace {

using junco::compat::require;

template <class Stored, class Held = Stored>
std::tuple<PixelValue, PixelValue> bounds_of() {
  return {Held{std::numeric_limits<Stored>::lowest()}, Held{std::numeric_limits<Stored>::max()}};
}

}  // namespace

DataType get_underlying_data_type(DataType type) {
  return is_data_type_quantized(type) ? detail::data_type_of({detail::storage_of(type)}) : type;
}

std::tuple<PixelValue, PixelValue> get_min_max(DataType type) {
  switch (detail::storage_of(type)) {
    case junco::DType::i8: return bounds_of<int8_t, int32_t>();
    case junco::DType::u8: return bounds_of<uint8_t, int32_t>();
    case junco::DType::i16: return bounds_of<int16_t, int32_t>();
    case junco::DType::u16: return bounds_of<uint16_t, int32_t>();
    case junco::DType::i32: return bounds_of<int32_t>();
    case junco::DType::u32: return bounds_of<uint32_t>();
    case junco::DType::i64: return bounds_of<int64_t>();
    case junco::DType::u64: return bounds_of<uint64_t>();
    case junco::DType::bf16: return {bfloat16::lowest(), bfloat16::max()};
    case junco::DType::f16: return bounds_of<half>();
    case junco::DType::f32: return bounds_of<float>();
    default: return bounds_of<double>();
  }
}

size_t num_of_elements_in_range(float start, float end, float step) {
  const float count = std::ceil((end - start) / step);
  require(count >= 0 && count < 0x1p62F, "steps of {} do not lead from {} to {}", step, start, end);
  return static_cast<size_t>(count);
}

QuantizationInfo get_softmax_output_quantization_info(DataType input_type, bool is_log) {
  const int lowest = is_data_type_quantized_asymmetric_signed(input_type) ? -128 : 0;
  return is_log ? QuantizationInfo(16.0F / 256, lowest + 255)
                : QuantizationInfo(1.0F / 256, lowest);
}

std::pair<int32_t, int32_t> get_quantized_activation_min_max(const ActivationLayerInfo& activation,
                                                             DataType type,
                                                             UniformQuantizationInfo quantization) {
  const auto stored = [&](float number) -> int32_t {
    if (type == DataType::QASYMM8_SIGNED) return quantize_qasymm8_signed(number, quantization);
    return quantize_qasymm8(number, quantization);
  };
  const int32_t highest = quantization::get_min_max_values_from_quantized_data_type(type).second;
  const ActivationFunction function = activation.activation();
  return {function == ActivationFunction::LU_BOUNDED_RELU ? stored(activation.b())
                                                          : std::min(quantization.offset, highest),
          function == ActivationFunction::RELU ? highest : stored(activation.a())};
}

namespace quantization {

std::pair<int, int> get_min_max_values_from_quantized_data_type(DataType type) {
  require(is_data_type_quantized(type), "{} is not quantized", string_from_data_type(type));
  const auto [lowest, highest] = get_min_max(type);
  return {lowest.get<int32_t>(), highest.get<int32_t>()};
}

std::tuple<int32_t, int32_t> get_quantized_asymmetric_output_min_max(
    const QuantizationInfo& quantization, const ActivationLayerInfo& activation, DataType type) {
  if (!activation.enabled()) return get_min_max_values_from_quantized_data_type(type);
  const ActivationFunction function = activation.activation();
  require(function >= ActivationFunction::RELU && function <= ActivationFunction::LU_BOUNDED_RELU,
          "{} is not a clamp", string_from_activation_func(function));
  return get_quantized_activation_min_max(activation, type, quantization);
}

Status calculate_quantized_multiplier_greater_than_one(float multiplier, int32_t* fixed_point,
                                                       int32_t* left_shift) {
  ARM_COMPUTE_RETURN_ERROR_ON(multiplier < 1);
  ARM_COMPUTE_RETURN_ON_ERROR(calculate_quantized_multiplier(multiplier, fixed_point, left_shift));
  *left_shift = -*left_shift;
  return {};
}

Status calculate_quantized_multipliers(const QuantizationInfo& input,
                                       const QuantizationInfo& weights,
                                       const QuantizationInfo& output,
                                       GEMMLowpOutputStageInfo& stage) {
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(
      input.scale().empty() || weights.scale().empty() || output.scale().empty(),
      "a quantization has no scale");
  const size_t count = weights.scale().size();
  stage.gemmlowp_multipliers.resize(count);
  stage.gemmlowp_shifts.resize(count);
  for (size_t i = 0; i < count; ++i) {
    ARM_COMPUTE_RETURN_ON_ERROR(
        calculate_quantized_multiplier(input.scale()[0] * weights.scale()[i] / output.scale()[0],
                                       &stage.gemmlowp_multipliers[i], &stage.gemmlowp_shifts[i]));
  }
  stage.gemmlowp_multiplier = stage.gemmlowp_multipliers[0];
  stage.gemmlowp_shift = stage.gemmlowp_shifts[0];
  return {};
}

void compute_quantized_multipliers_and_shifts(const ITensorInfo* input, const ITensorInfo* weights,
                                              const ITensorInfo* output, int32_t* multipliers,
                                              int32_t* shifts) {
  ARM_COMPUTE_ERROR_ON_NULLPTR(input, weights, output, multipliers, shifts);
  GEMMLowpOutputStageInfo stage;
  calculate_quantized_multipliers(input->quantization_info(), weights->quantization_info(),
                                  output->quantization_info(), stage)
      .throw_if_error();
  std::ranges::copy(stage.gemmlowp_multipliers, multipliers);
  std::ranges::copy(stage.gemmlowp_shifts, shifts);
}

}  // namespace quantization
}  // namespace arm_compute
