#include "ops/binary.hpp"

#include "core/math.hpp"
#include "junco/ops/names.hpp"
#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/exact.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/quantized.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {

template <class T>
T combine_reals(BinaryKind kind, T a, T b) {
  switch (kind) {
    case BinaryKind::add: return a + b;
    case BinaryKind::subtract: return a - b;
    case BinaryKind::minimum: return lesser(a, b);
    case BinaryKind::maximum: return greater(a, b);
    case BinaryKind::prelu: return a < 0 ? a * b : a;
    case BinaryKind::divide: return a / b;
    case BinaryKind::squared_difference: return (a - b) * (a - b);
    case BinaryKind::power: return std::pow(a, b);
    case BinaryKind::floor_divide: return std::floor(a / b);
    case BinaryKind::atan2: return std::atan2(a, b);
    case BinaryKind::modulo: {
      const T rest = std::fmod(a, b);
      if (rest == 0) return std::copysign(rest, b);
      return (rest < 0) != (b < 0) ? rest + b : rest;
    }
    case BinaryKind::remainder: return std::fmod(a, b);
    default: return a;  // the others take no floats
  }
}

template float combine_reals(BinaryKind, float, float);
template double combine_reals(BinaryKind, double, double);

float combine_dequantized(BinaryKind kind, float a, float b) {
  if (kind == BinaryKind::power) return static_cast<float>(math::pow(a, b));
  if (kind == BinaryKind::atan2) return static_cast<float>(math::atan2(a, b));
  return combine_reals(kind, a, b);
}

}  // namespace junco::ops

namespace junco::ops::rules {
namespace {

/// Checks that the operands are numbers of one sort, and gives the result's encoding.
Encoding encoding_of_pair(const Encoding& a, const Encoding& b,
                          const std::optional<Encoding>& output) {
  const Numbers sort = numbers_of(a);
  check_computable("a", a, {sort});
  if (sort == Numbers::floats || sort == Numbers::booleans) {
    check(a == b, "b must be {} like a, not {}", a, b);
  }
  check_computable("b", b, {sort});
  if (sort != Numbers::integers) return result_encoding(a, output);
  if (!output) return size_of(b.dtype) > size_of(a.dtype) ? b : a;
  check_numbers("output", *output, {Numbers::integers});
  return *output;
}

Types broadcast_result(const Encoding& result, const Activation& activation, Operands in) {
  check_function(activation, result);
  return {with_shape(result, broadcast(in[0].type->shape, in[1].type->shape))};
}

/// Stores `element(i, j)` for the offsets in `a` and `b` that broadcasting brings together.
template <class Element>
void generate_pairs(Tensors in, const Tensor& y, const Element& element) {
  const Ints a_offsets = broadcast_offsets(in[0].shape(), y.shape());
  const Ints b_offsets = broadcast_offsets(in[1].shape(), y.shape());
  generate(y, [&](std::int64_t i) { return element(a_offsets[i], b_offsets[i]); });
}

/// Stores `function(a, b)` of doubles for float64, and of floats for the narrower types.
template <class Function>
void combine_floats(Tensors in, const Tensor& y, const Function& function) {
  const auto combine_as = [&]<class T>(T) {
    const std::vector<T> a = load<T>(in[0]);
    const std::vector<T> b = load<T>(in[1]);
    generate_pairs(in, y, [&](std::int64_t i, std::int64_t j) { return function(a[i], b[j]); });
  };
  y.dtype() == DType::f64 ? combine_as(double{}) : combine_as(float{});
}

/// Stores the Exact `function(a, b)` of integers less their zero points, or of booleans.
template <class Function>
void combine_integers(Tensors in, const Tensor& y, Overflow overflow, const Function& function) {
  const std::array operands = {load_steps(in[0]), load_steps(in[1])};
  const auto value = [&](std::size_t side, std::int64_t i) {
    return value_of(operands[side][i], in[side].dtype());
  };
  generate_pairs(in, y, [&](std::int64_t i, std::int64_t j) {
    return fit(function(value(0, i), value(1, j)), y.dtype(), overflow);
  });
}

/// A quantized number: its stored value less the zero point, and its scale.
struct Scaled {
  std::int64_t steps;
  float scale;

