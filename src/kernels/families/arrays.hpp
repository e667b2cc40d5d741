#pragma once

#include "junco/type.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/simd/numbers.hpp"

// Loops over dense arrays of any element types, a vector of `Count` at a time.

namespace junco::kernels::JUNCO_ISA {

/// Less than a vector. Out of line, since some hundred kernels end with it.
__attribute__((noinline)) inline void copy_rest(void* to, const void* from, std::ptrdiff_t bytes) {
  copy_short(to, from, bytes);
}

/// `count` elements, and zeros.
template <class V>
JUNCO_INLINE V load_some(const std::byte* array, std::int64_t first, std::ptrdiff_t count) {
  V value{};
  const std::byte* from = array + first * sizeof value[0];
  if (count * sizeof value[0] == sizeof value) return load<V>(from);
  copy_rest(&value, from, count * sizeof value[0]);
  return value;
}

/// Writes an array whose elements from `i` on, of which `n` are wanted, are `compute(i, n)`.
template <class Compute>
JUNCO_INLINE void write_array(std::byte* output, std::int64_t count, const Compute& compute) {
  using V = decltype(compute(0, 0));
  constexpr std::ptrdiff_t size = sizeof V{}[0];
  constexpr std::ptrdiff_t step = sizeof(V) / size;
  std::int64_t i = 0;
  for (; i + step <= count; i += step) store(output + i * size, compute(i, step));
  if (i == count) return;
  const std::ptrdiff_t rest = (count - i) & (step - 1);
  const V last = compute(i, rest);
  copy_rest(output + i * size, &last, rest * size);
}

/// Writes `function(x)` of each vector of the input.
template <class V, class Args, class Function>
JUNCO_INLINE void transform(const Args& args, const Function& function) {
  write_array(args.output, args.count,
              [&, input = args.input](std::int64_t i, std::ptrdiff_t n)
                  JUNCO_INLINE_LAMBDA { return function(load_some<V>(input, i, n)); });
}

/// Writes `function(a, b)` of each pair of vectors.
template <class A, class B = A, class Function>
JUNCO_INLINE void combine(const BinaryArgs& args, const Function& function) {
  write_array(args.output, args.count,
              [&, a = args.a, b = args.b](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
                return function(load_some<A>(a, i, n), load_some<B>(b, i, n));
              });
}

template <class T>
constexpr T highest = static_cast<Unsigned<sizeof(T)>>(-1) >> (is_signed<T> ? 1 : 0);

/// Turns vectors of `From` into integers that are no wider, by saturating or else by wrapping.
template <class To, class From>
class Narrower {
 public:
  explicit Narrower(bool saturates) {
    constexpr bool has_lower_top = std::uint64_t{highest<To>} < std::uint64_t{highest<From>};
    constexpr From top = has_lower_top ? static_cast<From>(highest<To>) : highest<From>;
    const From high = saturates ? top : highest<From>;
    high_ = splat<Vec<From>>(high);
    if (is_signed<From> && (is_signed<To> || !saturates)) low_ = ~high_;
  }

  JUNCO_INLINE auto operator()(Vec<From> x) const { return resize<To>(min(max(x, low_), high_)); }

 private:
  Vec<From> low_{};
  Vec<From> high_;
};

/// Calls `body(T{}, dtype)` for each integer type.
template <class Body>
void for_each_integer(const Body& body) {
  body(std::int8_t{}, DType::i8);
  body(std::uint8_t{}, DType::u8);
  body(std::int16_t{}, DType::i16);
  body(std::uint16_t{}, DType::u16);
  body(std::int32_t{}, DType::i32);
  body(std::uint32_t{}, DType::u32);
  body(std::int64_t{}, DType::i64);
  body(std::uint64_t{}, DType::u64);
}

}  // namespace junco::kernels::JUNCO_ISA
