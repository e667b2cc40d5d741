#pragma once

#include <cstdint>
#include <vector>

#include "junco/op.hpp"

namespace junco::ops {

/// A sliding window along one spatial axis. Tap `k` of output `i` reads the input at
/// `i * stride + k * dilation - pad_before`, which is padding when outside `[0, input)`.
struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;
};

/// One entry for each spatial axis, outermost first.
using Window = std::vector<WindowAxis>;

/// Validates the fields and resolves the padding. The shapes have a rank; where an extent is
/// unknown, so is the output's.
Window window_of(const Conv& conv, const Shape& input, const Shape& weights);
Window window_of(const Pool& pool, const Shape& input);

/// The window of the Conv that a ConvTranspose is the transpose of, so that each `input` is an
/// extent of the result, and each `output` one of the first operand. The shapes have a rank.
/// `sizes` is empty if that operand is left out, and has unknown entries while its values are.
Window window_of(const ConvTranspose& conv, const Shape& input, const Shape& weights,
                 const Ints& sizes);

/// A place where the window meets the input, and not its padding.
struct Tap {
  std::int64_t pixel;   ///< row-major over the input's batch and spatial axes
  std::int64_t kernel;  ///< row-major over the window
};

/// The taps of one output pixel, counted like the input's, in the window's row-major order.
std::vector<Tap> taps_of(const Window& window, std::int64_t pixel);

/// The number of places in the window, padding included.
std::int64_t area_of(const Window& window);

/// The places of one output's window that lie in the input or its padding. They are fewer than
/// `axis.size` only when the number of windows is rounded up.
std::int64_t padded_taps_of(const WindowAxis& axis, std::int64_t output);

/// Checks a convolution's channels, of which `per_group` is the weights' last extent.
void check_groups(std::int64_t groups, std::int64_t input, std::int64_t per_group,
                  std::int64_t output);

/// [batch, the window's outputs..., channels]
Shape windowed_shape(std::int64_t batch, const Window& window, std::int64_t channels);

}  // namespace junco::ops
