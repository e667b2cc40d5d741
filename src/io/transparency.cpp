#include "io/transparency.hpp"

#include <limits>

#include "io/codecs.hpp"

namespace junco::io {
namespace {

template <class T>
Background background_for(std::span<const T> samples, std::size_t channels) {
  constexpr double full = std::numeric_limits<T>::max();
  constexpr double too_light = 0.875;
  double coverage = 0;
  double lightness = 0;
  bool is_opaque = true;
  for (std::size_t at = 0; at < samples.size(); at += channels) {
    const T alpha = samples[at + channels - 1];
    const double grey =
        channels == 2 ? samples[at] : grey_of(samples[at], samples[at + 1], samples[at + 2]);
    is_opaque &= alpha == full;
    coverage += alpha;
    lightness += alpha * grey / full;
  }
  if (is_opaque) return Background::none;
  return lightness > too_light * coverage ? Background::black : Background::white;
}

template <class T>
void blend(std::span<const T> samples, std::size_t channels, Background background, T* out) {
  constexpr std::uint64_t full = std::numeric_limits<T>::max();
  const std::uint64_t ground = background == Background::white ? full : 0;
  for (std::size_t at = 0; at < samples.size(); at += channels) {
    const std::uint64_t alpha = samples[at + channels - 1];
    for (const T colour : samples.subspan(at, channels - 1)) {
      *out++ = static_cast<T>((colour * alpha + ground * (full - alpha) + full / 2) / full);
    }
  }
}

}  // namespace

Background background_for(const Image& image) {
  if (!image.has_alpha()) return Background::none;
  return image.pixels.dtype() == DType::u16
             ? background_for(image.pixels.values<std::uint16_t>(), image.channels())
             : background_for(image.pixels.values<std::uint8_t>(), image.channels());
}

Image flattened(const Image& image, Background background) {
  if (!image.has_alpha() || background == Background::none) return image;
  const Tensor pixels =
      allocate_pixels(image.pixels.dtype(), image.height(), image.width(), image.channels() - 1);
  const auto blend_as = [&]<class T>(T) {
    blend(image.pixels.values<T>(), image.channels(), background,
          pixels.mutable_values<T>().data());
  };
  pixels.dtype() == DType::u16 ? blend_as(std::uint16_t{}) : blend_as(std::uint8_t{});
  return {pixels, image.format, image.orientation};
}

}  // namespace junco::io
