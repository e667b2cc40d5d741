#include <cmath>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/converters/windows/window.hpp"

namespace junco::formats::onnx {
namespace {

/// The places of a maximum's winners, from row-major ones to column-major ones.
Term column_major(const Term& places, const Term& x, int axes) {
  Term rest = places;
  Term result = places.like(0);
  for (int axis = axes + 1; axis >= 2; --axis) {
    result = result * x.extent(axis) + rest % x.extent(axis);
    rest = rest / x.extent(axis);
  }
  return result;
}

/// The offset of each image's channel in the whole of x, as [N, C, 1...].
Term channel_offsets(const Term& x, int axes) {
  Term area = x.extent(2);
  for (int axis = 3; axis < axes + 2; ++axis) area = area * x.extent(axis);
  return (count_to(x.extent(0) * x.extent(1)) * area)
      .reshape_to({x.extents(0, 2), Term::list(x.emitter(), Ints(axes, 1))});
}

Term globally(const Operation& op, const Term& x, ReduceKind kind) {
  check(op.rank(0) >= 2, "input must be [batch, channels, spatial...], not {}", op.type(0).shape);
  Ints axes(op.rank(0) - 2);
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i] = static_cast<std::int64_t>(i) + 2;
  return x.reduce(kind, axes, true);
}

/// The p-norm of each group of elements that `sum` adds up.
template <class Sum>
Term norm_of(const Operation& op, const Sum& sum) {
  const double p =
      op.opset < 2 ? op.real("p").value_or(2) : static_cast<double>(op.integer("p").value_or(2));
  check(p > 0 && std::isfinite(p), "p must be positive, not {}", p);
  const DType dtype = op.type(0).dtype;
  check(is_float(dtype), "input must be floats, not {}", dtype);
  const Term x = op[0].cast(dtype == DType::f64 ? dtype : DType::f32);
  if (p == 1) return sum(x.then(UnaryKind::abs)).cast(dtype);
  if (p == 2) return sum(x.then(UnaryKind::square)).then(UnaryKind::sqrt).cast(dtype);
  const Term powers = x.then(UnaryKind::abs).with(BinaryKind::power, x.like(p));
  return sum(powers).with(BinaryKind::power, x.like(1 / p)).cast(dtype);
}

/// The sum under each window of a channels-last tensor.
Term window_sums(const Term& x, Pool pool) {
  pool.count_padding = true;
  Term means = x.then(pool);
  const auto axes = std::ssize(pool.window);
  if (pool.round_up && pool.padding == Padding::given && !pool.strides.empty()) {
    // With more padding, the last windows have the same divisor as the others.
    pool.round_up = false;
    pool.pads_after.resize(axes);
    Ints spatial(axes);
    for (std::int64_t i = 0; i < axes; ++i) {
      pool.pads_after[i] += std::min(pool.strides[i] - 1, INT64_MAX - pool.pads_after[i]);
      spatial[i] = i + 1;
    }
    means = x.then(pool).then(Slice{.begin = Ints(axes, 0), .axes = spatial},
                              {ir::no_value, means.extents(1, axes + 1)});
  }
  double area = 1;
  for (const std::int64_t size : pool.window) area *= static_cast<double>(size);
  return means * area;
}

Term unpooled_shape(const Operation& op, int axes) {
  if (op.has(2)) return op[2];
  const Pool pool = pool_of(op, PoolKind::max);
  const auto list = [&](std::string_view name, const Ints& entries, std::int64_t least) {
    return spatial_list(op, name, entries, axes, least);
  };
  const Term span = (op[0].extents(2) - 1) * list("strides", pool.strides, 1) +
                    list("kernel_shape", pool.window, 1);
  return concat({op[0].extents(0, 2),
                 span - list("pads", pool.pads_before, 0) - list("pads", pool.pads_after, 0)});
}

}  // namespace

Results max_pool(const Operation& op) {
  const int axes = spatial_axes_of(op);
  Pool pool = pool_of(op, PoolKind::max);
  pool.with_indices = op.wants(1);
  // Pool takes bytes only with a scale.
  const Quantization unit = is_8_bit(op.type(0).dtype) ? Quantization(1, 0) : Quantization();
  const Term x(op, op.with_quantization(op[0], unit));
  const Results pooled = op.add_all(pool, {channels_last(x, axes)});
  const ir::ValueId y = op.with_quantization(channels_first({op, pooled[0]}, axes), {});
  if (!pool.with_indices) return {y, ir::no_value};

  const std::int64_t order = op.integer("storage_order").value_or(0);
  check(order == 0 || order == 1, "storage_order must be 0 or 1, not {}", order);
  const Term places = channels_first({op, pooled[1]}, axes);
  return {y, (order == 0 ? places : column_major(places, x, axes)) + channel_offsets(x, axes)};
}

Results average_pool(const Operation& op) {
  const int axes = spatial_axes_of(op);
  return {channels_first(channels_last(op[0], axes).then(pool_of(op, PoolKind::average)), axes)};
}

Results lp_pool(const Operation& op) {
  const int axes = spatial_axes_of(op);
  const Pool pool = pool_of(op, PoolKind::average);
  return {norm_of(op, [&](const Term& x) {
    return channels_first(window_sums(channels_last(x, axes), pool), axes);
  })};
}

Results global_max_pool(const Operation& op) { return {globally(op, op[0], ReduceKind::max)}; }

Results global_average_pool(const Operation& op) { return {globally(op, op[0], ReduceKind::mean)}; }

Results global_lp_pool(const Operation& op) {
  return {norm_of(op, [&](const Term& x) { return globally(op, x, ReduceKind::sum); })};
}

Results max_unpool(const Operation& op) {
  const int axes = spatial_axes_of(op);
  check(are_compatible(op.type(0).shape, op.type(1).shape), "indices are {}, but the input is {}",
        op.type(1).shape, op.type(0).shape);
  const Term shape = unpooled_shape(op, axes).reshape({axes + 2});
  const Term count = shape.reduce(ReduceKind::product, {0}, true);
  const Term flat =
      count.then(ScatterNd{.onto_zeros = true}, {op[1].reshape({-1, 1}), op[0].reshape({-1})});
  return {flat.then(Reshape{}, {shape})};
}

}  // namespace junco::formats::onnx
