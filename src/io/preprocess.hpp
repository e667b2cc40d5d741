#pragma once

#include <optional>
#include <vector>

#include "io/convert.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"
#include "io/resample.hpp"

namespace junco::io {

enum class Layout { nhwc, nchw };
enum class ChannelOrder { rgb, bgr };

/// How an image becomes a model's input. What is left empty is chosen from the input's type.
struct Preprocessing {
  /// The input's real values are `(pixel - mean) / deviation`, where pixels run from 0 to 255. Each
  /// has one value, or one for each channel. When only one is given, the other changes nothing.
  std::vector<float> mean = {};
  std::vector<float> deviation = {};
  ResizeMode resize = ResizeMode::stretch;
  ChannelOrder channel_order = ChannelOrder::rgb;
  std::optional<Layout> layout = {};
  bool ignore_exif = false;

  bool operator==(const Preprocessing&) const = default;
};

/// Turns, resizes and converts an image for a model's input, and tells what it did in `notices`.
/// Throws BadInput if the input cannot hold one image.
Tensor fit_image(const Image& image, const TensorType& input, const Preprocessing& preprocessing,
                 const Limits& limits, Notices& notices);

}  // namespace junco::io
