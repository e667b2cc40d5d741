#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

// Quantized bytes. They never leave their 32-bit lanes, so nothing is shuffled on the way in.

/// The bytes at even and at odd places, less their zero point, as 16-bit numbers.
struct Centred {
  I32 even;
  I32 odd;
};

class Centrer {
 public:
  explicit Centrer(InputFormat format)
      : is_flipped_(format.flip != 0), zero_point_(splat<U16>(std::uint16_t{format.zero_point})) {}

  JUNCO_INLINE Centred operator()(U8 bytes) const {
    auto pairs = bits_as<U16>(bytes);
    if (is_flipped_) pairs ^= 0x8080;
    return {bits_as<I32>((pairs & 0xff) - zero_point_), bits_as<I32>((pairs >> 8) - zero_point_)};
  }

 private:
  bool is_flipped_;
  U16 zero_point_;
};

/// Vector `k` holds byte `k` of each lane where Centred has it, and zero in the other half.
struct Factors {
  I32 of_byte[4];
};

JUNCO_INLINE Factors factors_of(const Centred& b) {
  return {{b.even & 0xffff, b.odd & 0xffff, b.even & ~0xffff, b.odd & ~0xffff}};
}

void to_factors(const ConvertArgs& args) {
  const Centrer centre(args.format);
  for (std::int64_t i = 0; i < args.count; i += vector_bytes) {
    const U8 bytes = load_some<U8>(args.input, i, min<std::int64_t>(args.count - i, vector_bytes));
    const Factors factors = factors_of(centre(bytes));
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) store(args.output + 4 * i + k * vector_bytes, factors.of_byte[k]);
  }
}

/// Rounds four vectors of steps, of which vector `k` gives byte `k` of each lane.
class Rounder {
 public:
  explicit Rounder(const OutputFormat& format)
      : zero_point_(splat<I16>(std::int16_t{format.zero_point})),
        low_(splat<U8>(static_cast<std::uint8_t>(format.low))),
        high_(splat<U8>(static_cast<std::uint8_t>(format.high))),
        is_clamped_(format.low > 0 || format.high < 255),
        is_flipped_(format.flip != 0) {}

  /// The vector units are the limit, so a branch that saves one of their instructions is a gain.
  JUNCO_INLINE U8 operator()(const F32 (&steps)[4]) const {
    U8 bytes = round_to_words(steps, zero_point_);
    if (is_clamped_) bytes = min(max(bytes, low_), high_);
    if (is_flipped_) bytes ^= 0x80;
    return bytes;
  }

 private:
  I16 zero_point_;
  U8 low_;
  U8 high_;
  bool is_clamped_;
  bool is_flipped_;
};

/// Reads bytes as floats, less their zero point and times a scale. A byte is set into the fraction
/// of a float that is so large that it counts in ones there, and a subtraction leaves it exactly.
class Scaler {
 public:
  JUNCO_INLINE Scaler(InputFormat format, float scale) : scale_(splat<F32>(scale)) {
    JUNCO_UNROLL
    for (int k = 0; k < 2; ++k) {
      const float large = k == 0 ? 0x1p23F : 0x1p15F;
      marks_[k] = splat<U32>(bits_as<std::uint32_t>(large) | std::uint32_t{format.flip} << 8 * k);
      offsets_[k] = splat<F32>(large + static_cast<float>(format.zero_point));
    }
  }

  /// Of byte `k` of each lane.
  JUNCO_INLINE F32 operator()(U8 bytes, int k) const {
    const U32 words = k < 2 ? bits_as<U32>(bytes) : bits_as<U32>(bytes) >> 16;
    const U32 marked = (words & 0xffU << 8 * (k % 2)) ^ marks_[k % 2];
    return (bits_as<F32>(marked) - offsets_[k % 2]) * scale_;
  }

 private:
  F32 scale_;
  U32 marks_[2];
  F32 offsets_[2];
};

template <int SignOfB>
void add_bytes(const BinaryArgs& args) {
  const Arithmetic& arithmetic = *args.arithmetic;
  const Scaler scale_a(arithmetic.a_format, arithmetic.a_scale);
  const Scaler scale_b(arithmetic.b_format, arithmetic.b_scale * SignOfB);
  const Rounder round(arithmetic.format);
  combine<U8>(args, [&](U8 a, U8 b) JUNCO_INLINE_LAMBDA {
    F32 steps[4];
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) steps[k] = scale_a(a, k) + scale_b(b, k);
    return round(steps);
  });
}

template <bool HasFactors>
void multiply_bytes(const BinaryArgs& args) {
  const Centrer centre_a(args.arithmetic->a_format);
  const Centrer centre_b(args.arithmetic->b_format);
  const auto scale = splat<F32>(args.arithmetic->scale);
  const Rounder round(args.arithmetic->format);
  const auto compute = [&, a = args.a, b = args.b](std::int64_t i,
                                                   std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
    const Centred x = centre_a(load_some<U8>(a, i, n));
    const Factors own = HasFactors ? Factors{} : factors_of(centre_b(load_some<U8>(b, i, n)));
    F32 steps[4];
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) {
      const I32 factor = HasFactors ? load<I32>(b + 4 * i + k * vector_bytes) : own.of_byte[k];
      steps[k] = convert<F32>(multiply_halves(k % 2 == 0 ? x.even : x.odd, factor)) * scale;
    }
    return round(steps);
  };
  write_array(args.output, args.count, compute);
}

