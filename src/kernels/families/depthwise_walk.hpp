#pragma once

#include "kernels/families/depthwise_floats.hpp"
#include "kernels/families/depthwise_prefetch.hpp"
#include "kernels/simd/lines.hpp"
#include "kernels/simd/parts.hpp"

// Float32 depthwise convolution with a square filter of a fixed size.

namespace junco::kernels::JUNCO_ISA {

/// Takes one block of channels along `Lines` output lines. Each step loads the columns of one
/// stride and adds them to all the outputs that they reach, of which the oldest is then complete.
/// So an input is loaded once, and the weights stay in registers as far as those go.
template <int Size, int Stride, int Merged, int Lines>
class Walk {
 public:
  __attribute__((noinline)) static void run(const DepthwiseArgs& args, std::int64_t first_line,
                                            std::int64_t end_line) {
    Walk walk(args, end_line);
    const std::int64_t channels = Merged * args.channels;
    const std::byte* weights = args.weights;
    for (std::int64_t next = 0; next < channels; next += lanes, weights += args.block_bytes) {
      if (first_line == 0) prefetch_weights(weights, std::ptrdiff_t{Size} * Size * vector_bytes);
      walk.start_block(min(next, channels - lanes), weights);
      for (std::int64_t line = first_line; line < end_line; line += Lines) walk.walk(line);
    }
  }

 private:
  static constexpr int columns = Stride * Merged;              // in a step
  static constexpr int open = (Size + columns - 1) / columns;  // outputs under way in a line
  static constexpr int input_lines = (Lines - 1) * Stride + Size;
  static constexpr int spare_registers = vector_registers - Lines * open - 4;
  static constexpr int held = Size * Size < spare_registers ? Size * Size
                              : spare_registers > 1         ? spare_registers
                                                            : 1;

  JUNCO_INLINE Walk(const DepthwiseArgs& args, std::int64_t end_line)
      : args_(args),
        width_(args.x.input),
        pad_before_(args.x.pad_before),
        pixel_stride_(args.input_pixel_stride),
        output_(args.destination.output),
        output_step_(Merged * args.destination.row_stride),
        output_line_stride_(args.output_line_stride),
        has_ending_(args.destination.residual != nullptr || args.epilogue.slopes != nullptr),
        writer_(args.epilogue.format),
        prefetcher_(args, end_line),
        first_step_(
            min<std::int64_t>(max<std::int64_t>(pad_before_ - Merged + 1, 0) / columns, open - 1)),
        end_step_((args.x.output + Merged - 1) / Merged + open - 1),
        end_whole_(args.x.output / Merged + open - 1),
        first_plain_(max<std::int64_t>((pad_before_ + columns - 1) / columns, open - 1)),
        end_plain_(has_ending_ ? 0
                               : min((width_ + pad_before_ - Merged + 1) / columns, end_whole_)) {}

  JUNCO_INLINE void start_block(std::int64_t channel, const std::byte* weights) {
    channel_ = channel;
    weights_ = weights;
    bias_ = load<F32>(static_cast<const float*>(args_.epilogue.bias) + channel);
    JUNCO_UNROLL
    for (int i = 0; i < held; ++i) held_[i] = load<F32>(weights + std::ptrdiff_t{i} * vector_bytes);
  }

  JUNCO_INLINE void walk(std::int64_t line) {
    JUNCO_UNROLL
    for (int r = 0; r < input_lines; ++r) {
      lines_[r] = input_line(args_, line, r);
    }
    JUNCO_UNROLL
    for (int i = 0; i < Lines * open; ++i) sums_[i / open][i % open] = bias_;
    from_ = (first_step_ * columns - pad_before_) * pixel_stride_ + channel_ * 4;
    to_ = line * output_line_stride_ + (first_step_ - open + 1) * output_step_ + channel_ * 4;
    const bool has_all_lines = lines_[0] != nullptr && lines_[input_lines - 1] != nullptr;
    const std::int64_t first_plain = has_all_lines ? first_plain_ : -1;
    for (std::int64_t i = first_step_; i < end_step_; ++i) {
      if (i == first_plain) {
        if constexpr (!copies_are_free && open <= 5) {
          for (; i + open <= end_plain_; i += open) {
            JUNCO_UNROLL
            for (int turn = 0; turn < open; ++turn) step<true>(i + turn);
          }
        }
        for (; i < end_plain_; ++i) step<true>(i);
        if (i == end_step_) break;
      }
      step<false>(i);
    }
  }

