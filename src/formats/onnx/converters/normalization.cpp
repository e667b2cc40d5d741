#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/formulas.hpp"
#include "formats/onnx/converters/layer_normalization.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

float epsilon_of(const Operation& op) { return op.real("epsilon").value_or(1e-5F); }

Term real_input(const Operation& op) {
  check(is_float(op.type(0).dtype), "input must be float, not {}", op.type(0).dtype);
  return as_real(op[0]);
}

std::int64_t channels_of(const Operation& op) { return op.rank(0) < 2 ? 1 : op.type(0).shape[1]; }

/// An operand that must be a list of `count`.
Term list_operand(const Operation& op, std::size_t index, std::int64_t count) {
  check(are_compatible(op.type(index).shape, {count}), "operand {} must be {}, not {}", index,
        Shape{count}, op.type(index).shape);
  return op[index];
}

struct Moments {
  Term mean;
  Term variance;
};

/// With the axes kept.
Moments moments_of(const Term& x, const Ints& axes) {
  const Term mean = x.reduce(ReduceKind::mean, axes, true);
  return {mean, x.with(BinaryKind::squared_difference, mean).reduce(ReduceKind::mean, axes, true)};
}

/// As one multiplication and one addition, whose other operands are constants if these are.
Term standardized(const Operation& op, const Term& scale, const Term& bias, const Moments& moments,
                  int trailing) {
  const Term factor = scale / (moments.variance + epsilon_of(op)).then(UnaryKind::sqrt);
  const Term offset = bias - moments.mean * factor;
  const Term y =
      real_input(op) * with_trailing_axes(factor, trailing) + with_trailing_axes(offset, trailing);
  return y.cast(op.type(0).dtype);
}

Results batch_normalization(const Operation& op) {
  const Term x = real_input(op);
  const bool is_spatial = op.integer("spatial").value_or(1) != 0;
  const auto parameter = [&](std::size_t index) {
    return (is_spatial ? list_operand(op, index, channels_of(op)) : op[index]).cast(x.dtype());
  };
  const int trailing = is_spatial ? x.rank() - 2 : 0;
  if (op.integer("training_mode").value_or(0) == 0) {
    const bool trains = op.wants(1) || op.wants(2) || op.wants(3) || op.wants(4) ||
                        (op.opset < 7 && op.integer("is_test").value_or(0) == 0);
    check<Unsupported>(!trains, "training is not supported");
    return {standardized(op, parameter(1), parameter(2), {parameter(3), parameter(4)}, trailing)};
  }

  // Exporters also write this mode for inference, where a layer keeps no running statistics.
  Ints axes = {0};
  for (int axis = 2; axis < x.rank(); ++axis) axes.push_back(axis);
  const Moments kept = moments_of(x, axes);
  const Moments batch = {kept.mean.reshape({-1}), kept.variance.reshape({-1})};
  const double momentum = op.real("momentum").value_or(0.9F);
  const auto running = [&](std::size_t index, const Term& current) {
    return (parameter(index) * momentum + current * (1 - momentum)).cast(op.type(index).dtype);
  };
  return {standardized(op, parameter(1), parameter(2), batch, trailing), running(3, batch.mean),
          running(4, batch.variance)};
}

Results instance_normalization(const Operation& op) {
  const auto parameter = [&](std::size_t index) {
    return with_trailing_axes(list_operand(op, index, channels_of(op)), op.rank(0) - 2);
  };
  return {op[0].then(Normalize{2, epsilon_of(op)}, {parameter(1), parameter(2)})};
}

