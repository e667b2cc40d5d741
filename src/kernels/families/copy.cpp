#include "kernels/copy.hpp"

#include "kernels/families/family.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int cache_line_bytes = 64;
constexpr std::int64_t chunks_ahead = 8;
// From here on the C library's copy repays its call.
constexpr std::ptrdiff_t long_chunk = 1024;
// A row of fewer chunks spends longer on its loop than on copying.
constexpr std::int64_t short_row = 8;
// The rows that are worked on together, whose cache lines are each used more than once.
constexpr std::int64_t band_rows = 64;

/// The same copy, with its two loops exchanged.
JUNCO_INLINE CopyArgs exchanged(const CopyArgs& a) {
  return {a.input, a.input_row_stride, a.output,       a.output_row_stride, a.rows, a.chunk_bytes,
          a.count, a.input_stride,     a.output_stride};
}

JUNCO_INLINE CopyArgs band_from(CopyArgs args, std::int64_t row) {
  args.input += row * args.input_row_stride;
  args.output += row * args.output_row_stride;
  args.rows = min(args.rows - row, band_rows);
  return args;
}

template <class CopyChunk>
JUNCO_INLINE void for_each_chunk(CopyArgs args, const CopyChunk& copy_chunk) {
  for (std::int64_t row = 0; row < args.rows; ++row) {
    std::byte* to = args.output + row * args.output_row_stride;
    const std::byte* from = args.input + row * args.input_row_stride;
#pragma GCC unroll 2
    for (std::int64_t i = 0; i < args.count; ++i) {
      copy_chunk(to + i * args.output_stride, from + i * args.input_stride);
    }
  }
}

/// In whole vectors, which g++ would not use for a `memcpy`.
template <int Bytes>
JUNCO_INLINE void copy_bytes(std::byte* to, const std::byte* from) {
  using Part = Vec<std::uint8_t, (Bytes < vector_bytes ? Bytes : vector_bytes)>;
  JUNCO_UNROLL
  for (std::size_t i = 0; i < Bytes; i += sizeof(Part)) store(to + i, load<Part>(from + i));
}

/// Chunks of fewer than `2 * Bytes`, each as one move or as two that overlap.
template <int Bytes>
void copy_short_chunks(const CopyArgs& args) {
  const std::ptrdiff_t rest = args.chunk_bytes - Bytes;
  if constexpr (Bytes > 1) {
    if (rest < 0) return copy_short_chunks<Bytes / 2>(args);
    if (rest > 0) {
      return for_each_chunk(args, [rest](std::byte* to, const std::byte* from) {
        copy_bytes<Bytes>(to, from);
        copy_bytes<Bytes>(to + rest, from + rest);
      });
    }
  }
  for_each_chunk(args, [](std::byte* to, const std::byte* from) { copy_bytes<Bytes>(to, from); });
}

/// Chunks of more than a cache line. The processor does not foresee the jumps between them.
void copy_cache_lines(const CopyArgs& args) {
  const std::ptrdiff_t ahead = chunks_ahead * args.input_stride;
  const std::ptrdiff_t last = args.chunk_bytes - cache_line_bytes;
  const auto copy_cache_line = [=](std::byte* to, const std::byte* from) JUNCO_INLINE_LAMBDA {
    __builtin_prefetch(from + ahead);
    copy_bytes<cache_line_bytes>(to, from);
  };
  for_each_chunk(args, [=](std::byte* to, const std::byte* from) JUNCO_INLINE_LAMBDA {
    for (std::ptrdiff_t i = 0; i < last; i += cache_line_bytes) copy_cache_line(to + i, from + i);
    copy_cache_line(to + last, from + last);
  });
}

void copy_rows(const CopyArgs& args) {
  const std::ptrdiff_t bytes = args.chunk_bytes;
  if (bytes == 0) return;
  if (bytes <= cache_line_bytes) return copy_short_chunks<cache_line_bytes>(args);
  if (bytes < long_chunk) return copy_cache_lines(args);
  for_each_chunk(args,
                 [=](std::byte* to, const std::byte* from) { __builtin_memcpy(to, from, bytes); });
}

void copy_chunks(const CopyArgs& args) {
  if (args.count >= short_row || args.rows <= args.count) return copy_rows(args);
  for (std::int64_t row = 0; row < args.rows; row += band_rows) {
    copy_rows(exchanged(band_from(args, row)));
  }
}

/// Elements `First` on of `a` and `b`, alternately.
template <int First, class V, int... I>
JUNCO_INLINE V interleave(V a, V b) {
  constexpr int count = sizeof(V) / sizeof(a[0]);
  if constexpr (sizeof...(I) == count) {
    return __builtin_shufflevector(a, b, (First + I / 2 + I % 2 * count)...);
  } else {
    return interleave<First, V, I..., sizeof...(I)>(a, b);
  }
}

