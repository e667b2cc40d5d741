#include <algorithm>
#include <functional>

#include "arm_compute/detail/movement.h"
#include "arm_compute/src/builder.hpp"
#include "common/src/movement.hpp"

// The functions that take parts of tensors, and those that join them.

namespace arm_compute::detail {
namespace {

std::string numbered(const char* role, size_t index) { return fmt::format("{} {}", role, index); }

size_t greatest_rank(Builder& builder, const Operands& inputs) {
  require(!inputs.empty(), "there must be at least one input");
  size_t rank = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    rank = std::max(rank, builder.info(inputs[i], numbered("input", i)).num_dimensions());
  }
  return rank;
}

/// The inputs at one rank, and the output's encoding. They must all have one data type.
std::pair<std::vector<Term>, Encoding> parts_of(Builder& builder, const Operands& inputs,
                                                size_t rank, Out output) {
  std::vector<Term> parts;
  for (size_t i = 0; i < inputs.size(); ++i) {
    parts.push_back(builder.input(inputs[i], numbered("input", i), at_least(rank)));
    require(data_type_of(parts[i].encoding()) == data_type_of(parts[0].encoding()),
            "the inputs must have one data type");
  }
  const Encoding result = builder.encoding_for(output, parts[0].encoding());
  require(data_type_of(result) == data_type_of(parts[0].encoding()),
          "output must have the inputs' data type");
  return {parts, result};
}

/// One dimension of a strided slice. A negative bound counts from the end.
struct Bounds {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t stride = 1;
  bool shrinks = false;
};

/// Unlike in NumPy, a start beyond either end means the element at that end.
void add_bounds(Slice& slice, const Bounds& bounds, int dimension, std::int64_t extent) {
  const auto within = [&](std::int64_t index, std::int64_t least, std::int64_t most) {
    return std::clamp(index < 0 ? index + extent : index, least, most);
  };
  require(bounds.stride != 0, "the stride of dimension {} is 0", dimension);
  const std::int64_t stride = bounds.shrinks ? 1 : bounds.stride;
  const std::int64_t start = within(bounds.start, 0, extent - 1);
  const std::int64_t end = bounds.shrinks ? start + 1 : within(bounds.end, -1, extent);
  require(stride > 0 ? end > start : end < start,
          "dimension {} has nothing from {} to {} in steps of {}", dimension, start, end, stride);
  slice.begin.push_back(start);
  slice.end.push_back(end < 0 ? INT64_MIN : end);
  slice.strides.push_back(stride);
  slice.axes.push_back(axis_of(dimension));
}

Combine combine_of(ScatterFunction function) {
  switch (function) {
    case ScatterFunction::Update: return Combine::update;
    case ScatterFunction::Add: return Combine::add;
    case ScatterFunction::Sub: return Combine::subtract;
    case ScatterFunction::Max: return Combine::max;
    case ScatterFunction::Min: return Combine::min;
  }
  throw BadInput("there is no such scatter function");
}

/// How many inner dimensions of `base` an update spans. The shapes may have dropped ones, so this
/// is the least number for which `updates` is those dimensions and then the rows of `indices`.
size_t update_rank(const TensorShape& base, const TensorShape& updates,
                   const TensorShape& indices) {
  const size_t components = indices[0];
  for (size_t rank = 0; rank + components <= MAX_DIMS; ++rank) {
    const bool spans_base = base.total_size_lower(rank + components) == base.total_size();
    const bool fits = std::equal(base.begin(), base.begin() + rank, updates.begin()) &&
                      updates.total_size_upper(rank) == indices.total_size_upper(1);
    if (spans_base && fits) return rank;
  }
  throw BadInput(
      fmt::format("updates must hold a slice of {} for each row of indices", text_of(base)));
}

Term signed_indices(const Term& indices) {
  return indices.dtype() == DType::u32 ? indices.as({DType::i64}) : indices;
}

}  // namespace

void build_ConcatenateLayer(Builder& builder, ConstTensors inputs, Out output, size_t axis) {
  const int dimension = dimension_of(static_cast<std::int64_t>(axis));
  const size_t rank = std::max<size_t>(greatest_rank(builder, inputs), dimension + 1);
  const auto [parts, result] = parts_of(builder, inputs, rank, output);
  builder.output(output, concat(parts, axis_of(dimension), result));
}

void build_StackLayer(Builder& builder, Tensors inputs, int axis, Out output) {
  const size_t rank = greatest_rank(builder, inputs);
  const int dimension = dimension_of(axis, rank + 1);
  const auto [parts, result] = parts_of(builder, inputs, std::max<size_t>(rank, dimension), output);
  builder.output(output, stack(parts, axis_of(dimension), result));
}

