#include "kernels/families/family.hpp"
#include "kernels/scatter.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int wide_lanes = vector_bytes / 8;
// Unsigned, since an index that is far out of range overflows before it is thrown away.
using U64 = Vec<std::uint64_t>;

template <class Index>
using Indices = Vec<Index, wide_lanes>;

/// Lanes `First`, `First + 2`, ... of `a` and then `b`.
template <int First, class V, int... Lanes>
JUNCO_INLINE V every_second(V a, V b) {
  if constexpr (sizeof...(Lanes) == wide_lanes) {
    return __builtin_shufflevector(a, b, (First + 2 * Lanes)...);
  } else {
    return every_second<First, V, Lanes..., sizeof...(Lanes)>(a, b);
  }
}

/// All ones where the top bit is set.
template <class V>
JUNCO_INLINE V where_negative(V value) {
  return -(value >> 63);
}

JUNCO_INLINE std::uint64_t scaled_index(std::uint64_t index, std::int64_t stride) {
  return index * stride;
}

/// Right only for a product below 2^32, and several times as fast as the whole one.
JUNCO_INLINE U64 scaled_index(U64 index, std::int64_t stride) {
  return bits_as<U64>(bits_as<U32>(index) * static_cast<std::uint32_t>(stride));
}

/// The sum that makes a target, for one update or a vector of them.
template <class V>
struct Target {
  JUNCO_INLINE void add(V index, const IndexedAxis& axis, std::uint64_t from_end) {
    const auto extent = static_cast<std::uint64_t>(axis.extent);
    index += where_negative(index) & (extent & from_end);
    outside |= index | (extent - 1 - index);
    slice += scaled_index(index, axis.stride);
  }

  JUNCO_INLINE V result() const { return slice | where_negative(outside); }

  V slice;
  V outside = {};
};

std::uint64_t from_end_mask(const LocateArgs& args) {
  return args.negative_from_end || args.wraps ? ~std::uint64_t{0} : 0;
}

// Each of these locates part of a row, and returns the bitwise or of its targets.

template <class Index>
JUNCO_INLINE std::uint64_t locate_singly(const LocateArgs& row, std::int64_t first) {
  const std::uint64_t from_end = from_end_mask(row);
  std::uint64_t any = 0;
  for (std::int64_t i = first; i < row.columns; ++i) {
    Target<std::uint64_t> target{static_cast<std::uint64_t>(row.origin + i * row.column_stride)};
    for (int k = 0; k < row.depth; ++k) {
      std::int64_t index = load<Index>(row.indices + (i * row.depth + k) * sizeof(Index));
      if (row.wraps) index %= row.axes[k].extent;
      target.add(index, row.axes[k], from_end);
    }
    store(row.targets + i, target.result());
    any |= target.result();
  }
  return any;
}

template <class Index, int Depth>
std::uint64_t locate_vectors(const LocateArgs& given, std::int64_t count) {
  const LocateArgs row = given;
  const IndexedAxis outer = row.axes[0];
  const IndexedAxis inner = row.axes[Depth - 1];
  const std::uint64_t from_end = from_end_mask(row);
  U64 origins{};
  for (int lane = 0; lane < wide_lanes; ++lane)
    origins[lane] = row.origin + lane * row.column_stride;

  U64 any{};
  for (std::int64_t i = 0; i < count; i += wide_lanes) {
    const std::byte* from = row.indices + i * Depth * sizeof(Index);
    const auto a = convert<U64>(load<Indices<Index>>(from));
    Target<U64> target{origins};
    if constexpr (Depth == 1) {
      target.add(a, outer, from_end);
    } else {
      const auto b = convert<U64>(load<Indices<Index>>(from + sizeof(Indices<Index>)));
      target.add(every_second<0>(a, b), outer, from_end);
      target.add(every_second<1>(a, b), inner, from_end);
    }
    store(row.targets + i, target.result());
    any |= target.result();
    origins += static_cast<std::uint64_t>(wide_lanes * row.column_stride);
  }
  std::uint64_t any_lane = 0;
  for (int lane = 0; lane < wide_lanes; ++lane) any_lane |= any[lane];
  return any_lane;
}

template <class Index>
void locate(const LocateArgs& args) {
  const bool has_vectors = (args.depth == 1 || args.depth == 2) &&
                           args.axes[0].extent * args.axes[0].stride <= UINT32_MAX;
  const std::int64_t whole = has_vectors ? args.columns / wide_lanes * wide_lanes : 0;
  const auto vectors = args.depth == 1 ? locate_vectors<Index, 1> : locate_vectors<Index, 2>;

  LocateArgs row = args;
  std::uint64_t any = 0;
  for (std::int64_t i = 0; i < args.rows; ++i) {
    const std::uint64_t in_vectors = whole > 0 ? vectors(row, whole) : 0;
    // Vectors cannot divide, so they wrap only what counting from the end brings into range.
    const bool must_divide = row.wraps && where_negative(in_vectors) != 0;
    any |= must_divide ? 0 : in_vectors;
    any |= locate_singly<Index>(row, must_divide ? 0 : whole);
    row.indices += row.columns * row.depth * sizeof(Index);
    row.targets += row.columns;
    row.origin += row.row_stride;
  }
  if (where_negative(any) != 0) *args.is_any_outside = true;
}

}  // namespace

void add_locate(Registry& registry) {
  add_kernel(registry, "slices", DType::i32, locate<std::int32_t>);
  add_kernel(registry, "slices", DType::i64, locate<std::int64_t>);
}

}  // namespace junco::kernels::JUNCO_ISA