// Plain integers. Each form divides a vector of products, and rounds.

template <class T>
struct Whole {
  explicit Whole(const IntegerScale&) {}

  JUNCO_INLINE Vec<T> operator()(Vec<T> product) const { return product; }
};

template <class T>
struct Shifted {
  using V = Vec<T>;

  explicit Shifted(const IntegerScale& scale)
      : shift(scale.shift),
        fraction(splat<V>(static_cast<T>((std::int64_t{1} << shift) - 1))),
        bias(splat<V>(static_cast<T>(scale.bias))),
        bias_if_negative(splat<V>(static_cast<T>(scale.bias_if_negative))),
        bias_if_odd(splat<V>(static_cast<T>(scale.bias_if_odd))) {}

  /// The biases go on the fraction alone, since the product has no room for them.
  JUNCO_INLINE V operator()(V product) const {
    const V floor = product >> shift;
    V rest = (product & fraction) + bias + (floor & bias_if_odd);
    if constexpr (is_signed<T>) rest += (product < 0) & bias_if_negative;
    return floor + (rest >> shift);
  }

  int shift;
  V fraction;
  V bias;
  V bias_if_negative;
  V bias_if_odd;
};

template <class T>
struct By255 {
  explicit By255(const IntegerScale& scale) : bias(splat<Vec<T>>(static_cast<T>(scale.bias))) {}

  JUNCO_INLINE Vec<T> operator()(Vec<T> product) const {
    if constexpr (is_signed<T>) return (product + (product < 0 ? -bias : bias)) / 255;
    return (product + bias) / 255;
  }

  Vec<T> bias;
};

template <template <class> class Form, class A, class B, class Product, class Result>
void scaled_product(const BinaryArgs& args) {
  constexpr std::size_t count = vector_bytes / sizeof(Product);
  const IntegerScale& scale = args.arithmetic->integer_scale;
  const Form<Product> divide(scale);
  const auto numerator = splat<Vec<Product>>(static_cast<Product>(scale.numerator));
  const Narrower<Result, Product> narrow(args.arithmetic->saturates);
  combine<Vec<A, count>, Vec<B, count>>(args, [&](auto a, auto b) JUNCO_INLINE_LAMBDA {
    if constexpr (sizeof(A) == sizeof(Product)) {
      return divide(a * b * numerator);
    } else {
      return narrow(divide(resize<Product>(a) * resize<Product>(b)));
    }
  });
}

template <class... Types>
void add_scaled_products(Registry& registry, DType first, DType second, DType result) {
  using enum ScaledProductDescriptor::Divisor;
  const auto add = [&](auto divisor, void (*kernel)(const BinaryArgs&)) {
    add_kernel(registry, ScaledProductDescriptor{second, result, divisor}, first, kernel);
  };
  add(one, scaled_product<Whole, Types...>);
  add(power_of_two, scaled_product<Shifted, Types...>);
  add(by_255, scaled_product<By255, Types...>);
}

}  // namespace

void add_multiply(Registry& registry) {
  add_kernel(registry, "quantized_add", DType::u8, add_bytes<1>);
  add_kernel(registry, "quantized_subtract", DType::u8, add_bytes<-1>);
  add_kernel(registry, "quantized_multiply", DType::u8, multiply_bytes<false>);
  add_kernel(registry, "quantized_multiply_factors", DType::u8, multiply_bytes<true>);
  add_kernel(registry, "to_factors", DType::u8, to_factors);

  using std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint8_t;
  add_scaled_products<uint8_t, uint8_t, uint16_t, uint8_t>(registry, DType::u8, DType::u8,
                                                           DType::u8);
  add_scaled_products<int16_t, int16_t, int32_t, int16_t>(registry, DType::i16, DType::i16,
                                                          DType::i16);
  add_scaled_products<int32_t, int32_t, int32_t, int32_t>(registry, DType::i32, DType::i32,
                                                          DType::i32);
  add_scaled_products<int64_t, int64_t, int64_t, int64_t>(registry, DType::i64, DType::i64,
                                                          DType::i64);
  add_scaled_products<uint8_t, uint8_t, uint16_t, int16_t>(registry, DType::u8, DType::u8,
                                                           DType::i16);
  add_scaled_products<int16_t, int16_t, int32_t, int32_t>(registry, DType::i16, DType::i16,
                                                          DType::i32);
  add_scaled_products<int16_t, uint8_t, int32_t, int16_t>(registry, DType::i16, DType::u8,
                                                          DType::i16);
}

}  // namespace junco::kernels::JUNCO_ISA
