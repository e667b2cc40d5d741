#pragma once

#include "kernels/depthwise.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/lines.hpp"

namespace junco::kernels::JUNCO_ISA {

/// Turns groups of input lines into padded lines of words.
template <class Dot>
class Interleaver {
 public:
  explicit Interleaver(const DepthwiseArgs& args)
      : args_(args),
        flip_(splat<U8>(args.words.input_format.flip)),
        stored_zero_(splat<U8>(args.words.input_format.zero_point) ^ flip_),
        columns_((args.x.output - 1) * args.x.stride + (args.x.size - 1) * args.x.dilation + 1),
        first_(min(max<std::int64_t>(args.x.pad_before, 0), columns_)),
        end_(min(max(args.x.pad_before + args.x.input, first_), columns_)),
        // Stores that straddle cache lines cost more than such loads.
        first_slot_(args.words.first_slot + (-first_ * args.channels * 4 & (vector_bytes - 1))) {
    for (std::int64_t i = 0; i < args.words.slots; ++i) {
      pad(slot(i), first_ * args.channels);
      pad(slot(i) + end_ * args.channels * 4, (columns_ - end_) * args.channels);
    }
  }

  std::byte* slot(std::int64_t index) const { return first_slot_ + index * args_.words.slot_bytes; }

  void fill(std::byte* slot, std::int64_t first_line) const {
    if (first_ == end_) return;
    const std::int64_t channels = args_.channels;
    const std::ptrdiff_t pixel_stride = args_.input_pixel_stride;
    Lines lines;
    JUNCO_UNROLL
    for (int i = 0; i < Dot::depth; ++i) {
      const std::int64_t line = first_line + i * args_.y.dilation;
      const bool is_inside = line >= 0 && line < args_.y.input;
      lines.starts[i] = is_inside ? args_.input + line * args_.input_line_stride +
                                        (first_ - args_.x.pad_before) * pixel_stride
                                  : reinterpret_cast<const std::byte*>(&stored_zero_);
      lines.masks[i] = is_inside ? -1 : 0;
    }
    const bool is_dense = pixel_stride == channels;
    const std::int64_t runs = is_dense ? 1 : end_ - first_;
    const std::int64_t length = is_dense ? (end_ - first_) * channels : channels;
    const U8 flip = flip_;
    std::byte* to = slot + first_ * channels * 4;
    for (std::int64_t run = 0; run < runs; ++run, to += length * 4) {
      const std::ptrdiff_t from = run * pixel_stride;
      if (length < vector_bytes) {
        interleave<false>(lines, from, flip, to, length);
        continue;
      }
      for (std::int64_t next = 0; next < length; next += vector_bytes) {
        const std::int64_t i = min(next, length - vector_bytes);
        interleave<true>(lines, from + i, flip, to + i * 4, vector_bytes);
      }
    }
  }

 private:
  /// A line of padding is one vector, and its mask clears every offset.
  struct Lines {
    const std::byte* starts[Dot::depth];
    std::ptrdiff_t masks[Dot::depth];
  };

  template <bool IsWhole>
  static JUNCO_INLINE void interleave(const Lines& lines, std::ptrdiff_t offset, U8 flip,
                                      std::byte* to, std::ptrdiff_t count) {
    U8 bytes[Dot::depth];
    JUNCO_UNROLL
    for (int i = 0; i < Dot::depth; ++i) {
      const std::byte* from = lines.starts[i] + (offset & lines.masks[i]);
      bytes[i] = deal_to_pieces((IsWhole ? load<U8>(from) : load_first_bytes(from, count)) ^ flip);
    }
    I32 words[4];
    zip_lines(bytes, words);
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < 4; ++i) {
      if (count <= i * lanes) break;
      store_floats(to + i * vector_bytes, bits_as<F32>(words[i]), count - i * lanes);
    }
  }

  void pad(std::byte* to, std::int64_t count) const {
    constexpr std::uint32_t ones = Dot::byte_spread;
    const auto words = bits_as<F32>(splat<U32>(args_.words.input_format.zero_point * ones));
    for (std::int64_t i = 0; i < count; i += lanes) store_floats(to + i * 4, words, count - i);
  }

  const DepthwiseArgs& args_;
  U8 flip_;
  U8 stored_zero_;
  std::int64_t columns_;
  std::int64_t first_;  // of the columns that are not padding
  std::int64_t end_;
  std::byte* first_slot_;
};

}  // namespace junco::kernels::JUNCO_ISA
