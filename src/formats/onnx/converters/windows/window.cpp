#include "formats/onnx/converters/windows/window.hpp"

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/type.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::onnx {
namespace {

/// `first`, `first + 1` and so on, after `front` and before `back`.
Ints order_of(Ints front, std::int64_t first, int count, const Ints& back) {
  for (int i = 0; i < count; ++i) front.push_back(first + i);
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

void check_kernel_shape(const Operation& op, std::size_t weights) {
  const Ints kernel = op.integers("kernel_shape").value_or(Ints{});
  if (kernel.empty()) return;
  const Shape expected(order_of({Shape::unknown, Shape::unknown}, 0, 0, kernel));
  check(are_compatible(op.type(weights).shape, expected),
        "kernel_shape is {}, but the weights are {}", ops::list_text(kernel),
        op.type(weights).shape);
}

Term convolved(const Operation& op) {
  const int axes = spatial_axes_of(op, 1);
  const Term weights = channels_last(op[1], axes);
  return channels_first(channels_last(op[0], axes).then(conv_of(op), {weights, op.input(2)}), axes);
}

Results conv(const Operation& op) { return {convolved(op)}; }

Unary fused_activation(const Operation& op) {
  const std::string_view name = op.text("activation").value_or("");
  const auto parameters = op.reals("activation_params").value_or(std::vector<float>{});
  const auto with = [&](UnaryKind kind, std::size_t count) {
    check(parameters.size() == count, "activation {} takes {} parameters, not {}", name, count,
          parameters.size());
    return Unary{kind, count > 0 ? parameters[0] : 0, count > 1 ? parameters[1] : 0};
  };
  if (name == "Relu") return {UnaryKind::clamp, 0, Activation::relu().beta};
  if (name == "Tanh") return {UnaryKind::tanh};
  if (name == "Sigmoid") return {UnaryKind::sigmoid};
  if (name == "HardSwish") return {UnaryKind::hard_swish};
  if (name == "LeakyRelu") return with(UnaryKind::leaky_relu, 1);
  if (name == "Clip") return with(UnaryKind::clamp, 2);
  if (name == "HardSigmoid") return with(UnaryKind::hard_sigmoid, 2);
  check<Unsupported>(name.empty(), "activation \"{}\" is not supported", name);
  return {};
}

Results fused_conv(const Operation& op) {
  const Term sum = op.has(3) ? convolved(op) + op[3] : convolved(op);
  const Unary activation = fused_activation(op);
  return {activation.kind == UnaryKind::identity ? sum : sum.then(activation)};
}

Results conv_transpose(const Operation& op) {
  const int axes = spatial_axes_of(op, 1);
  ConvTranspose conv = conv_transpose_of(op);
  ir::ValueId sizes = ir::no_value;
  if (Ints shape = op.integers("output_shape").value_or(Ints{}); !shape.empty()) {
    // Old exporters list the batch and the channels too.
    if (std::ssize(shape) == axes + 2) shape.erase(shape.begin(), shape.begin() + 2);
    sizes = Term::list(op, shape);
    if (conv.padding == Padding::given) conv.padding = Padding::same_lower;
    conv.pads_before = conv.pads_after = {};
  }
  const Term weights = transposed_weights(op[1], axes, conv.groups);
  return {
      channels_first(channels_last(op[0], axes).then(conv, {weights, op.input(2), sizes}), axes)};
}

Results causal_conv(const Operation& op) {
  const Shape weights = op.type(1).shape;
  check<Unsupported>(weights.is_static(), "the weights' shape must be known, but is {}", weights);
  check(weights.rank() == 3 && weights[1] == 1 && weights[2] != 0,
        "weights must be [channels,1,kernel], not {}", weights);
  const std::int64_t dilation = op.integer("dilation").value_or(1);
  check(dilation >= 1, "dilation must be at least 1, not {}", dilation);
  const std::int64_t history = checked_multiply(weights[2] - 1, dilation);
  const std::string_view activation = op.text("activation").value_or("none");
  check(activation == "none" || activation == "silu" || activation == "swish",
        "there is no activation \"{}\"", activation);
  if (op.has(3)) {
    const Shape state = {Shape::unknown, weights[0], history};
    check(are_compatible(op.type(3).shape, state), "the state must be {}, not {}", state,
          op.type(3).shape);
  }
  const Term padded =
      op.has(3) ? concat({op[3], op[0]}, 2) : op[0].then(Pad{{0, 0, 0, 0, history, 0}});
  // One more element of padding lets the window fit when there is no input.
  const bool may_be_empty = op.rank(0) == 3 && op.type(0).shape[2] <= 0;
  const Conv conv{
      .dilations = {dilation}, .pads_after = {may_be_empty ? 1 : 0}, .groups = weights[0]};
  Term y = channels_last(padded, 1).then(conv, {channels_last(op[1], 1), op.input(2)});
  if (may_be_empty) y = y.slice(1, 0, -1);
  if (activation != "none") y = y.then(UnaryKind::swish, 1);
  return {channels_first(y, 1), history == 0 ? padded.slice(2, 0, 0) : padded.slice(2, -history)};
}

constexpr Converter window_table[] = {
    {"Conv", 1, conv, conv_attributes, 2, 3},
    {"com.microsoft.FusedConv", 1, fused_conv,
     "auto_pad dilations group kernel_shape pads strides activation activation_params", 2, 4},
    {"ConvTranspose", 1, conv_transpose,
     "auto_pad dilations group kernel_shape pads strides output_padding output_shape", 2, 3},
    {"CausalConvWithState", 27, causal_conv, "activation dilation", 2, 4, 2},
    {"MaxPool", 1, max_pool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
     1, 1, 2},
    {"AveragePool", 1, average_pool,
     "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
    {"LpPool", 1, lp_pool, "auto_pad ceil_mode dilations kernel_shape p pads strides"},
    {"GlobalMaxPool", 1, global_max_pool},
    {"GlobalAveragePool", 1, global_average_pool},
    {"GlobalLpPool", 1, global_lp_pool, "p"},
    {"MaxUnpool", 9, max_unpool, "kernel_shape pads strides", 2, 3},
};

}  // namespace

int spatial_axes_of(const Operation& op, std::optional<std::size_t> weights) {
  std::int64_t rank = op.type(0).shape.rank();
  if (rank < 0 && weights) rank = op.type(*weights).shape.rank();
  if (const auto kernel = op.integers("kernel_shape"); rank < 0 && kernel) {
    rank = std::ssize(*kernel) + 2;
  }
  if (rank < 0) rank = op.rank(0);
  check(rank >= 3, "input must be [batch, channels, spatial...], but has rank {}", rank);
  check<Unsupported>(rank <= 5, "input has {} spatial axes, and the limit is 3", rank - 2);
  return static_cast<int>(rank - 2);
}

Term channels_last(const Term& x, int spatial_axes) {
  return x.transpose(order_of({0}, 2, spatial_axes, {1}));
}

Term channels_first(const Term& x, int spatial_axes) {
  return x.transpose(order_of({0, spatial_axes + 1}, 1, spatial_axes, {}));
}

Term transposed_weights(const Term& weights, int spatial_axes, std::int64_t groups) {
  if (groups == 1) return weights.transpose(order_of({1}, 2, spatial_axes, {0}));
  check(groups >= 1, "group must be at least 1, not {}", groups);
  const Term count = Term::list(weights.emitter(), {groups});
  const Term inputs = weights.extent(0) / count;
  return weights.reshape_to({count, inputs, weights.extents(1)})
      .transpose(order_of({0, 2}, 3, spatial_axes, {1}))
      .reshape_to({count * weights.extent(1), weights.extents(2), inputs});
}

Sliding sliding_of(const Operation& op) {
  Sliding sliding{op.integers("strides").value_or(Ints{}),
                  op.integers("dilations").value_or(Ints{}),
                  Padding::given,
                  {},
                  {}};
  const std::string_view automatic = op.text("auto_pad").value_or("");
  if (automatic == "SAME_UPPER" || automatic == "SAME_LOWER") {
    sliding.padding = automatic == "SAME_UPPER" ? Padding::same : Padding::same_lower;
  } else if (automatic != "VALID") {
    check(automatic.empty() || automatic == "NOTSET", "there is no auto_pad \"{}\"", automatic);
    const Ints pads = op.integers("pads").value_or(Ints{});
    check(pads.size() % 2 == 0, "pads has {} entries, which is odd", pads.size());
    const auto middle = pads.begin() + std::ssize(pads) / 2;
    sliding.pads_before.assign(pads.begin(), middle);
    sliding.pads_after.assign(middle, pads.end());
  }
  return sliding;
}

Term spatial_list(const Operation& op, std::string_view name, const Ints& entries, int axes,
                  std::int64_t least) {
  check(entries.empty() || std::ssize(entries) == axes,
        "{} has {} entries, input has {} spatial axes", name, entries.size(), axes);
  for (const std::int64_t entry : entries) {
    check(entry >= least && entry <= INT32_MAX, "{} cannot be {}", name, ops::list_text(entries));
  }
  return Term::list(op, entries.empty() ? Ints(axes, least) : entries);
}

Conv conv_of(const Operation& op, std::size_t weights) {
  check_kernel_shape(op, weights);
  const auto [strides, dilations, padding, before, after] = sliding_of(op);
  return {strides, dilations, padding, before, after, op.integer("group").value_or(1)};
}

ConvTranspose conv_transpose_of(const Operation& op, std::size_t weights) {
  const Conv conv = conv_of(op, weights);
  return {conv.strides,     conv.dilations,  conv.padding,
          conv.pads_before, conv.pads_after, op.integers("output_padding").value_or(Ints{}),
          conv.groups};
}

Pool pool_of(const Operation& op, PoolKind kind) {
  const std::optional<Ints> window = op.integers("kernel_shape");
  check(window.has_value(), "attribute \"kernel_shape\" is required");
  const auto [strides, dilations, padding, before, after] = sliding_of(op);
  Pool pool{kind, window.value_or(Ints{}), strides, dilations, padding, before, after};
  pool.count_padding = op.integer("count_include_pad").value_or(0) != 0;
  pool.round_up = op.integer("ceil_mode").value_or(0) != 0;
  return pool;
}

std::span<const Converter> window_converters() { return window_table; }

}  // namespace junco::formats::onnx
