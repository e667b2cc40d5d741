#pragma once

#include <cstdint>
#include <vector>

#include "io/image.hpp"

namespace junco::io {

/// How an image meets a size of other proportions. Cropping and padding keep it centred.
enum class ResizeMode { stretch, crop, pad };

/// The image as [height, width, its own channels], on a scale of 0 to 255 whatever its depth.
/// The filter is bilinear, widened when shrinking so that every pixel counts. Padding is 0.
std::vector<float> resample(const Image& image, std::int64_t height, std::int64_t width,
                            ResizeMode mode);

}  // namespace junco::io
