#include "common/src/any_quantization.hpp"

#include <algorithm>
#include <utility>

namespace junco::compat {
namespace {

template <class Integer>
bool holds_all(std::span<const std::int32_t> numbers) {
  return std::ranges::all_of(numbers, [](std::int32_t n) { return std::in_range<Integer>(n); });
}

/// The same quantization in a dtype that holds its zero points too.
Encoding roomy(const Encoding& stray) {
  const bool is_near =
      size_of(stray.dtype) == 1 && holds_all<std::int16_t>(stray.quantization.zero_points());
  return {is_near ? DType::i16 : DType::i32, stray.quantization};
}

Term bare(const Term& x) { return x.then(Reinterpret{{x.dtype()}}); }

Term widened(const Term& x) {
  if (!x || !is_stray(x.encoding())) return x;
  const Encoding wide = roomy(x.encoding());
  return bare(x).cast(wide.dtype).then(Reinterpret{wide});
}

Term narrowed(const Term& wide, DType dtype) {
  const Binary saturate = {.overflow = Overflow::saturate, .output = {{dtype}}};
  return bare(wide)
      .then(saturate, {wide.like(0)})
      .then(Reinterpret{{dtype, wide.encoding().quantization}});
}

Term encoded(const Term& real, const Encoding& to) {
  return is_stray(to) ? narrowed(real.as(roomy(to)), to.dtype) : real.as(to);
}

/// An operator that works on what elements mean, taken apart.
struct Calculation {
  Op on_floats;
  std::optional<Encoding> output;
};

template <class First, class... Others>
std::optional<Calculation> calculation_among(const Op& op) {
  if (const First* given = op.as<First>()) {
    First plain = *given;
    plain.output = Encoding{DType::f32};
    return Calculation{plain, given->output};
  }
  if constexpr (sizeof...(Others) > 0) return calculation_among<Others...>(op);
  return {};
}

std::optional<Calculation> calculation_of(const Op& op) {
  if (const auto* how = op.as<Quantize>()) return Calculation{Unary{}, how->to};
  if (const auto* how = op.as<Dequantize>()) return Calculation{Unary{}, Encoding{how->to}};
  if (op.as<Compare>() != nullptr) return Calculation{op, Encoding{DType::boolean}};
  if (op.as<Resize>() != nullptr) return Calculation{op, {}};
  return calculation_among<Unary, Binary, Multiply, Conv, ConvTranspose, MatMul, Pool, Softmax,
                           Reduce, Accumulate, ScatterNd, ScatterElements>(op);
}

/// A product's plain bias counts in units of the factors' scales.
Term real_bias(const std::vector<Term>& in) {
  const Quantization of_weights = in[1].encoding().quantization;
  std::vector<float> units(of_weights.scales().begin(), of_weights.scales().end());
  for (float& unit : units) unit *= in[0].encoding().quantization.scale();
  return in[2].real() * Term(in[2].emitter(), Tensor::of<float>({std::ssize(units)}, units));
}

std::vector<Term> applied(const Op& op, const std::vector<Term>& in) {
  return in[0].then_all(op, std::vector<ValueId>(in.begin() + 1, in.end()));
}

std::vector<Term> calculated(const Calculation& how, std::vector<Term> in) {
  const Op& op = how.on_floats;
  const bool is_product =
      op.as<Conv>() != nullptr || op.as<ConvTranspose>() != nullptr || op.as<MatMul>() != nullptr;
  if (is_product && in.size() > 2 && in[2] && !in[2].encoding().quantization) in[2] = real_bias(in);
  const bool is_onto_zeros = op.as<ScatterNd>() != nullptr && op.as<ScatterNd>()->onto_zeros;
  const Encoding result = how.output.value_or(in[is_onto_zeros ? 2 : 0].encoding());
  for (Term& x : in) {
    if (x && x.encoding().quantization) x = widened(x).real();
  }
  std::vector<Term> results = applied(op, in);
  results[0] = encoded(results[0], result);
  return results;
}

/// For an operator that only picks elements or counts them.
std::vector<Term> picked(const Op& op, std::vector<Term> in, DType dtype) {
  for (Term& x : in) x = widened(x);
  std::vector<Term> results = applied(op, in);
  for (Term& y : results) {
    if (y.encoding().quantization) y = narrowed(y, dtype);
  }
  return results;
}

}  // namespace

bool is_stray(const Encoding& encoding) {
  const std::span<const std::int32_t> zero_points = encoding.quantization.zero_points();
  switch (encoding.dtype) {
    case DType::u8: return !holds_all<std::uint8_t>(zero_points);
    case DType::i8: return !holds_all<std::int8_t>(zero_points);
    case DType::u16: return !holds_all<std::uint16_t>(zero_points);
    case DType::i16: return !holds_all<std::int16_t>(zero_points);
    default: return false;
  }
}

TensorType storable(TensorType type) {
  if (is_stray(type.encoding())) type.quantization = {};
  return type;
}

std::optional<compose::Results> add_with_strays(const Emitter& emitter, const Op& op,
                                                List<ValueId> operands) {
  std::vector<Term> in;
  for (const ValueId id : operands) in.push_back(id == no_value ? Term() : Term(emitter, id));
  const auto stray =
      std::ranges::find_if(in, [](const Term& x) { return x && is_stray(x.encoding()); });
  const std::optional<Calculation> how = calculation_of(op);
  if (stray == in.end() && !(how && how->output && is_stray(*how->output))) return {};
  const std::vector<Term> results = how ? calculated(*how, in) : picked(op, in, stray->dtype());
  return compose::Results(results.begin(), results.end());
}

Encoding encoding_with(DType dtype, float scale, std::int32_t zero_point) {
  if (!(scale < 0)) return {dtype, {scale, zero_point}};
  const bool is_unsigned = dtype == DType::u8 || dtype == DType::u16;
  const std::int64_t all_ones = is_unsigned ? (std::int64_t{1} << 8 * size_of(dtype)) - 1 : -1;
  require(std::in_range<std::int32_t>(all_ones - zero_point),
          "the zero point {} is too far out for a negative scale", zero_point);
  return {dtype, {-scale, static_cast<std::int32_t>(all_ones - zero_point)}};
}

Term inverted(const Term& x) { return (~bare(x)).then(Reinterpret{x.encoding()}); }

}  // namespace junco::compat