/// Before opset 21, the scale and the bias are for each group, and not for each channel.
Results group_normalization(const Operation& op) {
  const Term x = op[0];
  check(x.rank() >= 2, "input must be [batch, channels, ...], not {}", x.type().shape);
  const std::int64_t groups = op.integer("num_groups").value_or(0);
  const std::int64_t channels = channels_of(op);
  check(groups > 0, "num_groups must be positive, not {}", groups);
  check(channels == Shape::unknown || channels % groups == 0, "{} groups do not divide {} channels",
        groups, channels);
  const auto parameter = [&](std::size_t index) {
    const Term list = list_operand(op, index, op.opset < 21 ? groups : channels);
    return with_trailing_axes(list.reshape({groups, -1}), x.rank() - 2);
  };
  const Term count = Term::list(op, {groups});
  const Term grouped = x.reshape_to({x.extent(0), count, x.extent(1) / count, x.extents(2)});
  const Term y = grouped.then(Normalize{2, epsilon_of(op)}, {parameter(1), parameter(2)});
  return {y.reshape_to({x.extents(0)})};
}

Results lp_normalization(const Operation& op) {
  const std::int64_t p = op.integer("p").value_or(2);
  check(p == 1 || p == 2, "p must be 1 or 2, not {}", p);
  const Term x = real_input(op);
  const Term total = x.then(p == 1 ? UnaryKind::abs : UnaryKind::square)
                         .reduce(ReduceKind::sum, {op.integer("axis").value_or(-1)}, true);
  const Term norm = p == 1 ? total : total.then(UnaryKind::sqrt);
  return {(x / (norm == 0).select(x.like(1), norm)).cast(op.type(0).dtype)};
}

Results mean_variance_normalization(const Operation& op) {
  const Term x = real_input(op);
  Ints axes = op.integers("axes").value_or(Ints{0, 2, 3});
  if (axes.empty()) {
    for (int axis = 0; axis < x.rank(); ++axis) axes.push_back(axis);
  }
  const auto [mean, variance] = moments_of(x, axes);
  const Term deviation = variance.then(UnaryKind::sqrt) + op.real("epsilon").value_or(1e-9F);
  return {((x - mean) / deviation).cast(op.type(0).dtype)};
}

Results local_response_normalization(const Operation& op) {
  const std::int64_t size = op.integer("size").value_or(0);
  check(size > 0, "size must be positive, not {}", size);
  return {normalize_locally(op[0],
                            {.axis = 1,
                             .before = (size - 1) / 2,
                             .after = size / 2,
                             .bias = op.real("bias").value_or(1),
                             .alpha = op.real("alpha").value_or(1e-4F) / static_cast<double>(size),
                             .beta = op.real("beta").value_or(0.75F)})};
}

// Statistics are always taken in float32 or better, whatever `stash_type` allows.
constexpr std::string_view layer_attributes = "axis epsilon stash_type";

constexpr Converter normalization_table[] = {
    {"BatchNormalization", 14, batch_normalization, "epsilon momentum training_mode", 5, 5, 3},
    {"BatchNormalization", 9, batch_normalization, "epsilon momentum", 5, 5, 5},
    {"BatchNormalization", 6, batch_normalization, "epsilon momentum spatial is_test", 5, 5, 5},
    {"InstanceNormalization", 1, instance_normalization, "epsilon", 3},
    {"GroupNormalization", 18, group_normalization, "epsilon num_groups stash_type", 3},
    {"LpNormalization", 1, lp_normalization, "axis p"},
    {"MeanVarianceNormalization", 9, mean_variance_normalization, "axes epsilon"},
    {"LRN", 1, local_response_normalization, "alpha beta bias size"},
    {"RMSNormalization", 23, rms_normalization, layer_attributes, 2},
    // ONNX Runtime's optimizer writes these two into the default domain of any opset.
    {"LayerNormalization", 1, layer_normalization, layer_attributes, 2, 3, 3},
    {"SimplifiedLayerNormalization", 1, rms_normalization, layer_attributes, 2, 2, 2},
    {"com.microsoft.SkipLayerNormalization", 1, skip_layer_normalization, "epsilon", 3, 5, 4},
    {"com.microsoft.SkipSimplifiedLayerNormalization", 1, skip_rms_normalization, "epsilon", 3, 4,
     4},
    {"com.microsoft.EmbedLayerNormalization", 1, embed_layer_normalization,
     "epsilon mask_index_type", 1, 9, 3},
};

}  // namespace

std::span<const Converter> normalization_converters() { return normalization_table; }

}  // namespace junco::formats::onnx
