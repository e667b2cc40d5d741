#include <algorithm>
#include <cmath>

#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/quantized.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

void check_storage(std::string_view role, const Encoding& encoding) {
  check<Unsupported>(!encoding.quantization || size_of(encoding.dtype) <= 4,
                     "quantized {} must have at most 32 bits, not be {}", role, encoding);
}

/// Checks that `stored` is quantized, or else that the operands quantize it.
void check_parameters(std::string_view role, const Encoding& stored, Operands in) {
  if (!has(in, 1)) {
    check(!has(in, 2), "a zero point needs a scale");
    return check_numbers(role, stored, {Numbers::quantized});
  }
  check_numbers(role, stored, {Numbers::integers});
  check<Unsupported>(size_of(stored.dtype) <= 4,
                     "quantized {} must have at most 32 bits, not be {}", role, stored);
  check_numbers("scale", in[1].type->encoding(), {Numbers::floats});
  if (has(in, 2)) {
    check(in[2].type->encoding() == stored, "the zero point must be {} like the {}, not {}", stored,
          role, in[2].type->encoding());
  }
  const Shape& x = in[0].type->shape;
  for (std::size_t i = 1; has(in, i); ++i) {
    check(are_compatible(broadcast(x, in[i].type->shape), x),
          "operand {} of shape {} does not broadcast to the input's {}", i, in[i].type->shape, x);
  }
}

/// Operand `index` for each element of the input; zeros if it is left out.
template <class T>
std::vector<T> spread_operand(Tensors in, std::size_t index) {
  std::vector<T> each(in[0].elements());
  if (!has(in, index)) return each;
  const std::vector<T> values = load<T>(in[index]);
  const Ints offsets = broadcast_offsets(in[index].shape(), in[0].shape());
  for (std::size_t i = 0; i < each.size(); ++i) each[i] = values[offsets[i]];
  return each;
}

void quantize_by_operands(Tensors in, const Tensor& y) {
  const std::vector<float> reals = load<float>(in[0]);
  const std::vector<float> scales = spread_operand<float>(in, 1);
  const Ints zero_points = spread_operand<std::int64_t>(in, 2);
  const IntegerRange range = range_of(y.dtype());
  generate(y, [&](std::int64_t i) {
    const float steps = reals[i] / scales[i];
    constexpr float far = 0x1p40F;  // beyond any stored value, from any zero point
    const float rounded = std::isnan(steps) ? 0 : std::rint(std::clamp(steps, -far, far));
    return std::clamp(static_cast<std::int64_t>(rounded) + zero_points[i], range.min, range.max);
  });
}

void dequantize_by_operands(Tensors in, const Tensor& y) {
  const Ints stored = load<std::int64_t>(in[0]);
  const std::vector<float> scales = spread_operand<float>(in, 1);
  const Ints zero_points = spread_operand<std::int64_t>(in, 2);
  generate(y, [&](std::int64_t i) {
    return static_cast<float>(stored[i] - zero_points[i]) * scales[i];
  });
}

}  // namespace

template <>
Types infer(const Quantize& op, Operands in) {
  check_operands(in, {"input"}, {"scale", "zero point"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::floats, Numbers::quantized});
  if (has(in, 1)) check_numbers("input", x.encoding(), {Numbers::floats});
  check_parameters("output", op.to, in);
  check_storage("input", x.encoding());
  check_storage("output", op.to);
  return {with_shape(op.to, x.shape)};
}

template <>
void reference(const Quantize&, Tensors in, Tensors out) {
  if (has(in, 1)) return quantize_by_operands(in, out[0]);
  const Quantizers to(out[0].type());
  if (in[0].quantization()) {
    const Ints steps = load_steps(in[0]);
    const Quantizers from(in[0].type());
    generate(out[0], [&](std::int64_t i) {
      const Quantizer target = to[i];
      return target.requantize(steps[i], rescale_multiplier(from[i].scale, target.scale));
    });
  } else {
    const std::vector<float> reals = load<float>(in[0]);
    generate(out[0], [&](std::int64_t i) { return to[i].quantize(reals[i]); });
  }
}

template <>
Types infer(const Dequantize& op, Operands in) {
  check_operands(in, {"input"}, {"scale", "zero point"});
  const TensorType& x = *in[0].type;
  check_parameters("input", x.encoding(), in);
  check_numbers("output", {op.to}, {Numbers::floats});
  check_storage("input", x.encoding());
  return {{op.to, x.shape}};
}

template <>
void reference(const Dequantize&, Tensors in, Tensors out) {
  if (has(in, 1)) return dequantize_by_operands(in, out[0]);
  const Ints stored = load<std::int64_t>(in[0]);
  const Quantizers from(in[0].type());
  generate(out[0], [&](std::int64_t i) { return from[i].dequantize(stored[i]); });
}

}  // namespace junco::ops::rules
