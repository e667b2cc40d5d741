#pragma once

#include <array>
#include <string_view>

#include "junco/error.hpp"
#include "junco/type.hpp"

// The ranges that models expect their pixels in.

namespace junco::io {

/// A model's values are `(pixel - mean) / deviation`, for red, green and blue of 0 to 255.
struct PixelRange {
  std::string_view name;
  std::string_view users;
  std::array<float, 3> mean;
  std::array<float, 3> deviation;

  bool differs_by_channel() const { return mean[0] != mean[1]; }
};

inline constexpr std::array<PixelRange, 4> pixel_ranges = {{
    {"imagenet", "torchvision, timm", {123.675F, 116.28F, 103.53F}, {58.395F, 57.12F, 57.375F}},
    {"0..1", "YOLO, most grey models", {0, 0, 0}, {255, 255, 255}},
    {"-1..1", "TensorFlow's MobileNets", {127.5F, 127.5F, 127.5F}, {127.5F, 127.5F, 127.5F}},
    {"0..255", "models that scale for themselves", {0, 0, 0}, {1, 1, 1}},
}};

/// Nothing says which of them a model expects.
class UnknownRange : public Error {
 public:
  UnknownRange();
};

/// The only range that an integer input of that many channels can have been made for, or null.
const PixelRange* range_shown_by(const Encoding& input, std::int64_t channels);

}  // namespace junco::io
