#include "ops/pad.hpp"

#include <algorithm>
#include <cstring>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {

std::int64_t place_within(std::int64_t place, std::int64_t extent, Border border) {
  if (border == Border::edge || extent == 1) return std::clamp<std::int64_t>(place, 0, extent - 1);
  const auto modulo = [&](std::int64_t period) { return (place % period + period) % period; };
  if (border == Border::wrap) return modulo(extent);
  if (border == Border::reflect)
    return extent - 1 - std::abs(modulo(2 * extent - 2) - (extent - 1));
  const std::int64_t phase = modulo(2 * extent);
  return std::min(phase, 2 * extent - 1 - phase);
}

namespace rules {
namespace {

void check_value(const TensorType& value, const Encoding& input) {
  check(value.encoding() == input, "value must be {} like the input, not {}", input,
        value.encoding());
  for (const std::int64_t extent : value.shape) {
    check(may_match(extent, 1), "value must be one element, not shape {}", value.shape);
  }
}

Tensor real_zero(const Encoding& encoding) {
  Tensor zero(with_shape(encoding, {}));
  store(Ints{encoding.quantization.zero_point()}, zero);
  return zero;
}

void pad_from_input(const Tensor& x, const Tensor& y, const Index& corner, Border border) {
  const std::size_t size = size_of(x.dtype());
  const Strides strides = strides_of(x.shape());
  for (std::int64_t i = 0; i < y.elements(); ++i) {
    Index index = index_at(y.shape(), i);
    for (int axis = 0; axis < x.shape().rank(); ++axis) {
      index[axis] = place_within(index[axis] - corner[axis], x.shape()[axis], border);
    }
    std::memcpy(static_cast<std::byte*>(y.mutable_data()) + i * size,
                static_cast<const std::byte*>(x.data()) + offset_of(index, strides) * size, size);
  }
}

}  // namespace

template <>
Types infer(const Pad& op, Operands in) {
  check_operands(in, {"input"}, {"pads", "value"});
  const Encoding encoding = in[0].type->encoding();
  check_one_scale("input", encoding);
  if (has(in, 2)) check_value(*in[2].type, encoding);

  const std::optional<Ints> pads = list_argument(op.pads, in, 1);
  const std::int64_t count = list_length(op.pads, in, 1);
  Shape shape = assume_rank(in[0].type->shape, is_known(count) ? count / 2 : -1);
  check(!is_known(count) || count == std::int64_t{2} * shape.rank(),
        "pads has {} entries, and input {} needs 2 for each axis", count, in[0].type->shape);
  if (!pads) return {with_shape(encoding, unknown_shape(shape.rank()))};

  for (std::size_t i = 0; i < pads->size(); ++i) {
    const std::int64_t pad = (*pads)[i];
    check(pad >= 0, "pads must be at least 0, not {}", pad);
    std::int64_t& extent = shape[static_cast<int>(i / 2)];
    check(op.border == Border::constant || extent != 0 || pad == 0,
          "axis {} is empty, so only a constant can pad it", i / 2);
    extent = add_extents(extent, pad);
  }
  return {with_shape(encoding, shape)};
}

template <>
void reference(const Pad& op, Tensors in, Tensors out) {
  const Ints pads = list_argument(op.pads, operands_of(in), 1).value();
  Index corner{};
  for (std::size_t axis = 0; axis < pads.size() / 2; ++axis) corner[axis] = pads[2 * axis];
  const Tensor& y = out[0];
  if (op.border != Border::constant) return pad_from_input(in[0], y, corner, op.border);

  const Tensor value = has(in, 2) ? in[2] : real_zero(y.type().encoding());
  copy_strided({y.elements()}, value.bytes(), value.data(), {0}, y.mutable_data(), {1});
  copy_into(in[0], y, corner);
}

}  // namespace rules
}  // namespace junco::ops
