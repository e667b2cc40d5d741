#pragma once

#include "io/image.hpp"

namespace junco::io {

/// What shows through an image. With `none`, a transparent pixel keeps the colour that it stores.
enum class Background { automatic, white, black, none };

/// White, as viewers show it, unless all that is drawn is so light that it would vanish there.
/// `none` for an opaque image.
Background background_for(const Image& image);

/// The image with each pixel's colour blended over white or black, and no alpha.
Image flattened(const Image& image, Background background);

}  // namespace junco::io
