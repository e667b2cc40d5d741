#include "arm_compute/src/stored_arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "arm_compute/src/builder.hpp"
#include "compose/movement.hpp"

namespace arm_compute::detail {
namespace {

/// The greatest distance of an 8-bit value from its zero point.
constexpr std::int64_t byte_reach = 255;

void require_formula(bool exists) {
  require<Unsupported>(exists, "the operator needs its quantization beforehand");
}

/// `function(x)`, for a function of each element that is too slow to take for each. It is taken
/// for every byte instead, and the elements look their results up.
Term through_table(const Term& x, const std::function<Term(const Term&)>& function) {
  constexpr int bytes = 256;
  if (size_of(x.dtype()) > 1 || x.known_shape().elements() <= bytes) return function(x);
  const Term table = function(Term::list(x.emitter(), axes_below(bytes)).cast(x.dtype()));
  return table.then(Gather{}, {x.cast(DType::u8).cast(DType::i32)});
}

/// In float64, where no device or rewrite approximates it. The rounded result is float32's own.
Term exact_quotient(const Term& a, const Term& b) {
  return (a.cast(DType::f64) / b.cast(DType::f64)).cast(DType::f32);
}

/// The sums of a transposed convolution of images, as those of a Conv that gives each pixel a whole
/// block of results. With a stride of 2, result `2q + r` is the sum over `t` of input `q - t` times
/// tap `2t + r`: so each `r` is an output channel, whose filter is those taps in reverse.
Term transposed_sums(const ConvTranspose& op, const Term& x, const Term& weights,
                     const Term& x_zero, const Term& weights_zero, const Shape& result) {
  require_formula(weights_zero.known_shape().elements() == 1);
  const Shape w = weights.known_shape();
  const Ints& strides = op.strides;
  const Ints taps = {(w[1] - 1) / strides[0] + 1, (w[2] - 1) / strides[1] + 1};
  const Pad to_whole_strides = {
      {0, 0, 0, taps[0] * strides[0] - w[1], 0, taps[1] * strides[1] - w[2], 0, 0}};
  const Term phases = weights.then(to_whole_strides, {no_value, weights_zero})
                          .reshape({w[0], taps[0], strides[0], taps[1], strides[1], w[3]});
  const Term filters = compose::reverse(phases, Term::list(x.emitter(), {1, 3}))
                           .transpose({2, 4, 0, 1, 3, 5})
                           .reshape({-1, taps[0], taps[1], w[3]});
  const Ints borders = {taps[0] - 1, taps[1] - 1};
  const Term blocks = x.then(Conv{.pads_before = borders, .pads_after = borders},
                             {filters, no_value, x_zero, weights_zero});
  const Shape b = blocks.known_shape();
  const Ints& first = op.pads_before;
  return blocks.reshape({b[0], b[1], b[2], strides[0], -1})
      .transpose({0, 1, 3, 2, 4})
      .reshape({b[0], b[1] * strides[0], b[2] * strides[1], w[0]})
      .then(Slice{
          .begin = first, .end = {first[0] + result[1], first[1] + result[2]}, .axes = {1, 2}});
}

/// Whether it is a constant whose elements are within `bound` of 0.
bool is_known_within(const Term& x, std::int64_t bound) {
  const std::optional<Ints> known = x.known();
  return known && std::ranges::all_of(*known, [&](std::int64_t n) { return std::abs(n) <= bound; });
}

/// What each average divides by, for the spatial positions in row-major order.
Ints divisors_of(const Pool& pool, const Shape& input, const Shape& result) {
  Ints counts = {1};
  for (int i = 0; i < std::ssize(pool.window); ++i) {
    const std::int64_t low = pool.count_padding ? -pool.pads_before[i] : 0;
    const std::int64_t high = input[i + 1] + (pool.count_padding ? pool.pads_after[i] : 0);
    for (const std::int64_t outer : std::exchange(counts, {})) {
      for (std::int64_t place = 0; place < result[i + 1]; ++place) {
        const std::int64_t start = place * pool.strides[i] - pool.pads_before[i];
        const std::int64_t taps = std::min(start + pool.window[i], high) - std::max(start, low);
        counts.push_back(outer * std::max<std::int64_t>(taps, 0));
      }
    }
  }
  return counts;
}

}  // namespace

float Scaling::scale(std::size_t channel) const {
  return source != nullptr ? source->now.scale : encoding.quantization.scales()[channel];
}

Term StoredArithmetic::scale_of(const Scaling& scaling) const {
  return multipliers({}, [=](std::size_t) { return scaling.scale(); });
}

Term StoredArithmetic::zero_point_of(const Scaling& scaling) const {
  const auto& [encoding, source] = scaling;
  if (source != nullptr && is_data_type_quantized_asymmetric(source->stand_in.data_type())) {
    return live_.add_scalar(emitter_, encoding.dtype, [now = &source->now] { return now->offset; });
  }
  // A constant, so that weights are packed once.
  const std::span<const int32_t> each = encoding.quantization.zero_points();
  if (std::ranges::count(each, each[0]) == std::ssize(each)) {
    return Term::scalar(emitter_, encoding.dtype, each[0]);
  }
  return Term(emitter_, junco::Tensor::of<int32_t>({std::ssize(each)}, each)).cast(encoding.dtype);
}

template <class Multiplier>
Term StoredArithmetic::multipliers(const Shape& shape, const Multiplier& multiplier) const {
  return live_.add_operand(emitter_, {DType::f32, shape}, [=](const junco::Tensor& tensor) {
    constexpr float largest = std::numeric_limits<float>::max();
    std::size_t i = 0;
    for (float& m : tensor.mutable_values<float>())
      m = std::clamp(multiplier(i++), -largest, largest);
    return true;
  });
}

Term StoredArithmetic::round(const Term& steps, const Scaling& to) const {
  return steps.then(Quantize{{to.encoding.dtype}}, {steps.like(1), zero_point_of(to)});
}

Term StoredArithmetic::quantize(const Term& real, const Scaling& to) const {
  return real.real().then(Quantize{{to.encoding.dtype}}, {scale_of(to), zero_point_of(to)});
}

Term StoredArithmetic::steps_times(const Stored& x, const Term& factor) const {
  return x.values.then(Dequantize{}, {factor, zero_point_of(x.scaling)});
}

Term StoredArithmetic::dequantize(const Stored& x) const {
  return steps_times(x, scale_of(x.scaling));
}

Term StoredArithmetic::rescaled(const Stored& x, const Scaling& to) const {
  const auto multiplier = [=, from = x.scaling](std::size_t) { return from.scale() / to.scale(); };
  return steps_times(x, multipliers({}, multiplier));
}

Term StoredArithmetic::unary(Unary op, const Stored& x, const Scaling& to) const {
  op.output.reset();
  if (op.kind == UnaryKind::clamp && x.scaling.encoding == to.encoding) {
    const auto bound = [&](float real) {
      return quantize(Term::scalar(emitter_, DType::f32, real), to);
    };
    return x.values.max(bound(op.alpha)).min(bound(op.beta));
  }
  if (op.kind == UnaryKind::clamp || op.kind == UnaryKind::identity) {
    return quantize(dequantize(x).then(op), to);
  }
  return through_table(x.values, [&](const Term& values) {
    return quantize(dequantize({values, x.scaling}).cast(DType::f64).then(op), to);
  });
}

Term StoredArithmetic::binary(BinaryKind kind, const Stored& a, const Stored& b,
                              const Scaling& to) const {
  require_formula(kind != BinaryKind::power);  // that of floats is the machine's own
  if (kind == BinaryKind::add || kind == BinaryKind::subtract) {
    return round(rescaled(a, to).with(kind, rescaled(b, to)), to);
  }
  const Term left = dequantize(a);
  const Term right = dequantize(b);
  return quantize(kind == BinaryKind::divide ? exact_quotient(left, right) : left.with(kind, right),
                  to);
}

Term StoredArithmetic::multiply(float factor, const Stored& a, const Stored& b,
                                const Scaling& to) const {
  require_formula(static_cast<bool>(to.encoding.quantization));
  const Term one = Term::scalar(emitter_, DType::f32, 1);
  const auto multiplier = [=, of_a = a.scaling, of_b = b.scaling](std::size_t) {
    return of_a.scale() * of_b.scale() * factor / to.scale();
  };
  return round(steps_times(a, one) * steps_times(b, one) * multipliers({}, multiplier), to);
}

Term StoredArithmetic::product(const Op& op, const std::vector<Stored>& in, const Shape& shape,
                               const Scaling& to) const {
  const Term x = in[0].values;
  const Term w = in[1].values;
  Term bias = in.size() > 2 ? in[2].values : Term();
  const MatMul* matmul = op.as<MatMul>();
  const std::int64_t depth = matmul != nullptr ? x.known_extent(matmul->transpose_a ? -2 : -1)
                                               : w.known_shape().elements() / w.known_extent(0);
  // Quantized sums are exact, and those of plain bytes wrap in int32.
  const std::int64_t room = INT32_MAX - depth * byte_reach * byte_reach;
  require_formula(size_of(x.dtype()) == 1 && size_of(w.dtype()) == 1 && room >= 0);
  const Term small_bias = bias && is_known_within(bias, room) ? std::exchange(bias, {}) : Term();

  const Term x_zero = zero_point_of(in[0].scaling);
  const Term w_zero = zero_point_of(in[1].scaling);
  Term sums;
  if (matmul != nullptr) {
    sums =
        x.then(MatMul{matmul->transpose_a, matmul->transpose_b}, {w, small_bias, x_zero, w_zero});
  } else if (op.as<Conv>() != nullptr) {
    Conv conv = *op.as<Conv>();
    conv.output.reset();
    sums = x.then(conv, {w, small_bias, x_zero, w_zero});
  } else {
    sums = transposed_sums(*op.as<ConvTranspose>(), x, w, x_zero, w_zero, shape);
    if (small_bias) sums = sums + small_bias;
  }
  if (bias) sums = sums.cast(DType::i64) + bias.cast(DType::i64);

  const auto multiplier = [=, of_x = in[0].scaling, of_w = in[1].scaling](std::size_t channel) {
    return of_x.scale() * of_w.scale(channel) / to.scale();
  };
  const Shape channels = {std::ssize(in[1].scaling.encoding.quantization.scales())};
  return round(sums.real() * multipliers(channels, multiplier), to);
}

Term StoredArithmetic::reduce(const Reduce& op, const Stored& x, const Shape& shape,
                              const Scaling& to) const {
  require_formula(op.kind != ReduceKind::product);
  if (op.kind == ReduceKind::min || op.kind == ReduceKind::max) {
    return round(rescaled({x.values.reduce(op.kind, op.axes, op.keep_axes), x.scaling}, to), to);
  }
  const std::int64_t count = x.values.known_shape().elements() / shape.elements();
  const DType wide = count <= INT32_MAX / UINT16_MAX ? DType::i32 : DType::i64;
  const Term sums = x.values.cast(wide).reduce(ReduceKind::sum, op.axes, op.keep_axes) -
                    zero_point_of(x.scaling).cast(wide) * count;
  const float divisor = op.kind == ReduceKind::mean ? static_cast<float>(count) : 1;
  const auto multiplier = [=, from = x.scaling](std::size_t) {
    return from.scale() / (to.scale() * divisor);
  };
  return round(sums.real() * multipliers({}, multiplier), to);
}

std::vector<Term> StoredArithmetic::max_pool(Pool op, const Stored& x, const Scaling& to) const {
  op.output.reset();
  // Pool takes no plain integers, and any scale finds the same maximum.
  const DType dtype = x.values.dtype();
  std::vector<Term> results = x.values.then(Reinterpret{{dtype, {1, 0}}}).then_all(op);
  results[0] = round(rescaled({results[0].then(Reinterpret{{dtype}}), x.scaling}, to), to);
  return results;
}

// The sums are a depthwise convolution with ones.
Term StoredArithmetic::average_pool(const Pool& op, const Stored& x, const Shape& shape,
                                    const Scaling& to) const {
  const Shape input = x.values.known_shape();
  const int last = input.rank() - 1;
  Conv conv = {.strides = op.strides, .pads_before = op.pads_before, .groups = input[last]};
  Shape filters = input;
  Shape positions = shape;
  filters[0] = input[last];
  filters[last] = positions[0] = positions[last] = 1;
  for (int i = 0; i < std::ssize(op.window); ++i) {
    filters[i + 1] = op.window[i];
    const std::int64_t end = (shape[i + 1] - 1) * op.strides[i] + op.window[i] - op.pads_before[i];
    conv.pads_after.push_back(std::max<std::int64_t>(end - input[i + 1], 0));
  }
  require_formula(size_of(x.values.dtype()) == 1 &&
                  filters.elements() / filters[0] <= INT32_MAX / byte_reach);
  const junco::Tensor ones({DType::i8, filters});
  std::ranges::fill(ones.mutable_values<int8_t>(), 1);
  const Term sums = x.values.then(conv, {Term(emitter_, ones), no_value, zero_point_of(x.scaling)});
  const auto multiplier = [=, from = x.scaling,
                           counts = divisors_of(op, input, shape)](std::size_t position) {
    return from.scale() / (to.scale() * static_cast<float>(counts[position]));
  };
  return round(sums.real() * multipliers(positions, multiplier), to);
}

std::vector<Term> StoredArithmetic::apply(const Op& op, const std::vector<Stored>& in,
                                          const Shape& shape, const Scaling& to) const {
  const Stored& x = in[0];
  if (is_product(op)) return {product(op, in, shape, to)};
  require_formula(!x.scaling.encoding.quantization.axis() && !to.encoding.quantization.axis());
  if (op.as<Quantize>() != nullptr) {
    return {x.scaling.encoding.quantization ? round(rescaled(x, to), to) : quantize(x.values, to)};
  }
  if (op.as<Dequantize>() != nullptr) return {dequantize(x).cast(to.encoding.dtype)};
  if (op.as<Reinterpret>() != nullptr) return {x.values.then(Reinterpret{{to.encoding.dtype}})};
  if (op.as<Compare>() != nullptr) return {dequantize(x).then(op, {dequantize(in[1])})};
  if (const auto* how = op.as<Unary>()) return {unary(*how, x, to)};
  if (const auto* how = op.as<Binary>()) return {binary(how->kind, x, in[1], to)};
  if (const auto* how = op.as<Multiply>()) return {multiply(how->scale, x, in[1], to)};
  if (const auto* how = op.as<Reduce>()) return {reduce(*how, x, shape, to)};
  if (const auto* how = op.as<Pool>()) {
    if (how->kind == PoolKind::max) return max_pool(*how, x, to);
    return {average_pool(*how, x, shape, to)};
  }

  require_formula(
      is_any_of<Reshape, Squeeze, Unsqueeze, Transpose, Concat, Slice, Broadcast, Pad>(op));
  std::vector<ValueId> others;
  for (std::size_t i = 1; i < in.size(); ++i) others.push_back(in[i].values);
  if (op.as<Pad>() != nullptr) {
    others.resize(2, no_value);
    if (others[1] == no_value) others[1] = zero_point_of(x.scaling);
  }
  return {x.values.then(op, others)};
}

}  // namespace arm_compute::detail
