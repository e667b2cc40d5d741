#include "formats/onnx/converters/movement/movement.hpp"

#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats::onnx {
namespace {

/// For an operator whose operands are the node's, and which has no attributes.
template <class Node>
Results direct(const Operation& op) {
  return {op.compute(Node{}, op.inputs)};
}

std::int64_t required_integer(const Operation& op, std::string_view attribute) {
  const std::optional<std::int64_t> value = op.integer(attribute);
  check(value.has_value(), "attribute \"{}\" is required", attribute);
  return *value;
}

Results shape(const Operation& op) {
  return {op[0].extents(op.integer("start").value_or(0), op.integer("end").value_or(INT64_MAX))};
}

Results size(const Operation& op) { return {product_of(op[0].shape()).reshape({})}; }

Results squeeze_by_attribute(const Operation& op) {
  return {op[0].squeeze(op.integers("axes").value_or(Ints{}))};
}

Results unsqueeze_by_attribute(const Operation& op) {
  const std::optional<Ints> axes = op.integers("axes");
  check(axes.has_value(), "attribute \"axes\" is required");
  return {op[0].unsqueeze(*axes)};
}

Results transpose(const Operation& op) {
  return {op[0].transpose(op.integers("perm").value_or(Ints{}))};
}

Results concatenate(const Operation& op) {
  return {op.compute(Concat{required_integer(op, "axis")}, op.inputs)};
}

Results split(const Operation& op) {
  const Term x = op[0];
  const Term axis = Term::list(op, {op.integer("axis").value_or(0)});
  const std::int64_t parts = std::ssize(op.source.outputs);
  const std::optional<std::int64_t> count = op.integer("num_outputs");
  check(!count || (count == parts && !op.has(1)),
        "num_outputs must be {}, the number of results, and excludes sizes", parts);
  if (op.has(1) && op.type(1).shape.elements() != 0) return formats::split(x, axis, op[1], parts);
  if (const auto sizes = op.integers("split"))
    return formats::split(x, axis, Term::list(op, *sizes), parts);

  const Term extent = extent_along(x, axis);
  if (!count) return formats::split(x, axis, (extent / parts).then(Broadcast{{parts}}), parts);
  const Term size = (extent + (parts - 1)) / parts;
  const Term left = extent - count_to(Term::list(op, {parts})) * size;
  const Term sizes = left.with(BinaryKind::minimum, size).with(BinaryKind::maximum, left.like(0));
  return formats::split(x, axis, sizes, parts);
}

Results tile(const Operation& op) {
  return {compose::tile(op[0], list_of_length(op[1], op[0].rank(), "repeats"))};
}

Results constant_of_shape(const Operation& op) {
  const Tensor value = op.tensor("value");
  check(!value || value.elements() == 1, "the value must be one element, not {}", value.type());
  const Term scalar = value ? Term(op, value).reshape({}) : Term::scalar(op, DType::f32, 0);
  return {scalar.then(Broadcast{}, {op[0]})};
}

/// Elements are worked out in float64, which is at least as exact as any `stash_type`.
Results range(const Operation& op) {
  if (const auto stash = op.integer("stash_type")) dtype_from(*stash);
  return direct<Range>(op);
}

/// For each element of the last two axes, the number of its diagonal.
Term diagonals_of(const Term& x) {
  const int rank = x.type().shape.rank();
  check(rank < 0 || rank >= 2, "expected matrices, but found {}", x.type());
  return count_to(x.extent(-1)) - count_along(x.extent(-2), 1);
}

Results eye_like(const Operation& op) {
  check(op.rank(0) == 2, "expected a matrix, but found {}", op.type(0));
  const std::optional<std::int64_t> dtype = op.integer("dtype");
  const Term is_one = diagonals_of(op[0]) == Term::list(op, {op.integer("k").value_or(0)});
  return {is_one.cast(dtype ? dtype_from(*dtype) : op.type(0).dtype)};
}

Results trilu(const Operation& op) {
  const Term x = op[0];
  const Term k = op.has(1) ? list_of_length(op[1], 1, "k") : Term::list(op, {0});
  const bool is_upper = op.integer("upper").value_or(1) != 0;
  return {(is_upper ? diagonals_of(x) >= k : diagonals_of(x) <= k).select(x, x.like(0))};
}

/// DepthToSpace and SpaceToDepth.
template <auto rearrange>
Results move_blocks(const Operation& op) {
  using enum compose::BlockOrder;
  const std::int64_t size = required_integer(op, "blocksize");
  check(size > 0 && size <= INT32_MAX, "blocksize {} is out of range", size);
  const std::string_view mode = op.text("mode").value_or("DCR");
  check<Unsupported>(mode == "DCR" || mode == "CRD", "mode \"{}\" is not supported", mode);
  return {rearrange(op[0], size, mode == "CRD" ? channel_first : block_first)};
}

constexpr Converter movement_table[] = {
    {"Shape", 1, shape, "start end"},
    {"Size", 1, size},
    {"Reshape", 5, reshape, "allowzero", 2},
    {"Flatten", 1, flatten, "axis"},
    {"Squeeze", 13, direct<Squeeze>, "", 1, 2},
    {"Squeeze", 1, squeeze_by_attribute, "axes"},
    {"Unsqueeze", 13, direct<Unsqueeze>, "", 2},
    {"Unsqueeze", 1, unsqueeze_by_attribute, "axes"},
    {"Transpose", 1, transpose, "perm"},
    {"Concat", 4, concatenate, "axis", 1, any_number},
    {"Split", 13, split, "axis num_outputs", 1, 2, any_number},
    {"Split", 2, split, "axis split", 1, 1, any_number},
    {"Tile", 6, tile, "", 2},
    {"Expand", 8, direct<Broadcast>, "", 2},
    {"ConstantOfShape", 9, constant_of_shape, "value"},
    {"Range", 11, range, "stash_type", 3},
    {"EyeLike", 9, eye_like, "dtype k"},
    {"Trilu", 14, trilu, "upper", 1, 2},
    {"Pad", 11, pad, "mode", 2, 4},
    {"Pad", 2, pad_by_attributes, "mode pads value"},
    {"CenterCropPad", 18, center_crop_pad, "axes", 2},
    {"DepthToSpace", 1, move_blocks<compose::depth_to_space>, "blocksize mode"},
    {"SpaceToDepth", 1, move_blocks<compose::space_to_depth>, "blocksize mode"},
    {"Pack", 29, pack, "axis bits radix group_size output_type"},
    {"Unpack", 29, unpack, "axis bits radix group_size", 2},
};

}  // namespace

std::span<const Converter> movement_converters() { return movement_table; }

}  // namespace junco::formats::onnx
