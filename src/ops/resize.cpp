#include "ops/resize.hpp"

#include <cmath>
#include <cstring>

#include "core/budget.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/quantized.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

using Axes = std::vector<ResizedAxis>;

/// Finds the input elements that make each output element.
class Sampler {
 public:
  Sampler(const Resize& resize, const Axes& axes, const Shape& input, const Shape& output)
      : output_(output), strides_(strides_of(input)) {
    for (const ResizedAxis& axis : axes) {
      if (uses_filters(resize)) {
        filters_[axis.axis] = filters_of(resize, axis);
      } else {
        samples_[axis.axis] = samples_of(resize, axis);
      }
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
  T between(const std::vector<T>& x, std::int64_t element) const {
    return interpolate(x.data(), index_at(output_, element), 0);
  }

 private:
  /// Interpolates along `axis` between values that the axes inside it have interpolated.
  template <class T>
  T interpolate(const T* x, const Index& index, int axis) const {
    if (axis == output_.rank()) return *x;
    const auto at = [&](std::int64_t i) {
      return interpolate(x + i * strides_[axis], index, axis + 1);
    };
    if (!filters_[axis].empty()) {
      spend(std::ssize(filters_[axis][index[axis]]));
      T sum = 0;
      for (const Weight& tap : filters_[axis][index[axis]]) {
        sum += at(tap.index) * static_cast<T>(tap.weight);
      }
      return sum;
    }
    if (samples_[axis].empty()) return at(index[axis]);
    const Sample& sample = samples_[axis][index[axis]];
    spend(2);
    const T low = at(sample.low);
    return low + (at(sample.high) - low) * sample.fraction;
  }

  Shape output_;
  Strides strides_;
  // Both are empty for an axis that does not change.
  std::array<std::vector<Sample>, Shape::max_rank> samples_;
  std::array<std::vector<Filter>, Shape::max_rank> filters_;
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
void resize_between(const Sampler& sampler, const Tensor& x, const Tensor& y) {
  const std::vector<T> values = load<T>(x);
  generate(y, [&](std::int64_t i) {
    const T value = sampler.between(values, i);
    return is_float(y.dtype()) ? value : std::rint(value);
  });
}

void fill_outside(const Resize& op, const Axes& axes, const Tensor& y) {
  const Tensor fill(TensorType{y.dtype()});
  if (y.quantization()) {
    store(Ints{Quantizer(y.type().encoding()).quantize(op.fill)}, fill);
  } else {
    store(std::vector{op.fill}, fill);
  }
  auto* to = static_cast<std::byte*>(y.mutable_data());
  for (std::int64_t i = 0; i < y.elements(); ++i) {
    const Index index = index_at(y.shape(), i);
    for (const ResizedAxis& axis : axes) {
      if (!is_outside(op, axis, index[axis.axis])) continue;
      std::memcpy(to + i * fill.bytes(), fill.data(), fill.bytes());
    }
  }
}

}  // namespace

template <>
Types infer(const Resize& op, Operands in) {
  check_operands(in, {"input"}, {"sizes", "scales", "region"});
  TensorType y = *in[0].type;
  check_one_scale("input", y.encoding());
  if (op.interpolation != Interpolation::nearest) {
    check_computable("input", y.encoding(),
                     {Numbers::floats, Numbers::integers, Numbers::quantized});
  }
  if (has(in, 2)) {
    check(!has(in, 1) && op.sizes.empty(), "sizes and scales cannot both be given");
    check(op.fit == Fit::stretch, "a fit needs sizes, not scales");
  } else {
    const std::int64_t count = list_length(op.sizes, in, 1);
    check(may_match(count, std::ssize(op.axes)), "sizes has {} entries, axes has {}", count,
          op.axes.size());
  }
  check(!has(in, 3) || op.coordinates == Coordinates::crop, "a region needs `crop` coordinates");
  check(std::isfinite(op.cubic_coefficient), "cubic_coefficient is {}", op.cubic_coefficient);
  if (!y.shape.has_rank()) return {y};
  for (const ResizedAxis& axis : listed_axes(op, in)) y.shape[axis.axis] = axis.output;
  return {y};
}

template <>
void reference(const Resize& op, Tensors in, Tensors out) {
  const Axes axes = changed_axes(op, operands_of(in));
  const Sampler sampler(op, axes, in[0].shape(), out[0].shape());
  if (op.interpolation == Interpolation::nearest || axes.empty()) {
    resize_nearest(sampler, in[0], out[0]);
  } else if (in[0].dtype() == DType::f64) {
    resize_between<double>(sampler, in[0], out[0]);
  } else {
    resize_between<float>(sampler, in[0], out[0]);
  }
  if (op.coordinates == Coordinates::crop) fill_outside(op, axes, out[0]);
}

}  // namespace junco::ops::rules
