#include "ops/slice.hpp"

#include <algorithm>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

/// Empty while the number is unknown.
using Number = std::optional<std::int64_t>;

/// One item of a NumPy subscript; by default `:`.
struct Item {
  enum class Kind { range, index, new_axis };
  Kind kind = Kind::range;
  Number begin = 0;  ///< or the index
  Number end = INT64_MAX;
  Number stride = 1;
  int begin_entry = -1;
  int end_entry = -1;
};

/// An item for each axis of the input, and the new axes between them.
using Subscript = std::vector<Item>;

/// The lists `begin`, `end` and `strides`, as far as they are known.
struct Bounds {
  std::int64_t count;  ///< of the entries in each, or `Shape::unknown`
  std::optional<Ints> begin;
  std::optional<Ints> end;
  std::optional<Ints> strides;

  Item range(std::int64_t i) const {
    const auto entry = [i](const std::optional<Ints>& list) {
      return list ? Number((*list)[i]) : std::nullopt;
    };
    const Number stride = strides && strides->empty() ? 1 : entry(strides);
    if (stride == 0) fail("stride {} of {} is zero", i, list_text(*strides));
    const auto place = static_cast<int>(i);
    return {Item::Kind::range, entry(begin), entry(end), stride, place, place};
  }
};

/// What is known of the lists' common length, given that of one more.
std::int64_t merge_lengths(std::int64_t count, std::string_view role, std::int64_t length) {
  check(may_match(count, length), "{} has {} entries, and the lists before it have {}", role,
        length, count);
  return merge(count, length);
}

template <class T>
Bounds bounds_of(const T& op, Operands in) {
  std::int64_t count = list_length(op.begin, in, 1);
  count = merge_lengths(count, "end", list_length(op.end, in, 2));
  const std::int64_t strides = list_length(op.strides, in, 3);
  if (strides != 0) count = merge_lengths(count, "strides", strides);
  return {count, list_argument(op.begin, in, 1), list_argument(op.end, in, 2),
          list_argument(op.strides, in, 3)};
}

/// Empty while the rank of the result is unknown.
std::optional<Subscript> subscript_of(const Slice& op, Operands in) {
  Bounds bounds = bounds_of(op, in);
  const std::int64_t listed = list_length(op.axes, in, 4);
  if (listed != 0) bounds.count = merge_lengths(bounds.count, "axes", listed);
  std::optional<Ints> axes = list_argument(op.axes, in, 4);
  const Shape& x = in[0].type->shape;
  if (!x.has_rank()) return {};
  check(bounds.count <= x.rank(), "cannot slice {} axes of {}", bounds.count, x);

  Subscript ranges;
  for (std::int64_t i = 0; i < bounds.count; ++i) ranges.push_back(bounds.range(i));
  if (!axes || !is_known(bounds.count)) return Subscript(x.rank(), {.begin = {}, .end = {}});
  for (std::int64_t i = std::ssize(*axes); i < bounds.count; ++i) axes->push_back(i);
  Subscript items(x.rank());
  std::size_t next = 0;
  for (const int axis : resolve_distinct_axes(*axes, x.rank())) items[axis] = ranges[next++];
  return items;
}

bool has_bit(std::int64_t mask, std::int64_t bit) { return bit < 64 && (mask >> bit & 1) != 0; }

/// For an item that is no ellipsis.
Item item_at(const StridedSlice& op, const Bounds& bounds, std::int64_t i) {
  if (has_bit(op.new_axis_mask, i)) return {Item::Kind::new_axis};
  Item item = bounds.range(i);
  if (has_bit(op.shrink_mask, i)) {
    return {.kind = Item::Kind::index, .begin = item.begin, .begin_entry = item.begin_entry};
  }
  const bool is_reversed = item.stride.value_or(1) < 0;
  if (has_bit(op.begin_mask, i)) {
    item.begin = is_reversed ? INT64_MAX : 0;
    item.begin_entry = -1;
  }
  if (has_bit(op.end_mask, i)) {
    item.end = is_reversed ? INT64_MIN : INT64_MAX;
    item.end_entry = -1;
  }
  return item;
}

std::optional<Subscript> subscript_of(const StridedSlice& op, Operands in) {
  const Bounds bounds = bounds_of(op, in);
  // An item for each axis of the input and of the result, and an ellipsis.
  constexpr int most_items = 2 * Shape::max_rank + 1;
  check(bounds.count <= most_items, "a subscript has at most {} items, not {}", most_items,
        bounds.count);
  Subscript items;
  Number ellipsis;
  for (std::int64_t i = 0; i < bounds.count; ++i) {
    if (!has_bit(op.ellipsis_mask, i)) {
      items.push_back(item_at(op, bounds, i));
      continue;
    }
    if (ellipsis) fail("items {} and {} are both an ellipsis", *ellipsis, i);
    ellipsis = i;
  }
  const Shape& x = in[0].type->shape;
  if (!x.has_rank() || !is_known(bounds.count)) return {};

  const auto new_axes = std::ranges::count(items, Item::Kind::new_axis, &Item::kind);
  const auto named = std::ssize(items) - new_axes;
  check(named <= x.rank(), "cannot slice {} axes of {}", named, x);
  items.insert(items.begin() + ellipsis.value_or(std::ssize(items)), x.rank() - named, Item{});
  return items;
}

/// `start + i * stride`, for `i` below `extent`. With an extent below 2 the stride is 1, so that a
/// huge one overflows no product.
struct Indices {
  std::int64_t start;
  std::int64_t stride;
  std::int64_t extent;
};