  /// `read` gives the column's vector in a line.
  template <bool IsPlain, class Read>
  JUNCO_INLINE void add_column(int column, const Read& read) {
    JUNCO_UNROLL
    for (int r = 0; r < input_lines; ++r) {
      if (!IsPlain && __builtin_expect(lines_[r] == nullptr, false)) continue;
      F32 value = read(lines_[r] + from_);
      isolate(value);  // or g++ 12 loads it for each use
      JUNCO_UNROLL
      for (int i = 0; i < Lines * open; ++i) {
        const int row = r - i / open * Stride;
        const int tap = i % open * columns + column;
        if (row < 0 || row >= Size || tap >= Size) continue;
        const std::ptrdiff_t at = row * Size + tap;
        add_product(sums_[i / open][i % open], value,
                    at < held ? held_[at] : load<F32>(weights_ + at * vector_bytes));
      }
    }
  }

  JUNCO_INLINE void add_checked_column(int column, std::int64_t x) {
    if (x >= 0 && x <= width_ - Merged) {
      add_column<false>(column, load<F32>);
    } else if (Merged > 1 && x > -Merged && x < width_) {
      const auto lane_at = [&](std::ptrdiff_t offset) {
        return static_cast<int>(max<std::ptrdiff_t>(min((offset - from_) >> 2, lanes), 0));
      };
      const auto read =
          [first = lane_at(0), end = lane_at(width_ * pixel_stride_)](const std::byte* from)
              JUNCO_INLINE_LAMBDA { return load_lanes(from, first, end); };
      add_column<false>(column, read);
    }
  }

  template <bool IsPlain>
  JUNCO_INLINE void write(std::int64_t index) {
    prefetcher_.advance<Lines, Stride>();
    std::ptrdiff_t count = lanes;
    if (!IsPlain && Merged > 1 && index >= end_whole_) {
      count = args_.x.output % Merged * args_.channels - channel_;
      if (count <= 0) return;
    }
    JUNCO_UNROLL
    for (int line = 0; line < Lines; ++line) {
      const std::ptrdiff_t offset = to_ + line * output_line_stride_;
      const F32 sum = sums_[line][open - 1];
      const F32 result[] = {
          IsPlain || !has_ending_ ? sum : add_ending(sum, args_, offset, channel_, count)};
      writer_.write(output_ + offset, result, count);
    }
  }

  template <bool IsPlain>
  JUNCO_INLINE void step(std::int64_t index) {
    JUNCO_UNROLL
    for (int column = 0; column < columns; ++column, from_ += pixel_stride_) {
      if constexpr (IsPlain) {
        add_column<true>(column, load<F32>);
      } else {
        add_checked_column(column, index * columns + column - pad_before_);
      }
    }
    if (IsPlain || index >= open - 1) write<IsPlain>(index);
    to_ += output_step_;
    JUNCO_UNROLL
    for (int line = 0; line < Lines; ++line) {
      JUNCO_UNROLL
      for (int i = open - 1; i > 0; --i) sums_[line][i] = sums_[line][i - 1];
      sums_[line][0] = bias_;
    }
  }

  const DepthwiseArgs& args_;
  std::int64_t width_;
  std::int64_t pad_before_;
  std::ptrdiff_t pixel_stride_;
  std::byte* output_;
  std::ptrdiff_t output_step_;
  std::ptrdiff_t output_line_stride_;
  bool has_ending_;
  FloatWriter writer_;
  LinePrefetcher prefetcher_;
  // The steps of a line. Plain ones read no padding, and write whole vectors with no ending.
  std::int64_t first_step_;
  std::int64_t end_step_;
  std::int64_t end_whole_;
  std::int64_t first_plain_;
  std::int64_t end_plain_;
  // Of the block.
  std::int64_t channel_ = 0;
  const std::byte* weights_ = nullptr;
  F32 bias_ = {};
  F32 held_[held] = {};
  // Of the step, with offsets in bytes.
  const std::byte* lines_[input_lines] = {};
  std::ptrdiff_t from_ = 0;
  std::ptrdiff_t to_ = 0;
  F32 sums_[Lines][open] = {};  // from the newest output to the oldest
};

template <int Size, int Stride, int Merged>
void walk_lines(const DepthwiseArgs& args) {
  const DepthwiseAxis& y = args.y;
  // Short lines do not repay fetching the weights for each pair.
  const std::int64_t at_once = args.x.input <= 16 ? 16 : 2;
  const bool has_pairs = y.stride == Stride && y.dilation == 1;
  for (std::int64_t line = 0; line < y.output; line += at_once) {
    const std::int64_t end = min(line + at_once, y.output);
    const std::int64_t end_pairs = has_pairs ? end - end % 2 : line;
    if (line < end_pairs) Walk<Size, Stride, Merged, 2>::run(args, line, end_pairs);
    if (end_pairs < end) Walk<Size, Stride, Merged, 1>::run(args, end_pairs, end);
  }
}

}  // namespace junco::kernels::JUNCO_ISA
