#include "backends/cpu/conv/epilogue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/formats.hpp"
#include "ops/quantized.hpp"

namespace junco::backends::cpu {

OwnedEpilogue make_epilogue(const Convolution& convolution, const PackedWeights& packed,
                            std::uint32_t input_offset, const Lowering& lowering) {
  constexpr std::int64_t most_lanes = buffer_alignment / 4;
  const std::int64_t channels = convolution.output_channels();
  const std::int64_t padded =
      round_up(channels, most_lanes) + most_lanes;  // a group may start anywhere
  const Tensor arrays({DType::f32, {2, padded}});
  auto* bias = static_cast<std::uint32_t*>(arrays.mutable_data());
  float* factors = arrays.mutable_values<float>().data() + padded;
  if (convolution.bias) std::memcpy(bias, convolution.bias.data(), convolution.bias.bytes());

  const Job& job = lowering.job();
  const TensorType& output = lowering.site().output();
  kernels::Epilogue view{bias, nullptr, nullptr, output_format(output, job.activation)};
  if (convolution.is_quantized()) {
    const float input_scale = convolution.input_type.quantization.scale();
    const float output_scale = output.quantization.scale();
    const std::span<const float> scales = convolution.weights.quantization().scales();
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      bias[channel] -= input_offset * packed.sums[channel];
      const float scale = scales[scales.size() > 1 ? channel : 0];
      factors[channel] = ops::product_multiplier(input_scale, scale, output_scale);
    }
    view.multipliers = factors;
  } else if (!job.slopes.empty()) {
    std::ranges::copy(job.slopes, factors);
    view.slopes = factors;
  }
  return {view, arrays};
}

}  // namespace junco::backends::cpu
