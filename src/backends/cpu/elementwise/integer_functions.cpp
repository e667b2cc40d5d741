#include "backends/cpu/elementwise/integer_functions.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>

#include "backends/cpu/cost_model.hpp"
#include "core/dtype.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/exact.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::BinaryArgs;

/// The largest magnitude of an element less its zero point.
double bound_of(const TensorType& type) {
  if (type.dtype == DType::u64) return 0x1p64;
  const IntegerRange range = range_of(type.dtype);
  const double zero_point = type.quantization.zero_point();
  return std::max(zero_point - static_cast<double>(range.min),
                  static_cast<double>(range.max) - zero_point);
}

/// The largest magnitude among the operands and the result, for a kind that has kernels.
double bound_of(BinaryKind kind, double a, double b) {
  switch (kind) {
    case BinaryKind::add:
    case BinaryKind::subtract: return a + b;
    case BinaryKind::prelu: return a * b;
    case BinaryKind::squared_difference: return (a + b) * (a + b);
    default: return std::max(a, b);
  }
}

/// The narrower of int32 and int64 that holds the site's dtypes and magnitudes up to `bound`.
std::optional<DType> type_to_compute_in(const Site& site, double bound) {
  const std::size_t size = std::max(
      {size_of(site.input(0).dtype), size_of(site.input(1).dtype), size_of(site.output().dtype)});
  if (bound < 0x1p31 && size <= 4) return DType::i32;
  if (bound < 0x1p63) return DType::i64;
  return {};
}

bool has_one_plain_dtype(const Site& site) {
  const Encoding result = site.output().encoding();
  return site.input(0).encoding() == result && site.input(1).encoding() == result;
}

/// The conversions to and from int32 or int64, with no kernel between them yet.
BinaryFunction computed_in(DType dtype, Overflow overflow, const Lowering& lowering) {
  const Site site = lowering.site();
  BinaryFunction function{
      .element_bytes = size_of(dtype),
      .cycles = dtype == DType::i32 ? cost::elementwise::in_int32 : cost::elementwise::in_int64};
  // Where the bits are already right, the table has no conversion.
  for (std::size_t i = 0; i < 2; ++i) {
    function.widen[i] = conversion_to(dtype, site.input(i), lowering);
  }
  if (overflow == Overflow::saturate || size_of(site.output().dtype) < size_of(dtype)) {
    function.narrow = conversion_from(dtype, site.output(), lowering);
    function.narrow.constants.saturates = overflow == Overflow::saturate;
  }
  return function;
}

/// For what has no kernel or does not fit in 64 bits: the Exact `formula(a, b)` of one pair at a
/// time.
template <class Formula>
BinaryFunction exact_binary(Overflow overflow, const Lowering& lowering, const Formula& formula) {
  const Site site = lowering.site();
  BinaryFunction function = computed_in(DType::i64, Overflow::wrap, lowering);
  function.cycles = cost::elementwise::scalar_binary;
  function.scalar = [=, a = site.input(0).dtype, b = site.input(1).dtype,
                     result = site.output().dtype](const BinaryArgs& args) {
    for (std::ptrdiff_t at = 0; at < args.count * 8; at += 8) {
      const auto read = [&](const std::byte* array, DType dtype) {
        std::int64_t bits = 0;
        std::memcpy(&bits, array + at, sizeof bits);
        return ops::value_of(bits, dtype);
      };
      const std::uint64_t bits =
          ops::fit(formula(read(args.a, a), read(args.b, b)), result, overflow);
      std::memcpy(args.output + at, &bits, sizeof bits);
    }
  };
  return function;
}

/// For a function whose low bits depend on its operands' low bits alone, when it wraps.
BinaryFunction wrapping_binary(std::string_view variant, const Lowering& lowering) {
  const Site site = lowering.site();
  const auto direct = lowering.find<BinaryArgs>(variant, site.output().dtype);
  if (direct && has_one_plain_dtype(site)) return {.kernel = direct};
  const DType dtype = *type_to_compute_in(site, 0);
  BinaryFunction function = computed_in(dtype, Overflow::wrap, lowering);
  function.kernel = lowering.find<BinaryArgs>(variant, dtype);
  return function;
}

/// The fraction's shift is at most 62, and its value below 2^63.
kernels::IntegerScale integer_scale(const ops::Fraction& fraction, Rounding rounding) {
  if (fraction.is_255th) return {.bias = rounding == Rounding::toward_zero ? 0 : 127};  // no ties
  if (fraction.shift <= 0) return {fraction.numerator * (std::int64_t{1} << -fraction.shift)};
  kernels::IntegerScale scale{fraction.numerator, fraction.shift};
  const std::int64_t half = std::int64_t{1} << (fraction.shift - 1);
  switch (rounding) {
    case Rounding::toward_zero: scale.bias_if_negative = 2 * half - 1; break;
    case Rounding::half_up: scale.bias = half; break;
    case Rounding::half_even: scale.bias = half - 1, scale.bias_if_odd = 1; break;
  }
  return scale;
}

