#include "arm_compute/detail/reduction.h"

#include <algorithm>
#include <limits>

#include "arm_compute/src/images.hpp"
#include "common/src/normalization.hpp"

namespace arm_compute::detail {
namespace {

bool finds_index(ReductionOperation operation) {
  return operation == ReductionOperation::ARG_IDX_MAX ||
         operation == ReductionOperation::ARG_IDX_MIN;
}

void find_index(Builder& builder, const Term& x, Out output, int axis, bool is_max,
                bool keeps_axis) {
  const Encoding wanted = builder.encoding_for(output, {DType::i32});
  require(size_of(wanted.dtype) >= 4 && !is_float(wanted.dtype),
          "output must be S32, U32, S64 or U64");
  const DType type = wanted.dtype == DType::u64 ? DType::i64 : wanted.dtype;
  const Term indices = is_max ? x.then(ArgMax{axis, keeps_axis, false, type})
                              : x.then(ArgMin{axis, keeps_axis, false, type});
  builder.output(output, indices.as(wanted));
}

ReduceKind kind_of(ReductionOperation operation) {
  switch (operation) {
    case ReductionOperation::MEAN_SUM: return ReduceKind::mean;
    case ReductionOperation::PROD: return ReduceKind::product;
    case ReductionOperation::SUM: return ReduceKind::sum;
    case ReductionOperation::MIN: return ReduceKind::min;
    case ReductionOperation::MAX: return ReduceKind::max;
    default: throw BadInput("there is no such reduction");
  }
}

struct Pooling {
  PoolingType type;
  Ints window;
  Sliding sliding;
  bool excludes_padding;
};

/// `Info` is that of either pooling function.
template <class Info>
Pooling pooling_of(const Term& x, const Info& info, const Sliding& sliding) {
  Pooling pooling = {info.pool_type, spatial(info.pool_size), sliding, info.exclude_padding};
  if (info.is_global_pooling) {
    const Shape shape = x.known_shape();
    pooling.window.assign(shape.begin() + 1, shape.end() - 1);
  }
  pooling.sliding = sliding.fitted_to(x, pooling.window);
  return pooling;
}

/// A Pool whose pads hold every window. They must not count towards an average.
Pool pool_of(const Term& x, const Pooling& how, const Encoding& result) {
  return {.kind = how.type == PoolingType::MAX ? PoolKind::max : PoolKind::average,
          .window = how.window,
          .strides = how.sliding.strides,
          .pads_before = how.sliding.before,
          .pads_after = how.sliding.rounded_after(x, how.window),
          .output = result};
}

Term pooled(const Term& x, const Pooling& how, const Encoding& result) {
  // The cpu backend pools no narrower floats.
  if (x.dtype() == DType::f16) return pooled(x.real(), how, {DType::f32}).as(result);
  Pool pool = pool_of(x, how, result);
  const auto run = [&] {
    return how.type == PoolingType::L2 ? l2_pool(x, pool).as(result) : x.then(pool);
  };
  if (how.type == PoolingType::MAX || how.excludes_padding) return run();

  // Only the given pads count. Junco then leaves out a last window that holds none of the input.
  const Ints all_after = std::exchange(pool.pads_after, how.sliding.after);
  pool.count_padding = true;
  pool.round_up = all_after != pool.pads_after;
  const Term y = run();
  Ints missing(2 * x.rank());
  for (int i = 0; i < std::ssize(how.window); ++i) {
    const std::int64_t room =
        pool.pads_before[i] + x.known_extent(i + 1) + all_after[i] - how.window[i];
    missing[2 * i + 3] = room / pool.strides[i] + 1 - y.known_extent(i + 1);
  }
  return std::ranges::max(missing) > 0 ? y.then(Pad{missing}) : y;
}

/// `start + i * step` along `axis` of `x`, as int64 that broadcasts to it.
Term ramp(const Term& x, int axis, std::int64_t start, std::int64_t step) {
  Ints values = axes_below(static_cast<int>(x.known_extent(axis)));
  for (std::int64_t& value : values) value = start + value * step;
  Shape shape = {1, 1, 1, 1};
  shape[axis] = x.known_extent(axis);
  return {x.emitter(), junco::Tensor::of<std::int64_t>(shape, values)};
}

/// From each winner's place in its plane to that in its window.
Term indices_in_windows(const Term& places, std::int64_t width, const Pool& pool) {
  const Term row =
      places / places.like(width) - ramp(places, 1, -pool.pads_before[0], pool.strides[0]);
  const Term column = places.with(BinaryKind::modulo, places.like(width)) -
                      ramp(places, 2, -pool.pads_before[1], pool.strides[1]);
  return row * pool.window[1] + column;
}

/// From each winner's place in its plane to that in its image.
Term indices_in_images(const Term& places, const Images& images) {
  const Shape in = images.x.known_shape();
  if (images.is_first) return places + ramp(places, 3, 0, in[1] * in[2]);
  return places * in[3] + ramp(places, 3, 0, 1);
}

/// A maximum starts from the lowest finite number, unless it is to start from minus infinity.
Term bounded_below(const Term& y, const PoolingLayerInfo& info) {
  if (info.use_inf_as_limit || info.pool_type != PoolingType::MAX || !is_float(y.dtype())) return y;
  const float lowest = y.dtype() == DType::f16 ? std::numeric_limits<half>::lowest()
                                               : std::numeric_limits<float>::lowest();
  return y.then(UnaryKind::clamp, lowest, std::numeric_limits<float>::infinity());
}

}  // namespace

void build_ReductionOperation(Builder& builder, In input, Out output, unsigned int axis,
                              ReductionOperation operation, bool keep_dims) {
  const Rank rank = at_least(dimension_of(axis) + 1);
  if (finds_index(operation)) {
    return find_index(builder, builder.stored(input, "input", rank), output, axis_of(axis),
                      operation == ReductionOperation::ARG_IDX_MAX, keep_dims);
  }
  if (builder.info(input, "input").num_channels() == 2 && operation == ReductionOperation::SUM) {
    builder.use_complex_numbers();
    const Term z = builder.input(input, "input", rank);
    return builder.output(output, z.reduce(ReduceKind::sum, {axis_of(axis) - 1}, keep_dims));
  }
  const Term x = builder.input(input, "input", rank);
  const Encoding result = builder.encoding_for(output, x.encoding());
  if (operation != ReductionOperation::SUM_SQUARE) {
    return builder.output(output,
                          x.then(Reduce{kind_of(operation), {axis_of(axis)}, keep_dims, result}));
  }
  const Term squares = (x.encoding().quantization ? x.real() : x).then(UnaryKind::square);
  builder.output(output, squares.reduce(ReduceKind::sum, {axis_of(axis)}, keep_dims).as(result));
}

void build_ArgMinMaxLayer(Builder& builder, In input, int axis, Out output,
                          ReductionOperation operation) {
  require(finds_index(operation), "the operation must be ARG_IDX_MAX or ARG_IDX_MIN");
  const int dimension = dimension_of(axis, builder.info(input, "input").num_dimensions());
  build_ReductionOperation(builder, input, output, dimension, operation, false);
}

void build_ReduceMean(Builder& builder, In input, const Coordinates& axes, bool keep_dims,
                      Out output) {
  Reduce mean = {.kind = ReduceKind::mean, .keep_axes = keep_dims};
  int rank = 1;
  for (size_t i = 0; i < axes.num_dimensions(); ++i) {
    const int dimension = dimension_of(axes[i], builder.info(input, "input").num_dimensions());
    mean.axes.push_back(axis_of(dimension));
    rank = std::max(rank, dimension + 1);
  }
  const Term x = builder.input(input, "input", at_least(rank));
  mean.output = builder.encoding_for(output, x.encoding());
  builder.output(output, x.then(mean));
}

void build_PoolingLayer(Builder& builder, In input, Out output, const PoolingLayerInfo& info,
                        Out indices) {
  const Images images(builder, input, info.data_layout);
  const Pooling how = pooling_of(images.x, info, info.pad_stride_info);
  const Encoding result = images.encoding_for(output);
  if (!indices) return images.write(output, bounded_below(pooled(images.x, how, result), info));

  Pool pool = pool_of(images.x, how, result);
  pool.with_indices = true;
  const std::vector<Term> results = images.x.then_all(pool);
  const Term winners = info.use_kernel_indices
                           ? indices_in_windows(results[1], images.x.known_extent(2), pool)
                           : indices_in_images(results[1], images);
  images.write(output, bounded_below(results[0], info));
  images.write(indices, winners.as({DType::u32}), "indices");
}

void build_Pooling3dLayer(Builder& builder, In input, Out output, const Pooling3dLayerInfo& info) {
  const Images volumes(builder, input, DataLayout::UNKNOWN, 5);
  const Pooling how = pooling_of(volumes.x, info, {info.stride, info.padding, info.round_type});
  volumes.write(output, pooled(volumes.x, how, volumes.encoding_for(output)));
}

void build_MaxUnpoolingLayer(Builder& builder, In input, In indices, Out output,
                             const PoolingLayerInfo& info) {
  const Term x = builder.stored(input, "input", exactly(4));
  const Term places = builder.stored(indices, "indices", exactly(4));
  require(places.dtype() == DType::u32 && places.known_shape() == x.known_shape(),
          "indices must be U32, with the input's shape");
  require(!info.use_kernel_indices, "it needs indices into the image, not into a window");
  const int first_axis = is_channels_first(builder.info(input, "input").data_layout()) ? 2 : 1;
  const Sliding sliding(info.pad_stride_info);
  const ITensorInfo& given = builder.planned(output);
  Ints extents = ints_of(x.known_shape());
  for (int i = 0; i < 2; ++i) {
    // Pooling may have dropped a remainder, which only the output can tell.
    std::int64_t& extent = extents[first_axis + i];
    extent = (extent - 1) * sliding.strides[i] + spatial(info.pool_size)[i] - sliding.before[i] -
             sliding.after[i];
    if (!is_empty(given)) extent = extents_of(given.tensor_shape(), 4)[first_axis + i];
  }
  const Ints rows = {x.known_extent(0), -1};
  const Term zeros = x.like(0).then(Broadcast{extents}).reshape(rows);
  const Term y =
      zeros.then(ScatterElements{1}, {places.as({DType::i64}).reshape(rows), x.reshape(rows)});
  builder.moved(output, y.reshape(extents));
}

}  // namespace arm_compute::detail
