#include "io/preprocess.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "io/codecs.hpp"

namespace junco::io {
namespace {

// The image that an input holds.
struct Geometry {
  Layout layout;
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
};

// From pixels to numbers of `encoding`.
struct Scaling {
  std::vector<float> mean;
  std::vector<float> deviation;
  Encoding encoding;
};

bool is_channel_count(std::int64_t extent) { return extent == 1 || extent == 3 || extent == 4; }

Geometry geometry_in(const Shape& shape, Layout layout) {
  const std::int64_t* extents = shape.end() - 3;
  if (layout == Layout::nhwc) return {layout, extents[0], extents[1], extents[2]};
  return {layout, extents[1], extents[2], extents[0]};
}

Layout likely_layout(const Shape& shape) {
  const std::int64_t first = geometry_in(shape, Layout::nchw).channels;
  const std::int64_t last = geometry_in(shape, Layout::nhwc).channels;
  if (is_channel_count(last)) return Layout::nhwc;
  return !is_channel_count(first) && last == Shape::unknown ? Layout::nhwc : Layout::nchw;
}

std::int64_t in_proportion(std::int64_t extent, std::int64_t other_to, std::int64_t other_from) {
  return std::max<std::int64_t>(
      checked_add(checked_multiply(extent, other_to), other_from / 2) / other_from, 1);
}

Geometry choose_geometry(const Image& image, Shape shape, std::optional<Layout> layout,
                         const Limits& limits) {
  constexpr std::int64_t unknown = Shape::unknown;
  if (!shape.has_rank()) shape = {1, unknown, unknown, unknown};
  const bool holds_one =
      shape.rank() == 3 || (shape.rank() == 4 && are_compatible({shape[0]}, {1}));
  check(holds_one,
        "expected an array of shape {}, found an image, which needs an input of shape "
        "[1,height,width,channels] or [1,channels,height,width]",
        shape);

  Geometry to = geometry_in(shape, layout.value_or(likely_layout(shape)));
  if (to.channels == unknown) to.channels = image.channels() < 3 ? 1 : 3;
  check(is_channel_count(to.channels),
        "an image has 1, 3 or 4 channels, but the input has shape {}", shape);
  check_image_size(std::abs(to.height), std::abs(to.width), limits);
  if (to.height == unknown && to.width == unknown) to.height = image.height();
  if (to.height == unknown) to.height = in_proportion(image.height(), to.width, image.width());
  if (to.width == unknown) to.width = in_proportion(image.width(), to.height, image.height());
  check_image_size(to.height, to.width, limits);
  return to;
}

Shape shape_of(const Geometry& to, const Shape& input) {
  Shape shape = input.rank() == 3 ? Shape{} : Shape{1};
  if (to.layout == Layout::nchw) shape.push_back(to.channels);
  shape.push_back(to.height);
  shape.push_back(to.width);
  if (to.layout == Layout::nhwc) shape.push_back(to.channels);
  return shape;
}

Scaling scaling_for(const PixelRange& range, const Encoding& input, const Geometry& to,
                    ChannelOrder order) {
  if (!range.differs_by_channel()) return {{range.mean[0]}, {range.deviation[0]}, input};
  check(to.channels == 3, "the range {} is for 3 channels, but the input has {}", range.name,
        to.channels);
  Scaling scaling{{range.mean.begin(), range.mean.end()},
                  {range.deviation.begin(), range.deviation.end()},
                  input};
  if (order == ChannelOrder::bgr) {
    std::ranges::reverse(scaling.mean);
    std::ranges::reverse(scaling.deviation);
  }
  return scaling;
}

// What the input's type says of the range, which for floats is nothing.
std::optional<Scaling> scaling_shown_by(const Encoding& input, const Geometry& to,
                                        ChannelOrder order) {
  if (!is_integer(input.dtype)) return {};
  const PixelRange* range = range_shown_by(input, to.channels);
  const auto [low, high] = real_range(input);
  if (is_8_bit(input.dtype)) {
    // Calibration spreads the 256 steps over the pixels' range, whatever that means in real values.
    // So pixels are the stored values, unless the channels differ or half of the steps are unused.
    const bool wastes_steps = range != nullptr && range->mean[0] == 0 && low < -high / 2;
    if (range == nullptr || !(range->differs_by_channel() || wastes_steps)) {
      return Scaling{{input.dtype == DType::i8 ? 128.0F : 0.0F}, {1}, {input.dtype}};
    }
  }
  if (range != nullptr) return scaling_for(*range, input, to, order);
  return high > 128 ? std::optional(Scaling{{0}, {1}, input}) : std::nullopt;
}

Scaling choose_scaling(const Encoding& input, const Geometry& to, const Preprocessing& given,
                       Guessing guessing) {
  check(input.dtype != DType::boolean, "expected an array of bool, found an image");
  if (given.range != nullptr) return scaling_for(*given.range, input, to, given.channel_order);
  if (!given.gives_range()) {
    if (const auto shown = scaling_shown_by(input, to, given.channel_order)) return *shown;
    if (guessing == Guessing::misleads) throw UnknownRange();
    return {{0}, {255}, input};
  }
  const auto checked = [&](const std::vector<float>& values, float neutral, std::string_view name) {
    check(values.size() <= 1 || std::ssize(values) == to.channels,
          "expected one {}, or one for each of the input's {} channels, found {}", name,
          to.channels, values.size());
    return values.empty() ? std::vector{neutral} : values;
  };
  return {checked(given.mean, 0, "mean"), checked(given.deviation, 1, "standard deviation"), input};
}

// One pixel as the input's channels, of which only the first `channels` count.
std::array<float, 4> convert_colour(std::span<const float> pixel, std::int64_t channels,
                                    ChannelOrder order) {
  const float alpha = pixel.size() % 2 == 0 ? pixel.back() : 255;
  if (pixel.size() < 3) return {pixel[0], pixel[0], pixel[0], alpha};
  if (channels == 1) return {grey_of(pixel[0], pixel[1], pixel[2])};
  if (order == ChannelOrder::bgr) return {pixel[2], pixel[1], pixel[0], alpha};
  return {pixel[0], pixel[1], pixel[2], alpha};
}

void fill(std::span<float> out, const Image& image, const Geometry& to, const Scaling& scaling,
          const Preprocessing& preprocessing) {
  const std::vector<float> pixels = resample(image, to.height, to.width, preprocessing.resize);
  const bool is_whole = is_integer(scaling.encoding.dtype) && !scaling.encoding.quantization;
  const std::int64_t area = to.height * to.width;
  for (std::int64_t i = 0; i < area; ++i) {
    const std::array<float, 4> colour =
        convert_colour(std::span(pixels).subspan(i * image.channels(), image.channels()),
                       to.channels, preprocessing.channel_order);
    for (std::int64_t c = 0; c < to.channels; ++c) {
      const float level = preprocessing.inverts && c < 3 ? 255 - colour[c] : colour[c];
      const float value = (level - scaling.mean[c % scaling.mean.size()]) /
                          scaling.deviation[c % scaling.deviation.size()];
      const std::int64_t at = to.layout == Layout::nhwc ? i * to.channels + c : c * area + i;
      out[at] = is_whole ? std::nearbyint(value) : value;
    }
  }
}

std::string describe_image(const Image& image, const Preprocessing& preprocessing) {
  constexpr std::array colours = {"grey", "grey and alpha", "RGB", "RGBA"};
  std::string text = fmt::format("{}x{} {}{} {}", image.width(), image.height(),
                                 image.pixels.dtype() == DType::u16 ? "16-bit " : "",
                                 colours[image.channels() - 1], image.format);
  if (image.orientation != 1) {
    text += fmt::format(", EXIF orientation {} {}", image.orientation,
                        preprocessing.ignore_exif ? "ignored" : "applied");
  }
  return text;
}

std::string describe_geometry(const Geometry& to, const Preprocessing& preprocessing) {
  constexpr std::array modes = {"stretch", "crop", "pad"};
  const std::string_view order = preprocessing.channel_order == ChannelOrder::bgr ? "BGRA" : "RGBA";
  return fmt::format("resized to {}x{} ({}), {}{}, {}", to.width, to.height,
                     modes[static_cast<std::size_t>(preprocessing.resize)],
                     preprocessing.inverts ? "inverted " : "",
                     to.channels == 1 ? "grey" : order.substr(0, to.channels),
                     to.layout == Layout::nhwc ? "NHWC" : "NCHW");
}

std::string describe_scaling(const Scaling& scaling, const Encoding& input,
                             const Preprocessing& preprocessing) {
  return fmt::format("{} = (pixel - {}) / {} as {}{}",
                     scaling.encoding == input ? "value" : "stored value",
                     fmt::join(scaling.mean, ","), fmt::join(scaling.deviation, ","), input,
                     preprocessing.gives_range() ? "" : "; --range, --mean and --std change this");
}

Image on_background(const Image& image, Background background, Notices& notices) {
  if (background == Background::automatic) {
    background = background_for(image);
    if (background != Background::none) {
      notices.push_back(fmt::format("what is transparent is shown on {}; --background changes that",
                                    background == Background::white ? "white" : "black"));
    }
  }
  return flattened(image, background);
}

}  // namespace

Tensor fit_image(const Image& image, const TensorType& input, const Preprocessing& preprocessing,
                 const Limits& limits, Guessing guessing, Notices& notices) {
  const Image turned = preprocessing.ignore_exif ? image : upright(image);
  const Geometry to = choose_geometry(turned, input.shape, preprocessing.layout, limits);
  const Scaling scaling = choose_scaling(input.encoding(), to, preprocessing, guessing);
  notices.push_back(describe_image(image, preprocessing) + ", " +
                    describe_geometry(to, preprocessing));
  notices.push_back(describe_scaling(scaling, input.encoding(), preprocessing));

  const Tensor reals({DType::f32, shape_of(to, input.shape)});
  // Before resizing, which would let the colours of transparent pixels into their neighbours.
  const Image shown =
      to.channels == 4 ? turned : on_background(turned, preprocessing.background, notices);
  fill(reals.mutable_values<float>(), shown, to, scaling, preprocessing);
  return encode(reals, scaling.encoding, notices)
      .reinterpret(with_shape(input.encoding(), reals.shape()));
}

}  // namespace junco::io
