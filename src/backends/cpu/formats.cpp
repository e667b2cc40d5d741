#include "backends/cpu/formats.hpp"

#include <algorithm>
#include <limits>

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "ops/support/delicate.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {

bool is_per_tensor_int8(const TensorType& type) {
  const float scale = type.quantization.scale();
  return is_8_bit(type.dtype) && is_per_tensor(type.quantization) && scale > 1e-15F &&
         scale < 1e15F;
}

bool are_float32_or_int8(std::initializer_list<TensorType> types) {
  const auto is_float32 = [](const TensorType& type) { return type.dtype == DType::f32; };
  return std::ranges::all_of(types, is_float32) || std::ranges::all_of(types, is_per_tensor_int8);
}

bool kernels_end_in(const Activation& activation, const TensorType& type) {
  if (activation.kind == UnaryKind::identity) return true;
  if (ops::has_subnormal_bound(activation)) return false;
  return activation.kind == UnaryKind::clamp && (is_float(type.dtype) || type.quantization);
}

double pooling_scale(const TensorType& from, const TensorType& to, std::int64_t count) {
  if (!from.quantization) return static_cast<double>(count);
  return ops::mean_multiplier(from.quantization.scale(), to.quantization.scale(), count);
}

kernels::InputFormat input_format(const TensorType& type, DType kernel) {
  const std::uint8_t flip = (type.dtype == DType::i8) != (kernel == DType::i8) ? 0x80 : 0;
  return {flip, static_cast<std::uint8_t>(type.quantization.zero_point() + flip)};
}

kernels::OutputFormat output_format(const TensorType& type, const Activation& activation) {
  const bool is_clamped = activation.kind == UnaryKind::clamp;
  if (!type.quantization) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return {is_clamped ? activation.alpha : -infinity, is_clamped ? activation.beta : infinity, 0,
            0};
  }
  const kernels::InputFormat stored = input_format(type);
  const ops::Quantizer quantizer(type.encoding());
  const auto bound = [&](std::int64_t extreme) {
    return static_cast<float>(ops::apply_quantized(activation, extreme, quantizer, quantizer) +
                              stored.flip);
  };
  return {bound(quantizer.range.min), bound(quantizer.range.max), stored.flip, stored.zero_point};
}

}  // namespace junco::backends::cpu
