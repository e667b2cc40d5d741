#pragma once

#include "kernels/attention.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/half.hpp"
#include "kernels/simd/parts.hpp"

// How attention reads keys and values: fetching them early, widening them and packing them.

namespace junco::kernels::JUNCO_ISA {

constexpr std::ptrdiff_t cache_line = 64;

/// The keys `[first, end)`.
struct KeySpan {
  std::int64_t first;
  std::int64_t end;

  JUNCO_INLINE std::int64_t count() const { return end - first; }
  JUNCO_INLINE bool is_empty() const { return end <= first; }
  JUNCO_INLINE KeySpan within(KeySpan other) const {
    return {max(first, other.first), min(end, other.end)};
  }
  /// Starts at a whole vector. A key then has the same lane, whichever others are computed.
  JUNCO_INLINE KeySpan aligned() const { return {first & -lanes, end}; }
};

JUNCO_INLINE std::int64_t in_whole_vectors(std::int64_t count) {
  return (count + lanes - 1) & -lanes;
}

/// Asks for keys or values that will soon be read, a cache line at a time, so that the memory works
/// all through the arithmetic. No processor follows rows that lie far apart by itself.
struct Fetcher {
  const std::byte* row;
  std::ptrdiff_t row_bytes;
  std::ptrdiff_t stride;
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t pace = cache_line;  ///< how far it moves on for each line that it asks for

  /// From `key` on. Rows that follow each other count as one.
  static JUNCO_INLINE Fetcher of(const KeyRows& rows, const std::byte* data, std::int64_t key = 0) {
    const bool is_one_run = rows.key_stride == rows.row_bytes;
    return {data + key * rows.key_stride, is_one_run ? PTRDIFF_MAX : rows.row_bytes,
            rows.key_stride};
  }
  /// Asks for one line again and again.
  static JUNCO_INLINE Fetcher idle(const void* near) {
    return {static_cast<const std::byte*>(near), 0, 0};
  }

  /// For a reader that asks for the lines of `length` floats in each of its passes over one of
  /// `rows`.
  JUNCO_INLINE Fetcher paced(const KeyRows& rows, std::int64_t length, std::int64_t passes) const {
    const bool is_plain = rows.dtype == DType::f32 && passes == 1;
    const std::int64_t asked = 4 * length * passes;
    return {row, row_bytes, stride, offset,
            is_plain ? cache_line : (cache_line * rows.row_bytes + asked - 1) / asked};
  }