  float times(float factor) const { return static_cast<float>(steps) * factor; }
};

/// Stores `function(a, b, quantizer of y)` of Scaled numbers.
template <class Function>
void combine_quantized(Tensors in, const Tensor& y, const Function& function) {
  const Ints a = load_steps(in[0]);
  const Ints b = load_steps(in[1]);
  const float a_scale = in[0].quantization().scale();
  const Quantizers b_quantizers(in[1].type());
  const Quantizer to(y.type().encoding());
  generate_pairs(in, y, [&](std::int64_t i, std::int64_t j) {
    return function(Scaled{a[i], a_scale}, Scaled{b[j], b_quantizers[j].scale}, to);
  });
}

void check_kind(BinaryKind kind, const Encoding& a) {
  using enum BinaryKind;
  const Numbers sort = numbers_of(a);
  const bool is_bitwise = kind == bit_and || kind == bit_or || kind == bit_xor;
  if (sort == Numbers::booleans) {
    check(is_bitwise || kind == minimum || kind == maximum, "{} needs numbers, not {}",
          name_of(kind), a);
  } else if (is_bitwise || kind == shift_left || kind == shift_right) {
    check(sort == Numbers::integers, "{} needs plain integers, not {}", name_of(kind), a);
  } else if (kind == atan2) {
    check(sort != Numbers::integers, "atan2 needs float or quantized values, not {}", a);
  }
}

std::int64_t compute_quantized(BinaryKind kind, Scaled a, Scaled b, const Quantizer& to) {
  if (kind == BinaryKind::add || kind == BinaryKind::subtract) {
    return to.round(combine_reals(kind, a.times(rescale_multiplier(a.scale, to.scale)),
                                  b.times(rescale_multiplier(b.scale, to.scale))));
  }
  return to.quantize(combine_dequantized(kind, a.times(a.scale), b.times(b.scale)));
}

}  // namespace

template <>
Types infer(const Binary& op, Operands in) {
  check_operands(in, {"a", "b"});
  const Encoding a = in[0].type->encoding();
  Encoding b = in[1].type->encoding();
  if (op.kind == BinaryKind::prelu && b.quantization.axis() && b.quantization.block_size() == 0) {
    b.quantization = {b.quantization.scale(), b.quantization.zero_point()};
  }
  check_kind(op.kind, a);
  return broadcast_result(encoding_of_pair(a, b, op.output), op.activation, in);
}

template <>
void reference(const Binary& op, Tensors in, Tensors out) {
  if (out[0].quantization()) {
    combine_quantized(in, out[0], [&](Scaled a, Scaled b, const Quantizer& to) {
      return compute_quantized(op.kind, a, b, to);
    });
  } else if (is_float(out[0].dtype())) {
    combine_floats(in, out[0], [&](auto a, auto b) { return combine_reals(op.kind, a, b); });
  } else {
    combine_integers(in, out[0], op.overflow,
                     [&](Int128 a, Int128 b) { return exact_result(op.kind, a, b); });
  }
  activate(op.activation, out[0]);
}

template <>
Types infer(const Multiply& op, Operands in) {
  check_operands(in, {"a", "b"});
  const Encoding a = in[0].type->encoding();
  check(std::isfinite(op.scale), "scale must be finite, not {}", op.scale);
  check(a.dtype != DType::boolean || op.scale == 1, "scale must be 1 for {}, not {}", a, op.scale);
  const bool counts_steps =
      a.quantization && op.output && numbers_of(*op.output) == Numbers::integers;
  const Encoding usual =
      encoding_of_pair(a, in[1].type->encoding(), counts_steps ? std::nullopt : op.output);
  return broadcast_result(counts_steps ? *op.output : usual, op.activation, in);
}

template <>
void reference(const Multiply& op, Tensors in, Tensors out) {
  if (out[0].quantization()) {
    combine_quantized(in, out[0], [&](Scaled a, Scaled b, const Quantizer& to) {
      return to.requantize(a.steps * b.steps,
                           product_multiplier(a.scale, b.scale, to.scale, op.scale));
    });
  } else if (is_float(out[0].dtype())) {
    combine_floats(in, out[0], [&](auto a, auto b) { return a * b * op.scale; });
  } else {
    const Fraction scale(op.scale);
    combine_integers(in, out[0], op.overflow,
                     [&](Int128 a, Int128 b) { return exact_product(a, b, scale, op.rounding); });
  }
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
