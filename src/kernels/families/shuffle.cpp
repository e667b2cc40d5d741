#include "kernels/simd/shuffle.hpp"

#include "kernels/copy.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {

#if JUNCO_HAS_BYTE_SHUFFLE

namespace {

constexpr std::ptrdiff_t width = ShufflePattern::width;
constexpr int turns_per_cache_line = 64 / width;
constexpr std::int64_t turns_ahead = 64;
// A longer row would leave the first cache before it is reached.
constexpr std::ptrdiff_t longest_row_to_prefetch = 8192;

/// A pattern, in registers.
template <int Windows>
struct Shuffler {
  explicit Shuffler(const ShufflePattern& pattern)
      : bytes(pattern.bytes), input_stride(pattern.input_stride) {
    JUNCO_UNROLL
    for (int w = 0; w < Windows; ++w) {
      offsets[w] = pattern.window_offsets[w];
      selectors[w] = load<Bytes16>(pattern.selectors[w]);
    }
  }

  JUNCO_INLINE Bytes16 gather(const std::byte* from) const {
    Bytes16 gathered{};
    JUNCO_UNROLL
    for (int w = 0; w < Windows; ++w) {
      gathered |= shuffle_bytes(load<Bytes16>(from + offsets[w]), selectors[w]);
    }
    return gathered;
  }

  /// Each store may reach into the next turn's bytes. Prefetches the input `ahead` bytes on.
  JUNCO_INLINE void run(std::byte* to, const std::byte* from, std::int64_t turns,
                        std::ptrdiff_t ahead) const {
    std::int64_t i = 0;
    for (; i + turns_per_cache_line <= turns; i += turns_per_cache_line) {
      JUNCO_UNROLL
      for (int k = 0; k < turns_per_cache_line; ++k, to += bytes, from += input_stride) {
        // About once for each cache line that is read.
        if (k * Windows % turns_per_cache_line < Windows) __builtin_prefetch(from + ahead);
        store(to, gather(from));
      }
    }
    for (; i < turns; ++i, to += bytes, from += input_stride) store(to, gather(from));
  }

  std::ptrdiff_t bytes;
  std::ptrdiff_t input_stride;
  std::ptrdiff_t offsets[Windows];
  Bytes16 selectors[Windows];
};

template <int Windows>
void shuffle_rows(ShuffleArgs args) {
  const Shuffler<Windows> shuffler(*args.pattern);
  const std::ptrdiff_t bytes = shuffler.bytes;
  const std::ptrdiff_t stride = shuffler.input_stride;
  const std::int64_t turns = (args.row_bytes + bytes - 1) / bytes;
  const bool are_rows_adjacent = args.output_row_stride == args.row_bytes;
  // The processor follows a long row by itself, but not the jump from one row to the next.
  const bool are_rows_short = turns * max(stride, -stride) <= longest_row_to_prefetch;
  const std::ptrdiff_t ahead = are_rows_short ? args.input_row_stride : turns_ahead * stride;

  for (std::int64_t row = 0; row < args.rows; ++row) {
    const std::ptrdiff_t first = args.first + row * args.input_row_stride;
    std::byte* const to = args.output + row * args.output_row_stride;
    // What is stored in a later row is overwritten in its time.
    const std::ptrdiff_t room = args.row_bytes * (are_rows_adjacent ? args.rows - row : 1);

    const auto is_within_bounds = [&](std::int64_t turn) JUNCO_INLINE_LAMBDA {
      const std::ptrdiff_t at = first + turn * stride;
      return at + shuffler.offsets[0] >= 0 &&
             at + shuffler.offsets[Windows - 1] + width <= args.input_bytes &&
             turn * bytes + width <= room;
    };
    const auto copy_exactly = [&](std::int64_t turn) JUNCO_INLINE_LAMBDA {
      const std::byte* from = args.input + first + turn * stride;
      const std::ptrdiff_t count = min(bytes, args.row_bytes - turn * bytes);
      for (std::ptrdiff_t i = 0; i < count; ++i)
        to[turn * bytes + i] = from[args.pattern->sources[i]];
    };

    std::int64_t begin = 0;
    std::int64_t end = turns;
    for (; begin < end && !is_within_bounds(begin); ++begin) copy_exactly(begin);
    if (begin == end) continue;
    while (!is_within_bounds(end - 1)) --end;
    shuffler.run(to + begin * bytes, args.input + first + begin * stride, end - begin, ahead);
    for (; end < turns; ++end) copy_exactly(end);
  }
}

void shuffle(const ShuffleArgs& args) {
  switch (args.pattern->windows) {
    case 1: return shuffle_rows<1>(args);
    case 2: return shuffle_rows<2>(args);
    case 3: return shuffle_rows<3>(args);
    default: return shuffle_rows<ShufflePattern::most_windows>(args);
  }
}

}  // namespace

void add_shuffle(Registry& registry) { add_kernel(registry, "bytes", DType::u8, shuffle); }

#else

void add_shuffle(Registry&) {}

#endif

}  // namespace junco::kernels::JUNCO_ISA
