#include "ops/support/products.hpp"

#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/integer_sums.hpp"
#include "ops/support/quantized.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

constexpr std::size_t first_zero_point = 3;

void check_quantized_weights(const Encoding& weights, std::optional<int> channel_axis) {
  check_numbers("weights", weights, {Numbers::quantized});
  check<Unsupported>(size_of(weights.dtype) <= 2,
                     "quantized weights must have 8 or 16 bits, not be {}", weights);
  check<Unsupported>(weights.quantization.block_size() == 0,
                     "weights with a scale for each block must be dequantized first");
  const std::optional<int> axis = weights.quantization.axis();
  if (!axis || !channel_axis) return;
  check<Unsupported>(axis == channel_axis,
                     "weights have scales along axis {}, and output channels along axis {}", *axis,
                     *channel_axis);
}

void check_integer_bias(DType input, DType weights, DType bias) {
  const bool may_be_wide = !is_8_bit(input) || !is_8_bit(weights);
  check(bias == DType::i32 || (may_be_wide && bias == DType::i64),
        "bias must be {} for {} input, not {}", may_be_wide ? "int32 or int64" : "int32", input,
        bias);
}

template <class T>
void add_bias(std::vector<T>& sums, const std::vector<T>& bias) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = plus(sums[i], bias[i % bias.size()]);
}

}  // namespace

Encoding product_encoding(const Encoding& input, const std::optional<Encoding>& output) {
  if (!is_plain_bytes(input)) return result_encoding(input, output);
  Encoding sums = {DType::i32};
  check(output.value_or(sums) == sums, "output must be int32 for plain {} input, not {}", input,
        output.value_or(sums));
  return sums;
}

void check_zero_point(Operands in, std::size_t factor, std::optional<int> axis,
                      std::optional<int> depth_axis) {
  if (!has(in, first_zero_point + factor)) return;
  const TensorType& type = *in[factor].type;
  const TensorType& zero_point = *in[first_zero_point + factor].type;
  check(is_plain_bytes(type.encoding()), "only plain 8-bit operands take zero points, not {}",
        type.encoding());
  check(zero_point.encoding() == type.encoding(),
        "a zero point must be {} like its operand, not {}", type.encoding(), zero_point.encoding());
  const Shape& shape = zero_point.shape;
  if (!shape.is_static() || shape.elements() == 1 || !type.shape.has_rank()) return;
  const int rank = type.shape.rank();
  bool fits = false;
  if (shape.rank() == 1) {
    fits = axis && may_match(shape[0], type.shape[rank + *axis]);
  } else if (depth_axis) {
    fits = shape[shape.rank() + *depth_axis] == 1 &&
           are_compatible(broadcast(shape, type.shape), type.shape);
  }
  check(fits, "zero points of shape {} do not fit an operand of shape {}", shape, type.shape);
}

void check_factors(Operands in, std::optional<int> channel_axis) {
  const Encoding input = in[0].type->encoding();
  const Encoding weights = in[1].type->encoding();
  if (input.quantization) {
    check_quantized_weights(weights, channel_axis);
    if (has(in, 2)) check_integer_bias(input.dtype, weights.dtype, in[2].type->dtype);
    return;
  }
  check<Unsupported>(!weights.quantization, "weights of {} must be dequantized for {} input",
                     weights, input);
  if (is_plain_bytes(input)) {
    check(is_8_bit(weights.dtype), "weights must have 8 bits like the input, not be {}", weights);
    if (has(in, 2)) check_integer_bias(input.dtype, weights.dtype, in[2].type->dtype);
    return;
  }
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

Ints load_factor(Tensors in, std::size_t factor, int axis) {
  Ints steps = load_steps(in[factor]);
  if (in[factor].quantization() || !has(in, first_zero_point + factor)) return steps;
  const Tensor& given = in[first_zero_point + factor];
  Shape shape = given.shape();
  if (given.elements() == 1) shape = {};
  if (shape.rank() == 1) {
    while (shape.rank() < -axis) shape.push_back(1);
  }
  const Ints zero_points = load<std::int64_t>(given);
  const Ints offsets = broadcast_offsets(shape, in[factor].shape());
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] -= zero_points[offsets[i]];
  return steps;
}

void store_sums(std::vector<double> sums, Tensors in, const Tensor& y) {
  if (has(in, 2)) add_bias(sums, load<double>(in[2]));
  store(sums, y);
}

void store_sums(Ints sums, Tensors in, const Tensor& y) {
  if (!y.quantization()) {
    if (has(in, 2)) add_bias(sums, load<std::int64_t>(in[2]));
    return store(sums, y);
  }
  if (has(in, 2)) add_bias(sums, load_bias(in[2], in[0].quantization(), in[1].quantization()));

  const Quantizer to(y.type().encoding());
  std::vector<float> multipliers;  // one, or one for each output channel
  for (const float scale : in[1].quantization().scales()) {
    multipliers.push_back(product_multiplier(in[0].quantization().scale(), scale, to.scale));
  }
  generate(y, [&](std::int64_t i) {
    return to.requantize(sums[i], multipliers[i % std::ssize(multipliers)]);
  });
}

}  // namespace junco::ops
