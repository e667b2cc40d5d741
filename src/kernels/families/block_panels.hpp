#pragma once

#include "kernels/block_gemm.hpp"
#include "kernels/simd/half.hpp"

// What the float and the rounded products on weights in blocks share.

namespace junco::kernels::JUNCO_ISA {

/// Reads a panel of `Vectors` from its start to its end.
template <int Vectors>
class PanelReader {
 public:
  static constexpr std::ptrdiff_t columns = Vectors * lanes;

  JUNCO_INLINE PanelReader(const BlockLayout& layout, const std::byte* panel)
      : layout_(layout), next_(panel + Vectors * vector_bytes) {}

  static JUNCO_INLINE F32 bias(const std::byte* panel, int vector) {
    return load<F32>(panel + vector * vector_bytes);
  }

  /// Moves on to the run of `depth` elements that comes next.
  JUNCO_INLINE void begin_run(int depth) {
    if (left_ == 0) {
      header_ = next_;
      next_ = offsets() + (layout_.has_offsets ? 4 * columns : 0);
      left_ = layout_.block_depth;
      fetch_ahead(header_, 1);
    }
    left_ -= depth;
  }

  /// The next `Count` words of each column.
  template <int Count>
  JUNCO_INLINE const std::byte* take_words() {
    const std::byte* words = next_;
    next_ += Count * Vectors * vector_bytes;
    fetch_ahead(words, Count * Vectors * vector_bytes + 1);
    return words;
  }

  // These are the block's that the run is in.
  JUNCO_INLINE F32 scale(int vector) const {
    if (layout_.scales == DType::f32) return load<F32>(header_ + vector * vector_bytes);
    const auto halves = load<Halves>(header_ + vector * sizeof(Halves));
    return layout_.scales == DType::bf16 ? from_bfloat16(halves) : from_float16(halves);
  }
  JUNCO_INLINE I32 zero_point(int vector) const {
    return load_widened(zero_points() + vector * lanes);
  }
  JUNCO_INLINE F32 offset(int vector) const { return load<F32>(offsets() + vector * vector_bytes); }

 private:
  JUNCO_INLINE const std::byte* zero_points() const {
    return header_ + (layout_.scales == DType::f32 ? 4 : 2) * columns;
  }
  JUNCO_INLINE const std::byte* offsets() const {
    return zero_points() + (layout_.has_zero_points ? columns : 0);
  }

  /// A processor's own prefetcher stops at each page, and stays too close to fill the memory bus.
  static JUNCO_INLINE void fetch_ahead(const std::byte* from, std::ptrdiff_t bytes) {
    constexpr std::ptrdiff_t distance = 8192;
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < bytes; i += 64) __builtin_prefetch(from + distance + i);
  }

  const BlockLayout layout_;
  const std::byte* next_;
  const std::byte* header_ = nullptr;
  std::int64_t left_ = 0;
};

/// Calls `body(panel, column)` for each panel.
template <int Vectors, class Body>
JUNCO_INLINE void for_each_block_panel(const BlockGemmArgs& args, const Body& body) {
  const std::byte* panel = args.panels;
  for (std::int64_t column = args.first_column; column < args.end_column;
       column += Vectors * lanes, panel += args.panel_bytes) {
    body(panel, column);
  }
}

/// Calls `tile.template operator()<Count>()`, for a count of up to `Most`.
template <int Most, class Tile>
JUNCO_INLINE void with_row_count(std::int64_t count, const Tile& tile) {
  if constexpr (Most > 1) {
    if (count < Most) return with_row_count<Most - 1>(count, tile);
  }
  tile.template operator()<Most>();
}

/// Calls `tile.template operator()<Rows>(rows)` for tiles that cover the rows. The last two share
/// what is left evenly, since a tile of one row unpacks as many weights as a full one.
template <int Most, class Tile>
JUNCO_INLINE void for_each_row_tile(const BlockGemmArgs& args, const Tile& tile) {
  const BlockRow* rows = args.rows;
  for (std::int64_t left = args.row_count; left > 0;) {
    const std::int64_t count = left <= Most ? left : min<std::int64_t>(Most, (left + 1) / 2);
    with_row_count<Most>(
        count, [&]<int Rows>() JUNCO_INLINE_LAMBDA { tile.template operator()<Rows>(rows); });
    rows += count;
    left -= count;
  }
}

}  // namespace junco::kernels::JUNCO_ISA
