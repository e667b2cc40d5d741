#include <algorithm>

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/tflite/converters/stablehlo/stablehlo.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite::stablehlo {
namespace {

/// The updates as a batch of windows, each of the base's rank.
Term as_windows(const Term& updates, int batch_rank, int base_rank,
                const schema::StablehloScatterOptions& options) {
  const std::vector<int> window =
      ops::resolve_distinct_axes(ints_of(options.update_window_dims()), updates.rank());
  const std::vector<int> inserted =
      ops::resolve_distinct_axes(ints_of(options.inserted_window_dims()), base_rank);
  check(std::ssize(window) + std::ssize(inserted) == base_rank,
        "the windows have {} axes and {} inserted ones, but the input has {}", window.size(),
        inserted.size(), base_rank);
  check(batch_rank + std::ssize(window) == updates.rank(), "the updates must have {} axes, not {}",
        batch_rank + window.size(), updates.rank());
  Ints order;
  for (int axis = 0; axis < updates.rank(); ++axis) {
    if (std::ranges::count(window, axis) == 0) order.push_back(axis);
  }
  order.insert(order.end(), window.begin(), window.end());
  Ints ones(inserted.begin(), inserted.end());
  for (std::int64_t& axis : ones) axis += batch_rank;
  return (std::ranges::is_sorted(order) ? updates : updates.transpose(order)).unsqueeze(ones);
}

/// Appends `count` axes of extent 1.
Term extended(const Term& x, int count) {
  Ints axes(count);
  for (int i = 0; i < count; ++i) axes[i] = -1 - i;
  return x.unsqueeze(axes);
}

}  // namespace

Term scatter_windows(const Term& base, const Term& indices, const Term& updates, Combine combine,
                     const schema::StablehloScatterOptions& options) {
  check<Unsupported>(base.rank() > 0, "scattering into a scalar is not supported");
  check(is_integer(indices.dtype()), "the indices must be integers, not {}", indices.dtype());
  const Term starts = index_vectors(indices, options.index_vector_dim()).cast(DType::i64);
  const int batch = starts.rank() - 1;
  const Term windows = as_windows(updates, batch, base.rank(), options);
  const std::vector<int> moved =
      ops::resolve_distinct_axes(ints_of(options.scatter_dims_to_operand_dims()), base.rank());

  const Shape sizes = windows.type().shape;
  Ints expected(sizes.begin(), sizes.begin() + batch);
  expected.push_back(std::ssize(moved));
  check(are_compatible(starts.type().shape, Shape(expected)),
        "the updates need index vectors of shape {}, not {}", Shape(expected), starts.type().shape);

  // The last axes need no indices if every window spans them.
  const auto is_spanned = [&](int axis) {
    const std::int64_t size = sizes[batch + axis];
    return size != Shape::unknown && size == base.type().shape[axis] &&
           std::ranges::count(moved, axis) == 0;
  };
  int indexed = base.rank();
  while (indexed > 1 && is_spanned(indexed - 1)) --indexed;

  const Term shape = windows.extents(0, batch + indexed);
  std::vector<Term> places;
  places.reserve(indexed);
  for (int axis = 0; axis < indexed; ++axis) {
    Term place = extended(count_to(windows.extent(batch + axis)), indexed - 1 - axis);
    const std::int64_t entry = std::ranges::find(moved, axis) - moved.begin();
    if (entry < std::ssize(moved))
      place = place + extended(starts.slice(-1, entry, entry + 1), indexed - 1);
    places.push_back(extended(place.then(Broadcast{}, {shape}), 1));
  }
  return base.then(ScatterNd{.combine = combine, .out_of_range = OutOfRange::skip},
                   {concat(places, -1), windows});
}

}  // namespace junco::formats::tflite::stablehlo
