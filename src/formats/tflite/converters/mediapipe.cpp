#include <array>
#include <cstring>

#include "formats/tflite/converters/products.hpp"
#include "formats/tflite/converters/window.hpp"

// These operators' options are the bytes of TFLite's C structs: a padding, and then 32-bit numbers
// with each width before its height.

namespace junco::formats::tflite {
namespace {

struct WindowOptions {
  Padding padding;
  Ints strides;
  Ints window = {};
  Activation activation = {};
};

WindowOptions options_of(const Operation& op, bool is_pool) {
  std::array<std::int32_t, 6> words{};
  const std::size_t bytes = (is_pool ? 6 : 3) * sizeof(std::int32_t);
  check(op.custom_options.size() >= bytes, "expected {} bytes of options, but found {}", bytes,
        op.custom_options.size());
  std::memcpy(words.data(), op.custom_options.data(), bytes);
  check(words[0] == 1 || words[0] == 2, "expected SAME or VALID padding, but found number {}",
        words[0]);
  check(words[1] >= 1 && words[2] >= 1, "strides must be at least 1, not {} and {}", words[2],
        words[1]);
  WindowOptions options{words[0] == 1 ? Padding::same : Padding::given, {words[2], words[1]}};
  if (!is_pool) return options;
  check(words[3] >= 1 && words[4] >= 1, "a window cannot be {} x {}", words[4], words[3]);
  options.window = {words[4], words[3]};
  // MediaPipe applies the three clamps, which have the format's numbers.
  check<Unsupported>(words[5] >= 0 && words[5] <= 3, "activation number {} is not supported",
                     words[5]);
  options.activation = activation_of(static_cast<schema::Activation>(words[5]));
  return options;
}

Term image_of(const Operation& op, std::size_t index) {
  check(op.rank(index) == 4, "expected an operand of rank 4, but found {}", op.type(index).shape);
  return op[index];
}

/// Where the windows start along axis 1 or 2, shaped to broadcast along it, when those of
/// `pooled` are centred on an image of `extent`.
Term starts_of(const WindowOptions& options, int axis, const Term& pooled, const Term& extent) {
  const std::int64_t stride = options.strides[axis - 1];
  const Term count = pooled.extent(axis);
  const Term excess = (count - 1) * stride + options.window[axis - 1] - extent;
  const Term pad = excess.with(BinaryKind::maximum, excess.like(0)) / 2;
  return (count_to(count) * stride - pad).unsqueeze(axis == 1 ? Ints{1, 2} : Ints{1});
}

}  // namespace

Results transpose_conv_with_bias(const Operation& op) {
  const WindowOptions options = options_of(op, false);
  const ConvTranspose conv{.strides = options.strides, .padding = options.padding};
  const Term x = image_of(op, 0);
  if (options.padding == Padding::given) return {x.then(conv, {weights_of(op), bias_of(op)})};
  const Term last = x.extents(1, 3) - 1;
  const Term strides = Term::list(op, options.strides);
  const Term reach = image_of(op, 1).extents(1, 3).with(BinaryKind::minimum, last % strides + 1);
  return {x.then(conv, {weights_of(op), bias_of(op), last * strides + reach})};
}

Results max_pool_with_argmax(const Operation& op) {
  const WindowOptions options = options_of(op, true);
  const Term x = image_of(op, 0);
  const Results pooled = op.add_all(Pool{.window = options.window,
                                         .strides = options.strides,
                                         .padding = options.padding,
                                         .activation = options.activation,
                                         .with_indices = true},
                                    {x});
  const Term places(op, pooled[1]);
  const Term row = places / x.extent(2) - starts_of(options, 1, places, x.extent(1));
  const Term column = places % x.extent(2) - starts_of(options, 2, places, x.extent(2));
  // The place within the window, as a float that is safe to truncate.
  return {pooled[0], (row * options.window[1] + column).cast(DType::f32) + 0.1};
}

Results max_unpool(const Operation& op) {
  const WindowOptions options = options_of(op, true);
  const Term x = image_of(op, 0);
  const Term places = image_of(op, 1).cast(DType::i64);
  const Term height = x.extent(1) * options.window[0];
  const Term width = x.extent(2) * options.window[1];
  const Term row = places / options.window[1] + starts_of(options, 1, x, height);
  const Term column = places % options.window[1] + starts_of(options, 2, x, width);
  const Term flat = Term::list(op, {-1});
  const auto by_pixel = [&](const Term& values) {
    return values.reshape_to({x.extent(0), x.extent(1) * x.extent(2), x.extent(3)});
  };
  const Term is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width);
  const Term pixels = is_inside.select(row * width + column, flat);
  const Term zeros =
      x.like(0).then(Broadcast{}, {concat({x.extent(0), height * width, x.extent(3)})});
  return {zeros.then(ScatterElements{.axis = 1}, {by_pixel(pixels), by_pixel(x)})
              .reshape_to({x.extent(0), height, width, x.extent(3)})};
}

Results resampler(const Operation& op) {
  const Term x = image_of(op, 0);
  const Term extents = concat({x.extent(2), x.extent(1)}).cast(op.type(1).dtype);
  return {x.then(GridSample{}, {(op[1] * 2 + 1) / extents - 1})};
}

}  // namespace junco::formats::tflite
