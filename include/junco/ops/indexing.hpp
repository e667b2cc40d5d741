#pragma once

#include "junco/ops/attributes.hpp"

// Operators that read or write elements by their indices. Where an integer operand has the name of
// a field, it replaces that field, so the value may be computed or arrive at run time.

namespace junco {

/// (x, [begin], [end], [strides], [axes]). NumPy's `x[begin:end:stride]` along each of `axes`,
/// which are the first ones when none is listed. A negative bound counts from the end, and any
/// bound is then clamped, so INT64_MAX and INT64_MIN reach either end. Empty `strides` are ones.
struct Slice {
  static constexpr std::string_view name = "slice";
  Ints begin = {};
  Ints end = {};
  Ints strides = {};
  Ints axes = {};
  JUNCO_FIELDS(begin, end, strides, axes)
};

/// (x, [begin], [end], [strides]). A whole NumPy subscript, with one entry in the lists for each of
/// its items. An item is `begin:end:stride` as in Slice, unless a mask has its bit `1 << item`; the
/// masks are listed from the weakest. Axes after the last item are kept whole.
struct StridedSlice {
  static constexpr std::string_view name = "strided_slice";
  Ints begin = {};
  Ints end = {};
  Ints strides = {};
  std::int64_t begin_mask = 0;     ///< `:end:stride`
  std::int64_t end_mask = 0;       ///< `begin::stride`
  std::int64_t shrink_mask = 0;    ///< the index `begin`, which must be in range; removes the axis
  std::int64_t new_axis_mask = 0;  ///< `None`
  std::int64_t ellipsis_mask = 0;  ///< `...`, at most once
  JUNCO_FIELDS(begin, end, strides, begin_mask, end_mask, shrink_mask, new_axis_mask, ellipsis_mask)
};

// The gathers take int32 or int64 indices, and refuse one that is out of range.

/// (x [B..., O..., axis, I...], indices [B..., P...]) -> [B..., O..., P..., I...], where B is
/// `batch_axes` axes. NumPy's `take`.
struct Gather {
  static constexpr std::string_view name = "gather";
  std::int64_t axis = 0;
  std::int64_t batch_axes = 0;
  /// Adds the extent to a negative index before it is judged.
  bool negative_from_end = false;
  JUNCO_FIELDS(axis, batch_axes, negative_from_end)
};

/// (x [B..., K axes, D...], indices [B..., P..., K]) -> [B..., P..., D...]. The inverse of
/// ScatterNd.
struct GatherNd {
  static constexpr std::string_view name = "gather_nd";
  std::int64_t batch_axes = 0;
  bool negative_from_end = false;
  JUNCO_FIELDS(batch_axes, negative_from_end)
};

/// (x, indices), of one rank -> the shape of `indices`. The inverse of ScatterElements.
struct GatherElements {
  static constexpr std::string_view name = "gather_elements";
  std::int64_t axis = 0;
  bool negative_from_end = false;
  JUNCO_FIELDS(axis, negative_from_end)
};

/// What a scatter makes of an element and its update.
enum class Combine { update, add, subtract, multiply, max, min };

/// What becomes of an index outside `[0, extent)`.
enum class OutOfRange {
  refuse,  ///< throws BadInput, having written nothing
  skip,    ///< leaves that update out
  wrap,    ///< takes it modulo the extent
};

/// (base, indices [B..., K], updates [B..., D...]), where D is the base's shape after its first K
/// axes. Each row of `indices` picks a slice of the base, which is combined with its update.
/// Duplicates are applied in row-major order. Indices are int32 or int64.
struct ScatterNd {
  static constexpr std::string_view name = "scatter_nd";
  Combine combine = Combine::update;
  /// The first operand is not a base but the result's extents, and the base is real zero. The
  /// result then has the encoding of the updates, unless `output` is set.
  bool onto_zeros = false;
  OutOfRange out_of_range = OutOfRange::refuse;
  /// Adds the extent to a negative index before it is judged.
  bool negative_from_end = false;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(combine, onto_zeros, out_of_range, negative_from_end, output)
};

/// (base, indices, updates), all of one rank, the last two of one shape. Each update goes to its
/// own position, but for `axis`, along which it goes to its index. Otherwise as ScatterNd.
struct ScatterElements {
  static constexpr std::string_view name = "scatter_elements";
  std::int64_t axis = 0;
  Combine combine = Combine::update;
  OutOfRange out_of_range = OutOfRange::refuse;
  bool negative_from_end = false;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(axis, combine, out_of_range, negative_from_end, output)
};

}  // namespace junco
