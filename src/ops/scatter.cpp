#include "ops/scatter.hpp"

#include <algorithm>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

void check_index_type(std::string_view role, const TensorType& type) {
  check(!type.quantization && (type.dtype == DType::i32 || type.dtype == DType::i64),
        "{} must be int32 or int64, not {}", role, type.encoding());
}

/// The result's encoding, once those of the base and the updates are found to go together.
template <class Attributes>
Encoding infer_encoding(const Attributes& op, const Encoding& base, const Encoding& updates) {
  const auto any = {Numbers::floats, Numbers::integers, Numbers::quantized, Numbers::booleans};
  check_computable("updates", updates, any);
  check_computable("base", base, any);
  if (base.quantization) {
    check_numbers("updates", updates, {Numbers::quantized});
  } else {
    check(updates == base, "updates must be {} like the base, not {}", base, updates);
  }
  check(base.dtype != DType::boolean || op.combine != Combine::subtract,
        "bool updates cannot be subtracted");
  return result_encoding(base, op.output);
}

/// The shape whose extents are the values of the first operand.
Shape listed_shape(Operands in) {
  const TensorType& list = *in[0].type;
  check_index_type("shape", list);
  check(!list.shape.has_rank() || list.shape.rank() == 1,
        "shape must be a list of extents, not a tensor of shape {}", list.shape);
  const std::optional<Ints> extents = list_argument({}, in, 0);
  if (!extents) return unknown_shape(list.shape.elements());
  if (std::ranges::any_of(*extents, [](std::int64_t extent) { return extent < 0; })) {
    fail("shape {} has a negative extent", list_text(*extents));
  }
  return Shape(*extents);
}

/// A result without elements is never computed, so this is the only place to refuse its indices.
void check_reachable(OutOfRange out_of_range, const Shape& indices, const Shape& result, int axis) {
  check(out_of_range != OutOfRange::refuse || result[axis] != 0 || indices.elements() <= 0,
        "indices {} are all out of range for axis {} of extent 0", indices, axis);
}

void check_slices(const ScatterNd& op, const Shape& result, const Shape& indices,
                  const Shape& updates) {
  if (!indices.has_rank()) return;
  check(indices.rank() > 0, "indices must have rank 1 or more, not shape {}", indices);
  const int batch_rank = indices.rank() - 1;
  const std::int64_t depth = indices[batch_rank];

  Ints expected(indices.begin(), indices.end() - 1);
  if (result.has_rank() && is_known(depth)) {
    check(depth <= result.rank(), "indices {} address {} axes, and the result {} has {}", indices,
          depth, result, result.rank());
    for (int axis = 0; axis < depth; ++axis)
      check_reachable(op.out_of_range, indices, result, axis);
    expected.insert(expected.end(), result.begin() + depth, result.end());
  } else if (updates.rank() > batch_rank) {
    expected.resize(updates.rank(), Shape::unknown);
  }
  check(are_compatible(updates, Shape(expected)),
        "updates must have shape {} for indices {} into {}, not {}", Shape(expected), indices,
        result, updates);
}

}  // namespace

template <>
Types rules::infer(const ScatterNd& op, Operands in) {
  check_operands(in, {op.onto_zeros ? "shape" : "base", "indices", "updates"});
  check_index_type("indices", *in[1].type);
  const TensorType& updates = *in[2].type;
  const TensorType base =
      op.onto_zeros ? with_shape(updates.encoding(), listed_shape(in)) : *in[0].type;
  const Encoding encoding = infer_encoding(op, base.encoding(), updates.encoding());
  check_slices(op, base.shape, in[1].type->shape, updates.shape);
  return {with_shape(encoding, base.shape)};
}

template <>
Types rules::infer(const ScatterElements& op, Operands in) {
  check_operands(in, {"base", "indices", "updates"});
  check_index_type("indices", *in[1].type);
  const Encoding encoding = infer_encoding(op, in[0].type->encoding(), in[2].type->encoding());
  const Shape& updates = in[2].type->shape;
  const Shape indices = assume_rank(in[1].type->shape, updates.rank());
  const Shape base = assume_rank(in[0].type->shape, indices.rank());
  check(are_compatible(updates, indices), "updates must have shape {} like the indices, not {}",
        indices, updates);
  if (!base.has_rank()) return {with_shape(encoding, base)};

  const int axis = resolve_axis(op.axis, base.rank());
  check(!indices.has_rank() || indices.rank() == base.rank(),
        "indices {} must have the rank of the base {}", indices, base);
  for (int other = 0; other < indices.rank(); ++other) {
    check(other == axis || !is_known(base[other]) || indices[other] <= base[other],
          "indices {} are larger than the base {} along axis {}", indices, base, other);
  }
  check_reachable(op.out_of_range, indices, base, axis);
  return {with_shape(encoding, base)};
}

Scatter scatter_of(const ScatterNd& op, const Shape& indices, const Shape& result) {
  const int batch_rank = indices.rank() - 1;
  const auto depth = static_cast<int>(indices[batch_rank]);
  return {.combine = op.combine,
          .out_of_range = op.out_of_range,
          .negative_from_end = op.negative_from_end,
          .onto_zeros = op.onto_zeros,
          .result = result,
          .first_axis = 0,
          .depth = depth,
          .places = {},
          .count = extents_between(indices, 0, batch_rank).elements(),
          .width = extents_between(result, depth, result.rank()).elements()};
}

Scatter scatter_of(const ScatterElements& op, const Shape& indices, const Shape& result) {
  return {.combine = op.combine,
          .out_of_range = op.out_of_range,
          .negative_from_end = op.negative_from_end,
          .onto_zeros = false,
          .result = result,
          .first_axis = resolve_axis(op.axis, result.rank()),
          .depth = 1,
          .places = indices,
          .count = indices.elements(),
          .width = 1};
}

}  // namespace junco::ops