  template <int Lines>
  JUNCO_INLINE void fetch() {
    JUNCO_UNROLL
    for (int i = 0; i < Lines; ++i) __builtin_prefetch(row + offset + i * cache_line);
    offset += Lines * pace;
    if (offset >= row_bytes) {
      offset = 0;
      row += stride;
    }
  }
};

/// Float32 keys or values. Strides count floats.
struct FloatRows {
  const float* data;
  std::ptrdiff_t key_stride;
  std::ptrdiff_t element_stride;
};

/// A vector of a row's numbers from number `i` on, of which `count` exist.
template <DType Type>
JUNCO_INLINE F32 read_numbers(const std::byte* row, std::int64_t i, std::ptrdiff_t count) {
  if constexpr (Type == DType::f32) {
    return load_floats(row + 4 * i, count);
  } else if constexpr (Type == DType::i8) {
    return ByteReader({.flip = 128, .zero_point = 128}).read(row + i, count);
  } else if constexpr (Type == DType::u8) {
    const I32 bytes = ByteReader({}).read_integers(row + i / 2, count / 2);
    const I32 twice = shuffle_by<EachTwice>(bytes, bytes);
    return convert<F32>(((lane_numbers() & 1) == 0 ? twice & 15 : twice >> 4) - 8);
  } else {
    Halves halves{};
    if (count >= lanes) {
      halves = load<Halves>(row + 2 * i);
    } else {
      const U8 bytes = load_first_bytes(row + 2 * i, 2 * count);
      halves = load<Halves>(&bytes);
    }
    return Type == DType::f16 ? from_float16(halves) : from_bfloat16(halves);
  }
}

/// Copies dense rows of `length` numbers to `to`, as floats in whole vectors.
__attribute__((noinline)) inline FloatRows stage(const KeyRows& rows, KeySpan span,
                                                 std::int64_t length, float* to) {
  const std::ptrdiff_t stride = in_whole_vectors(length);
  const bool is_one_run = stride == length && rows.key_stride == rows.row_bytes;
  const auto widen = [&, key_stride = rows.key_stride]<DType Type>() JUNCO_INLINE_LAMBDA {
    const std::byte* row = rows.data + span.first * key_stride;
    for (std::int64_t key = 0; key < (is_one_run ? 1 : span.count()); ++key, row += key_stride) {
      for_each_part(is_one_run ? span.count() * length : length,
                    [&]<int Vectors>(std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
                      JUNCO_UNROLL
                      for (int v = 0; v < Vectors; ++v, i += lanes)
                        store(to + key * stride + i, read_numbers<Type>(row, i, n / Vectors));
                    });
    }
  };
  switch (rows.dtype) {
    case DType::f16: widen.template operator()<DType::f16>(); break;
    case DType::bf16: widen.template operator()<DType::bf16>(); break;
    case DType::i8: widen.template operator()<DType::i8>(); break;
    case DType::u8: widen.template operator()<DType::u8>(); break;
    default: widen.template operator()<DType::f32>();
  }
  return {to, stride, 1};
}

/// The span's rows as floats: where they lie if they can be, and else in `staged`.
JUNCO_INLINE FloatRows as_floats(const KeyRows& rows, KeySpan span, std::int64_t length,
                                 float* staged) {
  if (rows.dtype != DType::f32) return stage(rows, span, length, staged);
  return {reinterpret_cast<const float*>(rows.data + span.first * rows.key_stride),
          rows.key_stride / 4, rows.element_stride};
}

/// The span's keys as floats, and then zeros up to `count` keys, all in whole pieces if they are
/// dense.
JUNCO_INLINE FloatRows filled_keys(const AttentionArgs& args, KeySpan span, std::int64_t count) {
  if (args.keys.row_bytes == 0 || (span.count() == count && args.depth % 4 == 0)) {
    return as_floats(args.keys, span, args.depth, args.staged);
  }
  const FloatRows keys = stage(args.keys, span, args.depth, args.staged);
  for (std::int64_t i = span.count() * keys.key_stride; i < count * keys.key_stride; i += lanes) {
    store(args.staged + i, F32{});
  }
  return keys;
}

/// Four elements of each of `lanes` dense rows, as four vectors with a row in each lane.
JUNCO_INLINE void load_across(const float* from, std::ptrdiff_t stride, F32 (&across)[4]) {
  F32 rows[4];
  JUNCO_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto* first = reinterpret_cast<const std::byte*>(from + i * stride);
    asm("" : "+r"(first));  // or g++ 12 keeps each row's address through the loop, on the stack
    rows[i] = bits_as<F32>(load_pieces(first, 4 * stride * 4));
  }
  const F32 low[] = {zip_pieces<0>(rows[0], rows[2]), zip_pieces<0>(rows[1], rows[3])};
  const F32 high[] = {zip_pieces<1>(rows[0], rows[2]), zip_pieces<1>(rows[1], rows[3])};
  across[0] = zip_pieces<0>(low[0], low[1]);
  across[1] = zip_pieces<1>(low[0], low[1]);
  across[2] = zip_pieces<0>(high[0], high[1]);
  across[3] = zip_pieces<1>(high[0], high[1]);
}

constexpr std::ptrdiff_t panel_width = 2 * lanes;

/// One vector's columns of a matrix, `count` of which exist, as the rows of a panel.
__attribute__((noinline)) inline void pack_vector(const float* from, std::ptrdiff_t row_stride,
                                                  std::ptrdiff_t column_stride, std::int64_t rows,
                                                  std::ptrdiff_t count, float* to) {
  std::int64_t row = 0;
  for (; column_stride == 1 && row < rows; ++row) {
    store(to + row * panel_width, load_floats(from + row * row_stride, count));
  }
  for (; row_stride == 1 && count == lanes && row + 4 <= rows; row += 4) {
    F32 across[4];
    load_across(from + row, column_stride, across);
    JUNCO_UNROLL
    for (int i = 0; i < 4; ++i) store(to + (row + i) * panel_width, across[i]);
  }
  for (; row < rows; ++row) {
    store(to + row * panel_width, F32{});
    for (std::ptrdiff_t i = 0; i < count; ++i)
      to[row * panel_width + i] = from[row * row_stride + i * column_stride];
  }
}

}  // namespace junco::kernels::JUNCO_ISA