template <class T>
JUNCO_INLINE void transpose_tile(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                                 std::ptrdiff_t from_stride) {
  constexpr int side = CopyArgs::tile_bytes / sizeof(T);
  using Vector = Vec<T, side>;
  Vector vectors[side];
  JUNCO_UNROLL
  for (int i = 0; i < side; ++i) vectors[i] = load<Vector>(from + i * from_stride);
  // Each round rotates the bits of an element's index in the tile by one.
  JUNCO_UNROLL
  for (int round = 1; round < side; round *= 2) {
    Vector next[side];
    JUNCO_UNROLL
    for (int i = 0; i < side / 2; ++i) {
      next[2 * i] = interleave<0>(vectors[i], vectors[i + side / 2]);
      next[2 * i + 1] = interleave<side / 2>(vectors[i], vectors[i + side / 2]);
    }
    JUNCO_UNROLL
    for (int i = 0; i < side; ++i) vectors[i] = next[i];
  }
  JUNCO_UNROLL
  for (int i = 0; i < side; ++i) store(to + i * to_stride, vectors[i]);
}

/// A tile that would pass the end of a loop
/// overlaps the one before it instead.
template <class T>
JUNCO_INLINE void transpose_block(const CopyArgs& args, std::int64_t top, std::int64_t left) {
  constexpr std::int64_t size = sizeof(T);
  constexpr std::int64_t side = CopyArgs::tile_bytes / size;
  const std::int64_t bottom = min(top + band_rows, args.rows);
  const std::int64_t right = min(left + cache_line_bytes / size, args.count);
  for (std::int64_t r = top; r < bottom; r += side) {
    const std::int64_t row = min(r, args.rows - side);
    for (std::int64_t c = left; c < right; c += side) {
      const std::int64_t column = min(c, args.count - side);
      transpose_tile<T>(args.output + row * args.output_row_stride + column * size,
                        args.output_row_stride,
                        args.input + column * args.input_stride + row * size, args.input_stride);
    }
  }
}

/// For dense rows of the output. A block is a band of rows, one cache line wide.
template <class T>
void transpose_elements(CopyArgs args) {
  if (min(args.rows, args.count) * args.chunk_bytes < CopyArgs::tile_bytes)
    return copy_chunks(args);
  for (std::int64_t top = 0; top < args.rows; top += band_rows) {
    for (std::int64_t left = 0; left < args.count; left += cache_line_bytes / sizeof(T)) {
      transpose_block<T>(args, top, left);
    }
  }
}

/// Picks vector `Part` of a transposed matrix of `Vectors` vectors: from the first two of them, or
/// with `IsLast` from that result and the third.
template <int Vectors, bool Weaves, int Part, bool IsLast>
struct Strands {
  static constexpr int source(int i) {
    constexpr int count = lanes;
    const int place = Part * count + i;
    const int from = Weaves ? place % Vectors * count + place / Vectors : i * Vectors + Part;
    if (IsLast) return from < 2 * count ? i : from - count;
    return from < 2 * count ? from : 0;
  }
};

template <int Vectors, bool Weaves, int Part = 0>
JUNCO_INLINE void store_strands(std::byte* to, std::ptrdiff_t step, const U32 (&vectors)[Vectors]) {
  U32 part = shuffle_by<Strands<Vectors, Weaves, Part, false>>(vectors[0], vectors[1]);
  if constexpr (Vectors == 3)
    part = shuffle_by<Strands<Vectors, Weaves, Part, true>>(part, vectors[2]);
  store(to + Part * step, part);
  if constexpr (Part + 1 < Vectors) store_strands<Vectors, Weaves, Part + 1>(to, step, vectors);
}

/// Weaves two or three planes of words into dense pixels, or takes such pixels apart.
template <int Planes, bool Weaves>
void weave(const CopyArgs& given) {
  const CopyArgs args = given;
  const std::int64_t pixels = Weaves ? args.rows : args.count;
  for (std::int64_t next = 0; next < pixels; next += lanes) {
    const std::int64_t pixel = min(next, pixels - lanes);
    const std::byte* from = args.input + pixel * 4 * (Weaves ? 1 : Planes);
    U32 vectors[Planes];
    JUNCO_UNROLL
    for (int i = 0; i < Planes; ++i) {
      vectors[i] = load<U32>(from + i * (Weaves ? args.input_stride : vector_bytes));
    }
    store_strands<Planes, Weaves>(args.output + pixel * 4 * (Weaves ? Planes : 1),
                                  Weaves ? vector_bytes : args.output_row_stride, vectors);
  }
}

void transpose_words(const CopyArgs& args) {
  if (args.rows >= lanes && args.output_row_stride == args.count * 4) {
    if (args.count == 2) return weave<2, true>(args);
    if (args.count == 3) return weave<3, true>(args);
  }
  if (args.count >= lanes && args.input_stride == args.rows * 4) {
    if (args.rows == 2) return weave<2, false>(args);
    if (args.rows == 3) return weave<3, false>(args);
  }
  transpose_elements<std::uint32_t>(args);
}

void transpose(const CopyArgs& given) {
  const bool is_upright =
      given.output_stride == given.chunk_bytes && given.input_row_stride == given.chunk_bytes;
  const CopyArgs args = is_upright ? given : exchanged(given);
  switch (args.chunk_bytes) {
    case 1: return transpose_elements<std::uint8_t>(args);
    case 2: return transpose_elements<std::uint16_t>(args);
    case 4: return transpose_words(args);
    default: return transpose_elements<std::uint64_t>(args);
  }
}

}  // namespace

void add_copy(Registry& registry) {
  add_kernel(registry, "chunks", DType::u8, copy_chunks);
  add_kernel(registry, "transpose", DType::u8, transpose);
}

}  // namespace junco::kernels::JUNCO_ISA
