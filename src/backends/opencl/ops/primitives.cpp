#include "backends/opencl/ops/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backends/plane.hpp"
#include "core/type.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::opencl {

bool is_plainly_quantized(const TensorType& type) {
  return type.quantization && is_per_tensor(type.quantization) && size_of(type.dtype) <= 2;
}

params::Format format_of(const TensorType& type, const Activation& activation) {
  const bool is_clamped = activation.kind == UnaryKind::clamp;
  if (!type.quantization) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    return {to_int(type.dtype), 0, 0, is_clamped ? activation.alpha : -infinity,
            is_clamped ? activation.beta : infinity};
  }
  const ops::Quantizer to(type.encoding());
  const auto bound = [&](std::int64_t extreme) {
    return static_cast<float>(
        (is_clamped ? ops::apply_quantized(activation, extreme, to, to) : extreme) - to.zero_point);
  };
  return {to_int(type.dtype), to.zero_point, to.scale, bound(to.range.min), bound(to.range.max)};
}

JoinedAxes join_axes(const Shape& shape, List<ops::Strides> strides) {
  JoinedAxes joined{{1}, std::vector<ops::Strides>(strides.size())};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    int last = joined.shape.rank() - 1;
    bool joins = true;
    for (std::size_t i = 0; i < strides.size(); ++i) {
      joins = joins && joined.strides[i][last] == strides[i][axis] * shape[axis];
    }
    if (!joins && joined.shape[last] != 1) {
      joined.shape.push_back(1);
      ++last;
    }
    joined.shape[last] *= shape[axis];
    for (std::size_t i = 0; i < strides.size(); ++i) joined.strides[i][last] = strides[i][axis];
  }
  return joined;
}

int count_runs(const Shape& shape, int length) {
  const std::int64_t extent = shape[shape.rank() - 1];
  return extent > 0 ? to_int(shape.elements() / extent * ceil_div(extent, length)) : 0;
}

params::Layout layout_of(const Shape& shape, List<ops::Strides> strides, int length) {
  const JoinedAxes joined = join_axes(shape, strides);
  params::Layout layout{count_runs(joined.shape, length), joined.shape.rank(), {}, {}};
  for (int axis = 0; axis < layout.rank; ++axis) {
    layout.extents[axis] = to_int(joined.shape[axis]);
    for (std::size_t i = 0; i < strides.size(); ++i) {
      layout.strides[axis][i] = to_int(joined.strides[i][axis]);
    }
  }
  return layout;
}

ops::Strides broadcast_strides(const Shape& from, const Shape& shape) {
  const ops::Strides dense = ops::strides_of(from);
  ops::Strides strides{};
  for (int axis = 0; axis < from.rank(); ++axis) {
    strides[shape.rank() - from.rank() + axis] = from[axis] == 1 ? 0 : dense[axis];
  }
  return strides;
}

params::Elementwise elementwise(List<Operand> tensors, int length, const Activation& activation) {
  const Shape& shape = tensors[0].type.shape;
  params::Elementwise parameters{};
  params::Format* const formats[] = {&parameters.y, &parameters.a, &parameters.b, &parameters.c};
  std::vector<ops::Strides> strides;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    strides.push_back(broadcast_strides(tensors[i].type.shape, shape));
    *formats[i] = format_of(tensors[i].type, i == 0 ? activation : Activation{});
  }
  parameters.layout = layout_of(shape, strides, length);
  parameters.function = {activation.alpha, activation.beta};
  return parameters;
}

bool is_countable(const ops::WindowAxis& axis) {
  constexpr std::int64_t most = 1 << 28;
  return std::max({axis.size, axis.stride, axis.dilation, std::abs(axis.pad_before),
                   std::abs(axis.pad_after)}) < most &&
         std::max(axis.input, axis.output) < 4 * most && reach_of(axis, axis.output) < 4 * most;
}

params::Axis axis_of(const ops::WindowAxis& axis) {
  return {to_int(axis.input),    to_int(axis.output),   to_int(axis.size),
          to_int(axis.stride),   to_int(axis.dilation), to_int(axis.pad_before),
          to_int(axis.pad_after)};
}

void move(Lowering& lowering, const Operand& y, const Operand& x, const Shape& shape,
          const ops::Strides& y_strides, const ops::Strides& x_strides) {
  params::Elementwise parameters{};
  parameters.layout = layout_of(shape, {y_strides, x_strides});
  parameters.y.type = type_of(y);
  parameters.a.type = type_of(x);
  lowering.launch({"movement", "move"}, {y, x}, parameters, parameters.layout.items);
}

void move(Lowering& lowering, const Operand& y, const Operand& x) {
  const Shape& shape = y.type.shape;
  move(lowering, y, x, shape, ops::strides_of(shape), broadcast_strides(x.type.shape, shape));
}

Operand upload_number(Lowering& lowering, const TensorType& type, float value) {
  const Tensor number(TensorType{type.dtype});
  if (type.quantization) {
    ops::store(Ints{ops::Quantizer(type.encoding()).quantize(value)}, number);
  } else {
    ops::store(std::vector{value}, number);
  }
  return lowering.upload(number);
}

}  // namespace junco::backends::opencl
