#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/onnx/converters/layer_normalization.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/converters/windows/window.hpp"
#include "graph/control.hpp"
#include "ops/support/arguments.hpp"
#include "passes/passes.hpp"

// The quantized operators of ONNX Runtime's own domain. Most are written as a float operator
// between Dequantize and Quantize, which `on_integers` then turns into one node on integers.

namespace junco::formats::onnx {
namespace {

/// The real values of operand `index`, which its scale and its zero point follow.
Term real_at(const Operation& op, std::size_t index) {
  const DType dtype = op[index].dtype();
  check(is_8_bit(dtype), "operand {} must be int8 or uint8, not {}", index, dtype);
  return dequantized(op[index], scaling_at(op, index + 1));
}

/// `y`, quantized by operand `scale` and the zero point after it, or else stored as operand `like`.
Results stored(const Operation& op, const Term& y, std::size_t scale, std::size_t like = 0) {
  return {quantized(y, scaling_at(op, scale), storage_at(op, scale + 1, op[like].dtype()))};
}

/// The file's operator is a quantized one, so its formula is fused here, for every backend.
template <Results (*convert)(const Operation&)>
Results on_integers(const Operation& op) {
  ir::Graph formula;
  Operation inner{{formula, op.name, op.inputs}, op.source, op.opset, op.files};
  Results given;
  for (ir::ValueId& id : inner.inputs) {
    if (id == ir::no_value) continue;
    given.push_back(id);
    id = formula.add_input("", op.graph.type(id));
    formula.values[id] = op.graph.values[given.back()];
  }
  const Results results = convert(inner);
  formula.outputs.push_back({"", results[0]});
  passes::fuse_qdq(formula);
  return ir::append(op.graph, formula, given);
}

Results add(const Operation& op) { return stored(op, real_at(op, 0) + real_at(op, 3), 6); }

Results quantized_multiply(const Operation& op) {
  return stored(op, real_at(op, 0) * real_at(op, 3), 6);
}

Results sigmoid(const Operation& op) {
  return stored(op, real_at(op, 0).then(UnaryKind::sigmoid), 3);
}

Results quantized_leaky_relu(const Operation& op) {
  const float alpha = op.real("alpha").value_or(0.01F);
  return stored(op, real_at(op, 0).then(UnaryKind::leaky_relu, alpha), 3);
}

Results quantized_where(const Operation& op) {
  return stored(op, op[0].select(real_at(op, 1), real_at(op, 4)), 7, 1);
}

Results join(const Operation& op) {
  const std::optional<std::int64_t> axis = op.integer("axis");
  check(axis.has_value(), "attribute \"axis\" is required");
  check(op.inputs.size() % 3 == 2, "expected 2 operands and then 3 for each tensor, but found {}",
        op.inputs.size());
  std::vector<Term> parts;
  for (std::size_t i = 2; i < op.inputs.size(); i += 3) parts.push_back(real_at(op, i));
  return stored(op, concat(parts, *axis), 0, 2);
}

Results quantized_softmax(const Operation& op) {
  const Term x = real_at(op, 0);
  const std::int64_t axis = op.integer("axis").value_or(-1);
  // Before opset 13, Softmax takes `axis` and all after it as one.
  if (op.integer("opset").value_or(13) >= 13 || axis == -1) {
    return stored(op, x.then(Softmax{axis}), 3);
  }
  const Term rows =
      x.reshape_to({x.extents(0, ops::resolve_axis(axis, x.rank())), Term::list(op, {-1})});
  return stored(op, rows.then(Softmax{}).reshape_to({x.shape()}), 3);
}

bool is_channels_last(const Operation& op) { return op.integer("channels_last").value_or(0) != 0; }

Results average(const Operation& op) {
  const Pool pool = pool_of(op, PoolKind::average);
  if (is_channels_last(op)) return stored(op, real_at(op, 0).then(pool), 3);
  const int axes = spatial_axes_of(op);
  return stored(op, channels_first(channels_last(real_at(op, 0), axes).then(pool), axes), 3);
}

/// The axes from `first` to below `end`.
Ints axes_between(int first, int end) {
  Ints axes(std::max(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Results global_average(const Operation& op) {
  const int count = spatial_axes_of(op);
  const Term x = is_channels_last(op) ? real_at(op, 0) : channels_last(real_at(op, 0), count);
  const Term y = x.reduce(ReduceKind::mean, axes_between(1, count + 1), true);
  return stored(op, is_channels_last(op) ? y : channels_first(y, count), 3);
}

Results quantized_mean(const Operation& op) {
  Ints axes = op.integers("axes").value_or(Ints{});
  if (axes.empty()) axes = axes_between(0, op.rank(0));
  const bool keeps = op.integer("keepdims").value_or(1) != 0;
  return stored(op, real_at(op, 0).reduce(ReduceKind::mean, axes, keeps), 3);
}

Results channels_last_max_pool(const Operation& op) {
  const Term x(op, op.with_quantization(op[0], {1, 0}));
  return {op.with_quantization(x.then(pool_of(op, PoolKind::max)), {})};
}

/// Operands 2 to 6 are quantized. Their scales, and then their zero points, follow the mask.
Results embed(const Operation& op) {
  constexpr std::size_t first = 2;
  constexpr std::size_t count = 5;
  constexpr std::size_t first_scale = 8;
  Operation real = op;
  real.inputs.resize(first_scale);
  for (std::size_t i = 0; i < count; ++i) {
    if (!op.has(first + i)) continue;
    const Scaling scaling{op[first_scale + i], op.input(first_scale + count + i)};
    real.inputs[first + i] = dequantized(op[first + i], scaling);
  }
  return embed_layer_normalization(real);
}

constexpr Converter microsoft_table[] = {
    {"com.microsoft.QLinearAdd", 1, on_integers<add>, "", 2, 8},
    {"com.microsoft.QLinearMul", 1, on_integers<quantized_multiply>, "", 2, 8},
    {"com.microsoft.QLinearSigmoid", 1, on_integers<sigmoid>, "", 2, 5},
    {"com.microsoft.QLinearLeakyRelu", 1, on_integers<quantized_leaky_relu>, "alpha", 2, 5},
    {"com.microsoft.QLinearWhere", 1, on_integers<quantized_where>, "", 9},
    {"com.microsoft.QLinearConcat", 1, on_integers<join>, "axis", 4, any_number},
    {"com.microsoft.QLinearSoftmax", 1, on_integers<quantized_softmax>, "axis opset", 2, 5},
    {"com.microsoft.QLinearAveragePool", 1, on_integers<average>,
     "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides", 2, 5},
    {"com.microsoft.QLinearGlobalAveragePool", 1, on_integers<global_average>, "channels_last", 5},
    {"com.microsoft.QLinearReduceMean", 1, on_integers<quantized_mean>, "axes keepdims", 2, 5},
    {"com.microsoft.NhwcMaxPool", 1, channels_last_max_pool,
     "auto_pad ceil_mode dilations kernel_shape pads strides"},
    {"com.microsoft.QLinearConv", 1, linear_conv,
     "auto_pad channels_last dilations group kernel_shape pads strides", 8, 9},
    {"com.microsoft.QGemm", 1, linear_gemm, "alpha transA transB", 6, 9},
    {"com.microsoft.MatMulIntegerToFloat", 1, integer_matmul_to_float, "", 4, 7},
    {"com.microsoft.DynamicQuantizeMatMul", 1, dynamic_matmul, "", 3, 5},
    {"com.microsoft.QEmbedLayerNormalization", 1, embed, "epsilon", 1, 18, 2},
    // `accuracy_level` allows a less exact product, and does not ask for one.
    {"com.microsoft.MatMulBnb4", 1, matmul_bnb4, "K N block_size quant_type training_mode transB",
     3},
    {"com.microsoft.MatMulNBits", 1, matmul_n_bits,
     "K N accuracy_level bits block_size weight_prepacked", 3, 6},
};

}  // namespace

std::span<const Converter> microsoft_converters() { return microsoft_table; }

}  // namespace junco::formats::onnx
