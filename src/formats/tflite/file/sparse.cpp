#include "formats/tflite/file/sparse.hpp"

#include <algorithm>

// A sparse tensor is a tree with a level for each axis. An axis that is cut into blocks has two:
// one picks the block, and one the element within it. The leaves are the stored values, in order.

namespace junco::formats::tflite {
namespace {

using Places = std::vector<std::int64_t>;

struct Axis {
  std::int64_t extent;
  std::int64_t stride;
};

template <class Table>
Places widened(const void* table) {
  const auto values = items(static_cast<const Table*>(table)->values());
  return {values.begin(), values.end()};
}

Places numbers_of(schema::IndexVector kind, const void* table) {
  using enum schema::IndexVector;
  if (table && kind == Int32Vector) return widened<schema::Int32Vector>(table);
  if (table && kind == Uint16Vector) return widened<schema::Uint16Vector>(table);
  if (table && kind == Uint8Vector) return widened<schema::Uint8Vector>(table);
  fail("a sparse level lacks its segments or its indices");
}

/// The tensor's axes, followed by those within a block.
std::vector<Axis> axes_of(const schema::Sparsity& sparsity, const Shape& shape) {
  const auto order = items(sparsity.traversal_order());
  const auto block_map = items(sparsity.block_map());
  const std::int64_t levels = shape.rank() + std::ssize(block_map);
  check(std::ssize(block_map) <= shape.rank() && std::ssize(order) == levels &&
            count(sparsity.levels()) == levels,
        "a sparse tensor of {} axes, {} of them in blocks, has {} levels and an order of {}",
        shape.rank(), block_map.size(), count(sparsity.levels()), order.size());
  for (std::int64_t axis = 0; axis < levels; ++axis) {
    check(std::ranges::count(order, axis) == 1, "the traversal order lacks axis {}", axis);
  }

  std::vector<Axis> axes(shape.rank());
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    axes[axis] = {shape[axis], stride};
    stride *= shape[axis];
  }
  for (const std::int32_t axis : block_map) {
    check(axis >= 0 && axis < shape.rank(), "block axis {} is outside shape {}", axis, shape);
    const auto level = std::ranges::find(order, std::ssize(axes)) - order.begin();
    const std::int64_t block = table_at(sparsity.levels(), level, "level").dense_size();
    const Axis whole = axes[axis];
    check(block > 0 && whole.extent % block == 0, "blocks of {} do not fill an extent of {}", block,
          whole.extent);
    axes[axis] = {whole.extent / block, whole.stride * block};
    axes.push_back({block, whole.stride});
  }
  return axes;
}

Places dense_children(const Places& parents, const schema::SparseLevel& level, Axis axis,
                      std::int64_t room) {
  check(level.dense_size() == axis.extent, "a dense level has {} entries for an extent of {}",
        level.dense_size(), axis.extent);
  const std::int64_t count = std::ssize(parents) * axis.extent;
  check(count <= room, "a dense level has {} entries, and the data is enough for {}", count, room);
  Places children;
  children.reserve(count);
  for (const std::int64_t parent : parents) {
    for (std::int64_t i = 0; i < axis.extent; ++i) children.push_back(parent + i * axis.stride);
  }
  return children;
}

Places sparse_children(const Places& parents, const schema::SparseLevel& level, Axis axis) {
  const Places segments = numbers_of(level.segments_type(), level.segments());
  Places children = numbers_of(level.indices_type(), level.indices());
  check(segments.size() == parents.size() + 1 && segments[0] == 0 &&
            std::ranges::is_sorted(segments) && segments.back() == std::ssize(children),
        "the {} segment bounds of a sparse level do not divide its {} indices into {} rows",
        segments.size(), children.size(), parents.size());
  for (std::size_t row = 0; row < parents.size(); ++row) {
    for (std::int64_t i = segments[row]; i < segments[row + 1]; ++i) {
      check(children[i] >= 0 && children[i] < axis.extent,
            "sparse index {} is outside an extent of {}", children[i], axis.extent);
      children[i] = parents[row] + children[i] * axis.stride;
    }
  }
  return children;
}

/// A bound on the nodes of a level: each has a segment in the next sparse level, or else a value.
std::int64_t room_at(const schema::Sparsity& sparsity, std::int64_t level, std::int64_t values) {
  while (++level < count(sparsity.levels())) {
    const schema::SparseLevel& next = table_at(sparsity.levels(), level, "level");
    if (next.format() == schema::LevelFormat::SPARSE_CSR) {
      return std::ssize(numbers_of(next.segments_type(), next.segments()));
    }
  }
  return values;
}

}  // namespace

Places sparse_places(const schema::Sparsity& sparsity, const Shape& shape, std::int64_t room) {
  if (shape.elements() == 0) return {};
  const std::vector<Axis> axes = axes_of(sparsity, shape);
  Places places = {0};
  for (std::int64_t i = 0; i < std::ssize(axes); ++i) {
    const schema::SparseLevel& level = table_at(sparsity.levels(), i, "level");
    const Axis axis = axes[items(sparsity.traversal_order())[i]];
    if (level.format() == schema::LevelFormat::DENSE) {
      places = dense_children(places, level, axis, room_at(sparsity, i, room));
    } else {
      check<Unsupported>(level.format() == schema::LevelFormat::SPARSE_CSR,
                         "sparse format {} is not supported",
                         name_of(level.format(), schema::EnumNameLevelFormat));
      places = sparse_children(places, level, axis);
    }
  }
  return places;
}

}  // namespace junco::formats::tflite
