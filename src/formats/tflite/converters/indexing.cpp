#include <algorithm>

#include "formats/movement.hpp"
#include "formats/ranks.hpp"
#include "formats/tflite/operation.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite {
namespace {

template <class Node>
Results arg_extreme(const Operation& op) {
  return {op.add(Node{.index_type = op.outputs[0].dtype}, op.inputs)};
}

/// The size that takes the rest of an axis.
constexpr std::int64_t the_rest = -1;

/// A SLICE's ends, if all that needs checking is known when loading.
std::optional<Ints> known_ends(const Shape& shape, const Ints& begin, const Ints& size) {
  if (!shape.has_rank()) return {};
  Ints ends;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool is_known = shape[axis] != Shape::unknown;
    const std::int64_t extent = is_known ? shape[axis] : INT64_MAX;
    check(begin[axis] >= 0 && begin[axis] <= extent && size[axis] >= the_rest &&
              size[axis] <= extent - begin[axis],
          "begin {} and size {} do not fit {}", ops::list_text(begin), ops::list_text(size), shape);
    if (!is_known && (begin[axis] != 0 || size[axis] != the_rest)) return {};
    ends.push_back(size[axis] == the_rest ? extent : begin[axis] + size[axis]);
  }
  return ends;
}

/// 1 for each negative entry, else 0.
Term is_negative(const Term& list) { return (list < 0).cast(DType::i64); }

Results slice(const Operation& op) {
  const Shape shape = op.type(0).shape;
  for (const Shape& list : {op.type(1).shape, op.type(2).shape}) {
    check(!shape.has_rank() || !list.is_static() || list.elements() == shape.rank(),
          "begin and size need an entry for each axis of {}, but one has shape {}", shape, list);
  }
  const std::optional<Ints> known_begin = op.known_list(1);
  const std::optional<Ints> known_size = op.known_list(2);
  if (known_begin && known_size) {
    if (const std::optional<Ints> ends = known_ends(shape, *known_begin, *known_size)) {
      return {op.compute(Slice{*known_begin, *ends}, {op.input(0)})};
    }
  }

  const Term begin = bounds_list(op[1]);
  const Term size = bounds_list(op[2]);
  const Term rest = op[0].shape() - begin;
  const Term length = (size < 0).select(rest, size);
  const Term fits = (begin >= 0) & (size >= the_rest) & (rest >= 0) & (length <= rest);
  const Term end = checked(begin + length, fits, "begin and size must fit the input");
  return {op.add(Slice{}, {op.input(0), begin, end})};
}

/// Turns the bounds of a STRIDED_SLICE into NumPy's, in the few cases where they differ.
class Subscript {
 public:
  Subscript(const Operation& op, const StridedSlice& masks)
      : op_(op), masks_(masks), count_(axis_count(op, 1)) {
    check(count_ <= 32, "the masks have 32 bits, but begin has {} entries", count_);
  }

  /// For an index: one that is before the first element, or has its begin mask, means the first.
  Term begin() const {
    const Term given = bounds_list(op_[1]);
    const Term floors = -extents(masks_.shrink_mask, INT64_MAX);
    return given.max(floors) * bits(~(masks_.shrink_mask & masks_.begin_mask));
  }

  /// With the option `offset`, the end counts from where the slice starts.
  Term end_from_offset() const {
    const Term given = bounds_list(op_[1]);
    const Term extent = extents(~0, 0);
    const Term backwards = is_negative(bounds_list(op_[3]));
    const Term clamped =
        (given + is_negative(given) * extent).min(extent - backwards).max(-backwards);
    const Term start =
        clamped * bits(~masks_.begin_mask) + backwards * (extent - 1) * bits(masks_.begin_mask);
    const Term end = start + bounds_list(op_[2]);
    return end - is_negative(end) * extent;  // so that it does not count from the other end
  }

 private:
  static bool has_bit(std::int64_t mask, std::int64_t item) { return (mask >> item & 1) != 0; }

  Term bits(std::int64_t mask) const {
    Ints list;
    for (std::int64_t item = 0; item < count_; ++item) list.push_back(has_bit(mask, item) ? 1 : 0);
    return Term::list(op_, list);
  }

  /// The extent of the axis that each item in `mask` takes, and `otherwise` for the others.
  Term extents(std::int64_t mask, std::int64_t otherwise) const {
    const std::int64_t takes_axis = ~(masks_.ellipsis_mask | masks_.new_axis_mask);
    Ints axes(count_, INT64_MAX);
    const auto place = [&](std::int64_t item, std::int64_t step, std::int64_t axis) {
      for (; item >= 0 && item < count_ && !has_bit(masks_.ellipsis_mask, item); item += step) {
        if (has_bit(takes_axis & mask, item)) axes[item] = axis;
        if (has_bit(takes_axis, item)) axis += step;
      }
    };
    place(count_ - 1, -1, -1);  // items after an ellipsis count from the last axis
    place(0, 1, 0);
    return entries_at(op_[0].shape(), Term::list(op_, axes),
                      Term::list(op_, Ints(count_, otherwise)));
  }

  const Operation& op_;
  const StridedSlice& masks_;
  std::int64_t count_;
};

bool may_clamp_an_index(const Operation& op, const StridedSlice& masks) {
  const std::optional<Ints> begin = op.known_list(1);
  const auto is_always_inside = [](std::int64_t index) { return index >= -1; };
  return (masks.shrink_mask & masks.begin_mask) != 0 ||
         (masks.shrink_mask != 0 && !(begin && std::ranges::all_of(*begin, is_always_inside)));
}

Results strided_slice(const Operation& op) {
  const auto* options = op.find_options<schema::StridedSliceOptions>();
  if (!options) return {op.compute(StridedSlice{}, op.inputs)};
  const StridedSlice node{.begin_mask = options->begin_mask(),
                          .end_mask = options->end_mask(),
                          .shrink_mask = options->shrink_axis_mask(),
                          .new_axis_mask = options->new_axis_mask(),
                          .ellipsis_mask = options->ellipsis_mask()};
  std::vector<ir::ValueId> operands = op.inputs;
  if (may_clamp_an_index(op, node)) operands[1] = Subscript(op, node).begin();
  if (options->offset()) operands[2] = Subscript(op, node).end_from_offset();
  return {op.compute(node, operands)};
}

/// TFLite adds the stored values onto stored zeros, whatever their quantization.
Results scatter_nd(const Operation& op) {
  const Combine combine = op.type(1).dtype == DType::boolean ? Combine::max : Combine::add;
  return {op.add(ScatterNd{.combine = combine, .onto_zeros = true},
                 {op.input(2), op.input(0), op.with_quantization(op.input(1), {})})};
}

using enum schema::Builtin;

constexpr Converter indexing_table[] = {
    {ARG_MAX, arg_extreme<ArgMax>, 2}, {ARG_MIN, arg_extreme<ArgMin>, 2}, {SLICE, slice, 3},
    {STRIDED_SLICE, strided_slice, 4}, {SCATTER_ND, scatter_nd, 3},
};

}  // namespace

std::span<const Converter> indexing_converters() { return indexing_table; }

}  // namespace junco::formats::tflite