void build_Split(Builder& builder, In input, Tensors outputs, unsigned int axis) {
  const Term x = builder.stored(input, "input", at_least(dimension_of(axis) + 1));
  require(!outputs.empty(), "there must be at least one output");
  const std::int64_t total = x.known_extent(axis_of(axis));
  Ints extents;
  for (size_t i = 0; i < outputs.size(); ++i) {
    extents.push_back(builder.planned(outputs[i], numbered("output", i)).dimension(axis));
  }
  if (std::ranges::count(extents, 0) > 0)
    extents.assign(outputs.size(), total / std::ssize(outputs));
  const std::int64_t sum = std::reduce(extents.begin(), extents.end());
  require(sum == total, "the outputs take {} of the {} along dimension {}", sum, total, axis);
  std::int64_t start = 0;
  for (size_t i = 0; i < outputs.size(); start += extents[i++]) {
    builder.moved(outputs[i], x.slice(axis_of(axis), start, start + extents[i]),
                  numbered("output", i));
  }
}

void build_Unstack(Builder& builder, In input, Tensors outputs, int axis) {
  const int dimension = dimension_of(axis, builder.info(input, "input").num_dimensions());
  const Term x = builder.stored(input, "input", at_least(dimension + 1));
  const int along = axis_of(dimension);
  require(!outputs.empty(), "there must be at least one output");
  for (int i = 0; i < std::min<std::int64_t>(std::ssize(outputs), x.known_extent(along)); ++i) {
    builder.moved(outputs[i], x.slice(along, i, i + 1).squeeze({along}), numbered("output", i));
  }
}

void build_StridedSlice(Builder& builder, In input, Out output, const Coordinates& starts,
                        const Coordinates& ends, const BiStrides& strides, int32_t begin_mask,
                        int32_t end_mask, int32_t shrink_mask) {
  const Rank rank = at_least(
      std::max({starts.num_dimensions(), ends.num_dimensions(), strides.num_dimensions()}));
  const Term x = builder.stored(input, "input", rank);
  Slice slice;
  Squeeze shrink;
  for (unsigned int i = 0; std::cmp_less(i, x.rank()); ++i) {
    const auto has_bit = [&](int32_t mask) { return (mask >> i & 1) != 0; };
    const std::int64_t extent = x.known_extent(axis_of(i));
    Bounds bounds = {.end = extent, .shrinks = has_bit(shrink_mask)};
    if (i < strides.num_dimensions()) bounds.stride = strides[i];
    const bool rises = bounds.stride > 0;
    if (i < starts.num_dimensions())
      bounds.start = has_bit(begin_mask) ? (rises ? 0 : -1) : starts[i];
    if (i < ends.num_dimensions())
      bounds.end = has_bit(end_mask) ? (rises ? extent : -extent - 1) : ends[i];
    add_bounds(slice, bounds, static_cast<int>(i), extent);
    if (bounds.shrinks) shrink.axes.push_back(axis_of(i));
  }
  builder.moved(output, shrink.axes.empty() ? x.then(slice) : x.then(slice).then(shrink));
}

void build_Slice(Builder& builder, In input, Out output, const Coordinates& starts,
                 const Coordinates& ends) {
  int32_t end_mask = 0;
  for (size_t i = 0; i < ends.num_dimensions(); ++i) end_mask |= (ends[i] < 0 ? 1 : 0) << i;
  build_StridedSlice(builder, input, output, starts, ends, {}, 0, end_mask, 0);
}

void build_Gather(Builder& builder, In input, In indices, Out output, int axis) {
  const int dimension = dimension_of(axis, builder.info(input, "input").num_dimensions());
  const Term x = builder.stored(input, "input", at_least(dimension + 1));
  const Term places = signed_indices(builder.stored(indices, "indices"));
  require(!is_float(places.dtype()), "indices must be integers");
  // An index out of range gives bytes of zero.
  const Term inside =
      places.max(places.like(0)).min(places.like(x.known_extent(axis_of(dimension)) - 1));
  Ints extents = ints_of(places.known_shape());
  extents.resize(extents.size() + dimension, 1);
  const Term taken = x.then(Gather{axis_of(dimension)}, {inside});
  builder.moved(output, (inside == places).reshape(extents).select(taken, x.like(0)));
}

void build_Scatter(Builder& builder, In input, In updates, In indices, Out output,
                   const ScatterInfo& info) {
  const Term changes = builder.input(updates, "updates");
  const Term places = signed_indices(builder.stored(indices, "indices"));
  const bool has_base = input || !info.zero_initialization;
  const TensorShape& shape =
      (has_base ? builder.info(input, "input") : builder.info(output, "output")).tensor_shape();
  const size_t rank = update_rank(shape, builder.info(updates, "updates").tensor_shape(),
                                  builder.info(indices, "indices").tensor_shape());
  const Ints extents = extents_of(shape, rank + places.known_extent(-1));
  Ints slices = extents_of(shape, rank);
  slices.insert(slices.begin(), -1);

  const Term base =
      info.zero_initialization
          ? builder.constant(junco::Tensor::of<std::int64_t>({std::ssize(extents)}, extents))
          : builder.input(input, "input", exactly(static_cast<int>(extents.size())));
  const ScatterNd scatter = {.combine = combine_of(info.func),
                             .onto_zeros = info.zero_initialization,
                             .out_of_range = OutOfRange::skip,
                             .output = builder.encoding_for(output, changes.encoding())};
  builder.output(output, base.then(scatter, {places.reshape({-1, places.known_extent(-1)}),
                                             changes.reshape(slices)}));
}

}  // namespace arm_compute::detail
