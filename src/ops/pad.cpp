#include "ops/arguments.hpp"
#include "ops/checks.hpp"
#include "ops/elements.hpp"
#include "ops/indexing.hpp"
#include "ops/rules.hpp"
#include "ops/shapes.hpp"

namespace junco::ops::rules {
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
    extent = add_extents(extent, pad);
  }
  return {with_shape(encoding, shape)};
}

template <>
void reference(const Pad& op, Tensors in, Tensors out) {
  const Tensor& y = out[0];
  const Tensor value = has(in, 2) ? in[2] : real_zero(y.type().encoding());
  copy_strided({y.elements()}, value.bytes(), value.data(), {0}, y.mutable_data(), {1});

  const Ints pads = list_argument(op.pads, operands_of(in), 1).value();
  Index corner{};
  for (std::size_t axis = 0; axis < pads.size() / 2; ++axis) corner[axis] = pads[2 * axis];
  copy_into(in[0], y, corner);
}

}  // namespace junco::ops::rules
