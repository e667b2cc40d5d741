#pragma once

#include <optional>
#include <vector>

#include "io/convert.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"
#include "io/pixel_range.hpp"
#include "io/resample.hpp"
#include "io/transparency.hpp"

namespace junco::io {

enum class Layout { nhwc, nchw };
enum class ChannelOrder { rgb, bgr };

/// How an image becomes a model's input. What is left empty is chosen from the input's type.
struct Preprocessing {
  /// The input's real values are `(pixel - mean) / deviation`, where pixels run from 0 to 255. Each
  /// has one value, or one for each channel. When only one is given, the other changes nothing.
  std::vector<float> mean = {};
  std::vector<float> deviation = {};
  /// One of `pixel_ranges`, in place of those two.
  const PixelRange* range = nullptr;
  ResizeMode resize = ResizeMode::stretch;
  ChannelOrder channel_order = ChannelOrder::rgb;
  std::optional<Layout> layout = {};
  Background background = Background::automatic;
  bool inverts = false;
  bool ignore_exif = false;

  bool gives_range() const { return range != nullptr || !mean.empty() || !deviation.empty(); }
  bool operator==(const Preprocessing&) const = default;
};

/// Turns, resizes and converts an image for a model's input, and tells what it did in `notices`.
/// Throws BadInput if the input cannot hold one image, and UnknownRange rather than mislead.
Tensor fit_image(const Image& image, const TensorType& input, const Preprocessing& preprocessing,
                 const Limits& limits, Guessing guessing, Notices& notices);

}  // namespace junco::io