kernels::Kernel<BinaryArgs> find_product(DType first, DType second, DType result,
                                         const ops::Fraction& fraction, const Lowering& lowering) {
  using enum kernels::ScaledProductDescriptor::Divisor;
  const auto divisor = fraction.is_255th ? by_255 : fraction.shift > 0 ? power_of_two : one;
  return lowering.find<BinaryArgs>(kernels::ScaledProductDescriptor{second, result, divisor},
                                   first);
}

/// With no conversion around it. Only the kernels of narrow operands cannot overflow.
std::optional<BinaryFunction> direct_product(const ops::Fraction& fraction,
                                             const Lowering& lowering) {
  const Site site = lowering.site();
  if (fraction.numerator != 1 || fraction.shift < 0 || fraction.shift > 15) return {};
  if (site.input(0).quantization.zero_point() != 0 || site.input(1).quantization.zero_point() != 0)
    return {};
  for (std::size_t i = 0; i < 2; ++i) {
    const DType first = site.input(i).dtype;
    if (size_of(first) > 2) continue;
    const auto kernel =
        find_product(first, site.input(1 - i).dtype, site.output().dtype, fraction, lowering);
    if (kernel) return BinaryFunction{.kernel = kernel, .is_swapped = i == 1};
  }
  return {};
}

std::optional<BinaryFunction> converted_product(const ops::Fraction& fraction, Overflow overflow,
                                                const Lowering& lowering) {
  const Site site = lowering.site();
  const double numerator =
      std::ldexp(std::max(std::abs(fraction.numerator), 1), std::max(-fraction.shift, 0));
  const double product = bound_of(site.input(0)) * bound_of(site.input(1)) * numerator;
  constexpr double room_to_round = 127;
  const std::optional<DType> dtype =
      type_to_compute_in(site, std::max(product + room_to_round, std::ldexp(1, fraction.shift)));
  if (!dtype) return {};
  BinaryFunction function = computed_in(*dtype, overflow, lowering);
  function.kernel = find_product(*dtype, *dtype, *dtype, fraction, lowering);
  return function;
}

}  // namespace

BinaryFunction integer_binary(const Binary& binary, const Lowering& lowering) {
  const Site site = lowering.site();
  const BinaryKind kind = binary.kind;
  const std::string_view variant = junco::name_of(kind);
  const bool is_ring_operation = kind == BinaryKind::add || kind == BinaryKind::subtract ||
                                 kind == BinaryKind::squared_difference ||
                                 kind == BinaryKind::bit_and || kind == BinaryKind::bit_or ||
                                 kind == BinaryKind::bit_xor;
  if (is_ring_operation && binary.overflow == Overflow::wrap)
    return wrapping_binary(variant, lowering);
  if ((kind == BinaryKind::minimum || kind == BinaryKind::maximum) && has_one_plain_dtype(site)) {
    return {.kernel = lowering.find<BinaryArgs>(variant, site.output().dtype)};
  }
  const double bound = bound_of(kind, bound_of(site.input(0)), bound_of(site.input(1)));
  if (const std::optional<DType> dtype = type_to_compute_in(site, bound)) {
    BinaryFunction function = computed_in(*dtype, binary.overflow, lowering);
    function.kernel = lowering.find<BinaryArgs>(variant, *dtype);
    if (function.kernel) return function;
  }
  return exact_binary(binary.overflow, lowering,
                      [=](ops::Int128 a, ops::Int128 b) { return ops::exact_result(kind, a, b); });
}

BinaryFunction integer_binary(const Multiply& multiply, const Lowering& lowering) {
  const ops::Fraction fraction(multiply.scale);
  const bool only_wraps = multiply.scale == 1 && multiply.overflow == Overflow::wrap;
  std::optional<BinaryFunction> function = direct_product(fraction, lowering);
  if (only_wraps && (!function || has_one_plain_dtype(lowering.site())))
    return wrapping_binary("multiply", lowering);
  if (!function) function = converted_product(fraction, multiply.overflow, lowering);
  if (!function) {
    return exact_binary(multiply.overflow, lowering,
                        [=, rounding = multiply.rounding](ops::Int128 a, ops::Int128 b) {
                          return ops::exact_product(a, b, fraction, rounding);
                        });
  }
  function->arithmetic = {.integer_scale = integer_scale(fraction, multiply.rounding),
                          .saturates = multiply.overflow == Overflow::saturate};
  return *function;
}

}  // namespace junco::backends::cpu
