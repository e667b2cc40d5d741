#include "backends/cpu/product/epilogue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {

std::int64_t padded_channels(const Convolution& convolution) {
  constexpr std::int64_t most_lanes = buffer_alignment / 4;
  return round_up(convolution.output_channels(), most_lanes) + most_lanes;
}

Tensor as_float32(const Tensor& tensor) {
  if (!is_float(tensor.dtype()) || tensor.dtype() == DType::f32) return tensor;
  Tensor floats({DType::f32, tensor.shape()});
  ops::store(ops::load<float>(tensor), floats);
  return floats;
}

OwnedEpilogue make_plain_epilogue(const Convolution& convolution) {
  const Tensor arrays({DType::f32, {2, padded_channels(convolution)}});
  // Integer kernels turn the bounds into bytes even if they write sums, so theirs must be finite.
  const kernels::OutputFormat format =
      convolution.is_quantized() ? kernels::OutputFormat{} : output_format(arrays.type());
  return {arrays, {arrays.data(), nullptr, nullptr, format}};
}

OwnedEpilogue make_epilogue(const Convolution& convolution, const Lowering& lowering) {
  OwnedEpilogue epilogue = make_plain_epilogue(convolution);
  float* bias = epilogue.arrays.mutable_values<float>().data();
  float* factors = bias + padded_channels(convolution);
  if (convolution.bias) {
    const Tensor words = as_float32(convolution.bias);
    std::memcpy(bias, words.data(), words.bytes());
  }
  if (convolution.gives_sums) return epilogue;

  const std::vector<float>& slopes = lowering.epilogue().slopes;
  const TensorType& output = lowering.site().output();
  epilogue.view.format = output_format(output, lowering.activation());
  if (convolution.is_quantized()) {
    const float input_scale = convolution.input_type.quantization.scale();
    const float output_scale = output.quantization.scale();
    const std::span<const float> scales = convolution.weights.quantization().scales();
    for (std::int64_t channel = 0; channel < convolution.output_channels(); ++channel) {
      const float scale = scales[scales.size() > 1 ? channel : 0];
      factors[channel] = ops::product_multiplier(input_scale, scale, output_scale);
    }
    epilogue.view.multipliers = factors;
  } else if (!slopes.empty()) {
    std::ranges::copy(slopes, factors);
    epilogue.view.slopes = factors;
  }
  return epilogue;
}

}  // namespace junco::backends::cpu
