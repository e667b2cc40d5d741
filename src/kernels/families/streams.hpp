#pragma once

#include "kernels/formats.hpp"
#include "kernels/simd/math.hpp"

// Reading and writing runs of floats or quantized bytes as vectors of floats, so that a kernel is
// written once for both. A `count` that is known to be whole vectors costs no test.

namespace junco::kernels::JUNCO_ISA {

/// Up to `lanes` floats, and zeros.
JUNCO_INLINE F32 load_floats(const void* from, std::ptrdiff_t count) {
  return count >= lanes ? load<F32>(from) : bits_as<F32>(load_first_words(from, count * 4));
}

JUNCO_INLINE void store_floats(void* to, F32 value, std::ptrdiff_t count) {
  count >= lanes ? store(to, value) : store_first_words(to, bits_as<I32>(value), count * 4);
}

struct FloatReader {
  static constexpr std::ptrdiff_t element_bytes = 4;

  explicit FloatReader(InputFormat) {}

  static JUNCO_INLINE F32 read(const std::byte* from, std::ptrdiff_t count) {
    return load_floats(from, count);
  }
};

struct ByteReader {
  static constexpr std::ptrdiff_t element_bytes = 1;

  explicit ByteReader(InputFormat format)
      : flip(splat<I32>(int{format.flip})), zero_point(splat<I32>(int{format.zero_point})) {}

  /// Less the zero point.
  JUNCO_INLINE I32 read_integers(const std::byte* from, std::ptrdiff_t count) const {
    if (count >= lanes) return (load_widened(from) ^ flip) - zero_point;
    const U8 bytes = load_first_bytes(from, count);
    return (load_widened(&bytes) ^ flip) - zero_point;
  }

  JUNCO_INLINE F32 read(const std::byte* from, std::ptrdiff_t count) const {
    return convert<F32>(read_integers(from, count));
  }

  I32 flip;
  I32 zero_point;
};

struct FloatWriter {
  static constexpr std::ptrdiff_t element_bytes = 4;

  explicit FloatWriter(const OutputFormat& format)
      : low(splat<F32>(format.low)), high(splat<F32>(format.high)) {}

  /// `count` is more than `Vectors - 1` vectors.
  template <int Vectors>
  JUNCO_INLINE void write(std::byte* to, const F32 (&values)[Vectors], std::ptrdiff_t count) const {
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v, to += vector_bytes) {
      store_floats(to, clamp(values[v], low, high), v + 1 < Vectors ? lanes : count - v * lanes);
    }
  }

  F32 low;
  F32 high;
};

/// Takes real values in steps of the output's scale; none is NaN.
struct ByteWriter {
  static constexpr std::ptrdiff_t element_bytes = 1;

  explicit ByteWriter(const OutputFormat& format)
      : most_steps(splat<F32>(format.high - static_cast<float>(format.zero_point))),
        zero_point(splat<I16>(std::int16_t{format.zero_point})),
        low(splat<U8>(static_cast<std::uint8_t>(format.low))),
        high(splat<U8>(static_cast<std::uint8_t>(format.high))),
        flip(splat<U8>(format.flip)) {}

  /// Up to four vectors, as consecutive bytes.
  template <int Vectors>
  JUNCO_INLINE U8 to_bytes(const F32 (&values)[Vectors]) const {
    F32 steps[4];
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) {
      steps[v] = rounding_takes_any ? values[v % Vectors] : min(values[v % Vectors], most_steps);
    }
    const U8 bytes = max(round_to_bytes(steps, zero_point), low);
    return (rounding_takes_any ? min(bytes, high) : bytes) ^ flip;
  }

  template <int Vectors>
  JUNCO_INLINE void write(std::byte* to, const F32 (&values)[Vectors], std::ptrdiff_t count) const {
    const U8 bytes = to_bytes(values);
    if (count == Vectors * lanes) {
      __builtin_memcpy(to, &bytes, Vectors * lanes);
    } else {
      const U8 in_memory = bytes;
      copy_short(to, &in_memory, count);
    }
  }

  F32 most_steps;
  I16 zero_point;
  U8 low;
  U8 high;
  U8 flip;
};

/// Calls `body.template operator()<Vectors>(first, count)` on consecutive parts of a run: four
/// whole vectors at a time, then one, then what is left.
template <class Body>
JUNCO_INLINE void for_each_part(std::int64_t count, const Body& body) {
  std::int64_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) body.template operator()<4>(i, 4 * lanes);
  for (; i + lanes <= count; i += lanes) body.template operator()<1>(i, lanes);
  if (i < count) body.template operator()<1>(i, (count - i) & (lanes - 1));
}

/// Writes a run whose elements from `i` on, of which `n` are wanted, are `compute(i, n)`.
template <class Writer, class Compute>
JUNCO_INLINE void write_run(const Writer& writer, std::byte* output, std::int64_t count,
                            const Compute& compute) {
  for_each_part(count, [&]<int Vectors>(std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
    F32 values[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) values[v] = compute(i + v * lanes, n / Vectors);
    writer.write(output + i * Writer::element_bytes, values, n);
  });
}

}  // namespace junco::kernels::JUNCO_ISA