Indices resolve_range(std::int64_t begin, std::int64_t end, std::int64_t stride,
                      std::int64_t length) {
  const std::int64_t lowest = stride > 0 ? 0 : -1;
  const auto clamped = [&](std::int64_t bound) {
    return std::clamp(bound < 0 ? bound + length : bound, lowest, lowest + length);
  };
  const std::int64_t start = clamped(begin);
  const std::int64_t distance = clamped(end) - start;
  if (stride > 0 ? distance <= 0 : distance >= 0) return {0, 1, 0};
  // Rounds up without negating the stride, which may be INT64_MIN.
  const std::int64_t extent = (distance + (stride > 0 ? -1 : 1)) / stride + 1;
  return {start, extent > 1 ? stride : 1, extent};
}

/// What a range or an index takes from an axis of `x`, if that is known.
std::optional<Indices> resolve(const Item& item, const Shape& x, int axis) {
  const std::int64_t length = x[axis];
  if (!is_known(length) || !item.begin || !item.end || !item.stride) return {};
  const std::int64_t begin = *item.begin;
  if (item.kind == Item::Kind::range) return resolve_range(begin, *item.end, *item.stride, length);
  check(begin >= -length && begin < length, "index {} is out of range for axis {} of {}", begin,
        axis, x);
  return Indices{begin < 0 ? begin + length : begin, 1, 1};
}

/// The scales that `item` takes from those along an axis of `x`. A range puts them on `new_axis`.
Quantization sliced_scales(const TensorType& x, const Item& item, int new_axis) {
  const Quantization& all = x.quantization;
  const int axis = all.axis().value();
  Shape shape = x.shape;
  shape[axis] = std::ssize(all.scales());
  const std::optional<Indices> taken = resolve(item, shape, axis);
  if (!taken) {
    fail<Unsupported>("the bounds along axis {} of {} must be constant, since it has scales", axis,
                      x.shape);
  }
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (std::int64_t i = 0; i < taken->extent; ++i) {
    scales.push_back(all.scales()[taken->start + i * taken->stride]);
    zero_points.push_back(all.zero_points()[taken->start + i * taken->stride]);
  }
  if (scales.empty()) return {all.scale(), all.zero_point()};
  if (item.kind == Item::Kind::index) return {scales[0], zero_points[0]};
  return Quantization::per_axis(new_axis, std::move(scales), std::move(zero_points));
}

TensorType sliced_type(const TensorType& x, const std::optional<Subscript>& items) {
  if (!items) return moved_type(x, Shape::unranked());
  TensorType y = moved_type(x, {}, 0);
  int axis = 0;
  for (const Item& item : *items) {
    if (item.kind == Item::Kind::new_axis) {
      y.shape.push_back(1);
      continue;
    }
    const std::optional<Indices> taken = resolve(item, x.shape, axis);
    if (axis++ == x.quantization.axis()) y.quantization = sliced_scales(x, item, y.shape.rank());
    if (item.kind == Item::Kind::range) y.shape.push_back(taken ? taken->extent : Shape::unknown);
  }
  return y;
}

Region region_within(const Shape& x, const Subscript& items) {
  Region region{0, {}, strides_of(x)};
  for (const Item& item : items) {
    if (item.kind == Item::Kind::new_axis) continue;
    const int axis = region.extents.rank();
    const Indices taken = resolve(item, x, axis).value();
    region.first += taken.start * region.strides[axis];
    region.strides[axis] *= taken.stride;
    region.extents.push_back(taken.extent);
  }
  return region;
}

void copy_region(const Tensor& x, const Region& region, const Tensor& y) {
  const std::size_t size = size_of(x.dtype());
  copy_strided(region.extents, size, static_cast<const std::byte*>(x.data()) + region.first * size,
               region.strides, y.mutable_data(), strides_of(region.extents));
}

}  // namespace

std::vector<AxisBounds> bounds_by_axis(const Op& slice, Operands in) {
  const Subscript items = (slice.as<Slice>() ? subscript_of(*slice.as<Slice>(), in)
                                             : subscript_of(*slice.as<StridedSlice>(), in))
                              .value();
  std::vector<AxisBounds> axes;
  int result_axis = 0;
  for (const Item& item : items) {
    const bool is_index = item.kind == Item::Kind::index;
    if (item.kind != Item::Kind::new_axis) {
      axes.push_back({is_index, item.begin.value(), item.end.value(), item.stride.value(),
                      item.begin_entry, item.end_entry, result_axis});
    }
    if (!is_index) ++result_axis;
  }
  return axes;
}

Region region_of(const Slice& slice, Operands in) {
  return region_within(in[0].type->shape, subscript_of(slice, in).value());
}

Region region_of(const StridedSlice& slice, Operands in) {
  return region_within(in[0].type->shape, subscript_of(slice, in).value());
}

namespace rules {

template <>
Types infer(const Slice& op, Operands in) {
  check_operands(in, {"input"}, {"begin", "end", "strides", "axes"});
  return {sliced_type(*in[0].type, subscript_of(op, in))};
}

template <>
Types infer(const StridedSlice& op, Operands in) {
  check_operands(in, {"input"}, {"begin", "end", "strides"});
  return {sliced_type(*in[0].type, subscript_of(op, in))};
}

template <>
void reference(const Slice& op, Tensors in, Tensors out) {
  copy_region(in[0], region_of(op, operands_of(in)), out[0]);
}

template <>
void reference(const StridedSlice& op, Tensors in, Tensors out) {
  copy_region(in[0], region_of(op, operands_of(in)), out[0]);
}

}  // namespace rules
}  // namespace junco::ops
