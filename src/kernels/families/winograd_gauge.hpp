#pragma once

#include "kernels/families/streams.hpp"
#include "kernels/families/winograd_tiles.hpp"
#include "kernels/simd/parts.hpp"

// Finds the tiles of floats that must be direct, as kernels/winograd.hpp defines them.

namespace junco::kernels::JUNCO_ISA {

struct TileAxis {
  int outputs;
  int taps;
  int inputs;
};

/// One tile's pixels, row by row.
class TilePixels {
 public:
  /// `x` counts pixels from the strip's first to the tile's.
  TilePixels(const WinogradStrip& strip, std::int64_t x, int height, int width)
      : count_(height * width), channels_(strip.channels) {
    for (int i = 0; i < height; ++i) {
      for (int j = 0; j < width; ++j) {
        const std::int64_t line = strip.top + i * strip.dilation_y;
        const std::int64_t pixel = strip.left + x + j * strip.dilation_x;
        const bool is_inside = is_within(line, strip.height) && is_within(pixel, strip.width);
        pixels_[i * width + j] =
            is_inside ? strip.image + (line * strip.width + pixel) * strip.pixel_stride : nullptr;
      }
    }
  }

  /// Returns false if all are zero. Their energies cannot tell, since a square may underflow.
  bool measure(const float* importances, float (&energies)[winograd_most_points]) const {
    U32 bits{};
    for (int point = 0; point < count_; ++point) {
      F32 energy{};
      for (std::int64_t channel = 0; channel < channels_; channel += lanes) {
        const F32 x = read(point, channel);
        energy = mul_add(x * x, load<F32>(importances + channel), energy);
        bits |= bits_as<U32>(x);
      }
      energies[point] = sum_of_lanes(energy);
    }
    return is_any_set(bits << 1 != 0);
  }

  void copy_to(std::byte* to, std::ptrdiff_t point_stride) const {
    for (int point = 0; point < count_; ++point, to += point_stride) {
      for (std::int64_t channel = 0; channel < channels_; channel += lanes) {
        store(to + channel * 4, read(point, channel));
      }
    }
  }

 private:
  JUNCO_INLINE F32 read(int point, std::int64_t channel) const {
    if (pixels_[point] == nullptr) return F32{};
    return load_floats(pixels_[point] + channel * 4, channels_ - channel);
  }

  const std::byte* pixels_[winograd_most_points] = {};  // null for padding
  int count_;
  std::int64_t channels_;
};

/// Decides by every window of the tile. If it is direct, its pixels replace its values.
__attribute__((noinline)) inline bool turns_direct(const WinogradInputArgs& args, std::int64_t tile,
                                                   std::int64_t left, TileAxis y, TileAxis x) {
  const WinogradStrip& strip = args.strip;
  const TilePixels pixels(strip, left, y.inputs, x.inputs);
  float energies[winograd_most_points] = {};
  if (!pixels.measure(args.importances, energies)) return false;
  float total = 0;
  for (const float energy : energies) total += energy;

  bool is_even = total > 0 && total < __builtin_inff();
  const int down = outputs_within(y.outputs, strip.dilation_y, strip.lines_left);
  const int across = outputs_within(x.outputs, strip.dilation_x, strip.pixels_left - left);
  for (int i = 0; is_even && i < down; ++i) {
    for (int j = 0; is_even && j < across; ++j) {
      float window = 0;
      for (int line = i; line < i + y.taps; ++line) {
        for (int tap = j; tap < j + x.taps; ++tap) window += energies[line * x.inputs + tap];
      }
      is_even = total <= winograd_energy_limit * window;
    }
  }
  if (is_even) return false;
  pixels.copy_to(args.values.data + tile * args.values.tile_stride, args.values.point_stride);
  return true;
}

/// Clears most tiles for one multiply-add an input. Every window holds one of the four *core*
/// pixels in the tile's middle, so it is enough if each of those has the energy that a window
/// needs.
template <class Y, class X>
class EnergyGauge {
 public:
  JUNCO_INLINE void add_line(int line, const F32 (&inputs)[X::inputs]) {
    if (line == 0) squares_[0] = squares_[1] = F32{};
    JUNCO_UNROLL
    for (int j = 0; j < X::inputs; ++j) {
      squares_[j % 2] = mul_add(inputs[j], inputs[j], squares_[j % 2]);
    }
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (line == core<Y>(k / 2)) core_inputs_[k] = inputs[core<X>(k % 2)];
    }
  }

  /// After all the lines of the channels that start `offset` bytes into a pixel.
  JUNCO_INLINE void end_vector(const WinogradInputArgs& args, std::ptrdiff_t offset) {
    const auto importance = load<F32>(args.importances + offset / 4);
    total_ = mul_add(squares_[0] + squares_[1], importance, total_);
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) {
      cores_[k] = mul_add(core_inputs_[k] * core_inputs_[k], importance, cores_[k]);
    }
  }

  /// Each tile is judged after the next has been transformed, which hides the latency of its sums.
  JUNCO_INLINE void end_tile(const WinogradInputArgs& args, std::int64_t tile, std::int64_t x) {
    if (tile > 0) judge(args);
    waiting_tile_ = tile;
    waiting_x_ = x;
    JUNCO_UNROLL
    for (int k = 0; k < 4; ++k) {
      margins_[k] = mul_add(cores_[k], splat<F32>(winograd_energy_limit), -total_);
      cores_[k] = F32{};
    }
    total_ = F32{};
  }

  JUNCO_INLINE void end_strip(const WinogradInputArgs& args) const { judge(args); }

 private:
  static_assert(Y::inputs * X::inputs <= winograd_most_points);

  template <class Axis>
  static constexpr TileAxis axis = {Axis::outputs, Axis::taps, Axis::inputs};

  /// The first (0) or the second (1) along an axis. They are the same if all windows share a pixel.
  template <class Axis>
  static constexpr int core(int which) {
    return (which == 0 && Axis::taps < Axis::outputs ? Axis::taps : Axis::outputs) - 1;
  }

  JUNCO_INLINE void judge(const WinogradInputArgs& args) const {
    // Each lane ends up with the whole margin of one core.
    F32 margins =
        add_pairs(add_pairs(margins_[0], margins_[1]), add_pairs(margins_[2], margins_[3]));
    JUNCO_UNROLL
    for (int left = lanes; left > 4; left /= 2) margins = add_pairs(margins, margins);
    const bool is_cleared = !is_any_set(~((margins > 0.0F) & (margins < __builtin_inff())));
    args.is_direct[waiting_tile_] =
        !is_cleared && turns_direct(args, waiting_tile_, waiting_x_, axis<Y>, axis<X>);
  }

  // Of one vector of channels. Two sums halve the chain of latencies.
  F32 squares_[2] = {};
  F32 core_inputs_[4] = {};
  // Energies, of the vectors so far.
  F32 total_ = {};
  F32 cores_[4] = {};
  // Of the tile that is yet to be judged.
  F32 margins_[4] = {};
  std::int64_t waiting_tile_ = 0;
  std::int64_t waiting_x_ = 0;
};

}  // namespace junco::kernels::JUNCO_ISA
