#include "ops/products.hpp"

#include "ops/checks.hpp"
#include "ops/quantized.hpp"
#include "ops/shapes.hpp"

namespace junco::ops {
namespace {

void check_quantized_weights(const Encoding& weights, std::optional<int> channel_axis) {
  check_numbers("weights", weights, {Numbers::quantized});
  check<Unsupported>(is_8_bit(weights.dtype), "quantized weights must have 8 bits, not be {}",
                     weights);
  check<Unsupported>(weights.quantization.block_size() == 0,
                     "weights with a scale for each block must be dequantized first");
  const std::optional<int> axis = weights.quantization.axis();
  if (!axis || !channel_axis) return;
  check<Unsupported>(axis == channel_axis,
                     "weights have scales along axis {}, and output channels along axis {}", *axis,
                     *channel_axis);
}

void check_quantized_bias(DType input, DType bias) {
  const bool may_be_wide = !is_8_bit(input);
  check(bias == DType::i32 || (may_be_wide && bias == DType::i64),
        "bias must be {} for {} input, not {}", may_be_wide ? "int32 or int64" : "int32", input,
        bias);
}

template <class T>
void add_bias(std::vector<T>& sums, Tensors in) {
  if (!has(in, 2)) return;
  const std::vector<T> bias = load<T>(in[2]);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = plus(sums[i], bias[i % bias.size()]);
}

}  // namespace

void check_factors(Operands in, std::optional<int> channel_axis) {
  const Encoding input = in[0].type->encoding();
  const Encoding weights = in[1].type->encoding();
  if (input.quantization) {
    check_quantized_weights(weights, channel_axis);
    if (has(in, 2)) check_quantized_bias(input.dtype, in[2].type->dtype);
    return;
  }
  check<Unsupported>(!weights.quantization, "weights of {} must be dequantized for {} input",
                     weights, input);
  check(weights == input, "weights must be {} like the input, not {}", input, weights);
  if (!has(in, 2)) return;
  const Encoding bias = in[2].type->encoding();
  check(bias == input, "bias must be {} like the input, not {}", input, bias);
}

std::int64_t channels_with_bias(Operands in, std::int64_t channels) {
  if (!has(in, 2)) return channels;
  const Shape bias = assume_rank(in[2].type->shape, 1);
  const Shape expected = {channels};
  check(are_compatible(bias, expected), "bias must have shape {}, not {}", expected, bias);
  return merge(channels, bias[0]);
}

void store_sums(std::vector<double> sums, Tensors in, const Tensor& y) {
  add_bias(sums, in);
  store(sums, y);
}

void store_sums(Ints sums, Tensors in, const Tensor& y) {
  add_bias(sums, in);
  if (!y.quantization()) return store(sums, y);

  const Quantizer to(y.type().encoding());
  std::vector<float> multipliers;  // one, or one for each output channel
  for (const float scale : in[1].quantization().scales()) {
    multipliers.push_back(product_multiplier(in[0].quantization().scale(), scale, to.scale));
  }
  const bool wraps = is_8_bit(in[0].dtype());
  generate(y, [&](std::int64_t i) {
    const std::int64_t sum = wraps ? static_cast<std::int32_t>(sums[i]) : sums[i];
    return to.requantize(sum, multipliers[i % std::ssize(multipliers)]);
  });
}

}  // namespace junco::ops
