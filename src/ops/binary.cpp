#include "ops/activation.hpp"
#include "ops/checks.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/quantized.hpp"
#include "ops/rules.hpp"
#include "ops/shapes.hpp"

namespace junco::ops::rules {
namespace {

template <class T>
Types infer_pair(const T& op, Operands in, bool b_may_be_per_axis) {
  check_operands(in, {"a", "b"});
  const Encoding a = in[0].type->encoding();
  Encoding b = in[1].type->encoding();
  check_computable("a", a, {Numbers::floats, Numbers::integers, Numbers::quantized});
  if (a.quantization) {
    if (b_may_be_per_axis && b.quantization.axis() && b.quantization.block_size() == 0) {
      b.quantization = {b.quantization.scale(), b.quantization.zero_point()};
    }
    check_computable("b", b, {Numbers::quantized});
  } else {
    check(a == b, "b must be {} like a, not {}", a, b);
  }
  const Encoding result = result_encoding(a, op.output);
  check_function(op.activation, result);
  return {with_shape(result, broadcast(in[0].type->shape, in[1].type->shape))};
}

/// Stores `element(i, j)` for the offsets in `a` and `b` that broadcasting brings together.
template <class Element>
void generate_pairs(Tensors in, const Tensor& y, const Element& element) {
  const Ints a_offsets = broadcast_offsets(in[0].shape(), y.shape());
  const Ints b_offsets = broadcast_offsets(in[1].shape(), y.shape());
  generate(y, [&](std::int64_t i) { return element(a_offsets[i], b_offsets[i]); });
}

/// Stores `function(a, b)` of wide numbers. A double's sum or product of two narrower floats rounds
/// to the same value as their own would.
template <class Function>
void combine_plain(Tensors in, const Tensor& y, const Function& function) {
  visit_wide(y.dtype(), [&]<class T>(T) {
    const std::vector<T> a = load<T>(in[0]);
    const std::vector<T> b = load<T>(in[1]);
    generate_pairs(in, y, [&](std::int64_t i, std::int64_t j) { return function(a[i], b[j]); });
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

template <class T>
T compute(BinaryKind kind, T a, T b) {
  switch (kind) {
    case BinaryKind::add: return plus(a, b);
    case BinaryKind::subtract: return minus(a, b);
    case BinaryKind::minimum: return lesser(a, b);
    case BinaryKind::maximum: return greater(a, b);
    case BinaryKind::prelu: break;
  }
  return a < T{} ? times(a, b) : a;
}

std::int64_t compute_quantized(BinaryKind kind, Scaled a, Scaled b, const Quantizer& to) {
  if (kind == BinaryKind::add || kind == BinaryKind::subtract) {
    return to.round(compute(kind, a.times(rescale_multiplier(a.scale, to.scale)),
                            b.times(rescale_multiplier(b.scale, to.scale))));
  }
  return to.quantize(compute(kind, a.times(a.scale), b.times(b.scale)));
}

}  // namespace

template <>
Types infer(const Binary& op, Operands in) {
  return infer_pair(op, in, op.kind == BinaryKind::prelu);
}

template <>
void reference(const Binary& op, Tensors in, Tensors out) {
  if (out[0].quantization()) {
    combine_quantized(in, out[0], [&](Scaled a, Scaled b, const Quantizer& to) {
      return compute_quantized(op.kind, a, b, to);
    });
  } else {
    combine_plain(in, out[0], [&](auto a, auto b) { return compute(op.kind, a, b); });
  }
  activate(op.activation, out[0]);
}

template <>
Types infer(const Multiply& op, Operands in) {
  return infer_pair(op, in, false);
}

template <>
void reference(const Multiply& op, Tensors in, Tensors out) {
  if (out[0].quantization()) {
    combine_quantized(in, out[0], [](Scaled a, Scaled b, const Quantizer& to) {
      return to.requantize(a.steps * b.steps, product_multiplier(a.scale, b.scale, to.scale));
    });
  } else {
    combine_plain(in, out[0], [](auto a, auto b) { return times(a, b); });
  }
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
