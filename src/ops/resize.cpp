#include "ops/resize.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/arguments.hpp"
#include "ops/checks.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"
#include "ops/shapes.hpp"

namespace junco::ops {
namespace {

// Keeps a position's numerator, about 2 * input * output, inside an int64.
constexpr std::int64_t max_extent = std::int64_t{1} << 30;

/// An exact position in the input.
struct Ratio {
  std::int64_t numerator;
  std::int64_t denominator;
};

Ratio position_of(Coordinates coordinates, std::int64_t i, std::int64_t in, std::int64_t out) {
  switch (coordinates) {
    default: fail<Unsupported>("PENDING");
    case Coordinates::half_pixel: return {(2 * i + 1) * in - out, 2 * out};
    case Coordinates::asymmetric: return {i * in, out};
    case Coordinates::align_corners: break;
  }
  return {i * (in - 1), std::max<std::int64_t>(out - 1, 1)};
}

/// Whether a position that lies `fraction` past an index takes the next one.
bool rounds_up(Nearest nearest, Ratio fraction) {
  switch (nearest) {
    case Nearest::half_up: return 2 * fraction.numerator >= fraction.denominator;
    case Nearest::half_down: return 2 * fraction.numerator > fraction.denominator;
    case Nearest::ceil: return fraction.numerator > 0;
    case Nearest::floor: break;
  }
  return false;
}

Sample sample_at(const Resize& resize, Ratio position, std::int64_t input) {
  const std::int64_t denominator = position.denominator;
  const auto inside = std::clamp<std::int64_t>(position.numerator, 0, (input - 1) * denominator);
  const std::int64_t low = inside / denominator;
  const std::int64_t remainder = inside % denominator;
  if (resize.interpolation == Interpolation::nearest) {
    const std::int64_t index = rounds_up(resize.nearest, {remainder, denominator}) ? low + 1 : low;
    return {index, index, 0};
  }
  const double fraction = static_cast<double>(remainder) / static_cast<double>(denominator);
  return {low, std::min(low + 1, input - 1), static_cast<float>(fraction)};
}

/// Finds the input elements that make each output element.
class Sampler {
 public:
  Sampler(const Resize& resize, const Shape& input, const Shape& output)
      : output_(output), strides_(strides_of(input)) {
    for (const int axis : resolve_distinct_axes(resize.axes, input.rank())) {
      samples_[axis] = samples_of(resize, input[axis], output[axis]);
    }
  }

  std::int64_t nearest(std::int64_t element) const {
    Index index = index_at(output_, element);
    for (int axis = 0; axis < output_.rank(); ++axis) {
      if (!samples_[axis].empty()) index[axis] = samples_[axis][index[axis]].low;
    }
    return offset_of(index, strides_);
  }

  template <class T>
  T linear(const std::vector<T>& x, std::int64_t element) const {
    return interpolate(x.data(), index_at(output_, element), 0);
  }

 private:
  /// Interpolates along `axis` between two values that the axes inside it have interpolated.
  template <class T>
  T interpolate(const T* x, const Index& index, int axis) const {
    if (axis == output_.rank()) return *x;
    const auto at = [&](std::int64_t i) {
      return interpolate(x + i * strides_[axis], index, axis + 1);
    };
    if (samples_[axis].empty()) return at(index[axis]);
    const Sample& sample = samples_[axis][index[axis]];
    const T low = at(sample.low);
    return low + (at(sample.high) - low) * sample.fraction;
  }

  Shape output_;
  Strides strides_;
  std::array<std::vector<Sample>, Shape::max_rank> samples_;  // empty for an axis not listed
};

void resize_nearest(const Sampler& sampler, const Tensor& x, const Tensor& y) {
  const std::size_t size = size_of(x.dtype());
  const auto* from = static_cast<const std::byte*>(x.data());
  auto* to = static_cast<std::byte*>(y.mutable_data());
  for (std::int64_t i = 0; i < y.elements(); ++i) {
    std::memcpy(to + i * size, from + sampler.nearest(i) * size, size);
  }
}

template <class T>
void resize_linear(const Sampler& sampler, const Tensor& x, const Tensor& y) {
  const std::vector<T> values = load<T>(x);
  generate(y, [&](std::int64_t i) {
    const T value = sampler.linear(values, i);
    return is_float(y.dtype()) ? value : std::rint(value);
  });
}

void check_extents(int axis, std::int64_t input, std::int64_t output) {
  check(input != 0 || output <= 0, "axis {} is empty, and cannot be resized to {}", axis, output);
  check<Unsupported>(std::max(input, output) <= max_extent,
                     "axis {} has an extent of {}, and the limit for resizing is {}", axis,
                     std::max(input, output), max_extent);
}

}  // namespace

std::vector<Sample> samples_of(const Resize& resize, std::int64_t input, std::int64_t output) {
  std::vector<Sample> samples(output);
  for (std::int64_t i = 0; i < output; ++i) {
    samples[i] = sample_at(resize, position_of(resize.coordinates, i, input, output), input);
  }
  return samples;
}

namespace rules {

template <>
Types infer(const Resize& op, Operands in) {
  check_operands(in, {"input"}, {"sizes"});
  TensorType y = *in[0].type;
  check_one_scale("input", y.encoding());
  if (op.interpolation != Interpolation::nearest) {
    check_computable("input", y.encoding(),
                     {Numbers::floats, Numbers::integers, Numbers::quantized});
  }
  const std::optional<Ints> sizes = list_argument(op.sizes, in, 1);
  const std::int64_t count = list_length(op.sizes, in, 1);
  check(may_match(count, std::ssize(op.axes)), "sizes has {} entries, axes has {}", count,
        op.axes.size());
  for (const std::int64_t size : sizes.value_or(Ints{})) {
    check(size >= 0, "sizes must be at least 0, not {}", size);
  }
  if (!y.shape.has_rank()) return {y};

  const std::vector<int> axes = resolve_distinct_axes(op.axes, y.shape.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t size = sizes ? (*sizes)[i] : Shape::unknown;
    check_extents(axes[i], y.shape[axes[i]], size);
    y.shape[axes[i]] = size;
  }
  return {y};
}

template <>
void reference(const Resize& op, Tensors in, Tensors out) {
  const Sampler sampler(op, in[0].shape(), out[0].shape());
  if (op.interpolation == Interpolation::nearest) {
    resize_nearest(sampler, in[0], out[0]);
  } else if (in[0].dtype() == DType::f64) {
    resize_linear<double>(sampler, in[0], out[0]);
  } else {
    resize_linear<float>(sampler, in[0], out[0]);
  }
}

}  // namespace rules
}  // namespace junco::ops
