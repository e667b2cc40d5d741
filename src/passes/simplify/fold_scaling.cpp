#include <algorithm>
#include <cmath>
#include <optional>

#include "core/exact_halves.hpp"
#include "ops/support/delicate.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

/// `x * factors + offsets`, by channel, and then an activation. An empty list does nothing.
struct Scaling {
  std::vector<double> factors = {};
  std::vector<double> offsets = {};
  Activation activation = {};
};

bool is_finite(double value) { return std::isfinite(static_cast<float>(value)); }

/// Whether it has a float32 for each channel, along the last of at most `rank` axes.
bool is_row(const Tensor& constant, int rank, std::int64_t channels) {
  const Shape& own = constant.shape();
  return constant.dtype() == DType::f32 && own.rank() <= rank && constant.elements() == channels &&
         (channels == 1 || own[own.rank() - 1] == channels);
}

/// Empty unless it is a finite constant that varies along the last of `rank` axes alone.
std::vector<double> by_channel(const Tensor& constant, int rank, std::int64_t channels) {
  if (!is_row(constant, rank, 1) && !is_row(constant, rank, channels)) return {};
  const std::span<const float> values = constant.values<float>();
  if (!std::ranges::all_of(values, is_finite)) return {};
  if (values.size() == 1) return std::vector<double>(channels, values[0]);
  return {values.begin(), values.end()};
}

/// What the node does to its operand `side`, which holds the result of a product with `channels`.
std::optional<Scaling> scaling_of(const ir::Graph& graph, const ir::Node& node, std::size_t side,
                                  std::int64_t channels) {
  std::vector<double> values = by_channel(*graph.constant(node.inputs[1 - side]),
                                          graph.type(node.inputs[side]).shape.rank(), channels);
  if (values.empty()) return {};
  const auto each = [&](const auto& function) {
    std::ranges::transform(values, values.begin(), function);
    return values;
  };
  if (const auto* multiply = node.op.as<Multiply>()) {
    return Scaling{each([&](double v) { return v * multiply->scale; }), {}, multiply->activation};
  }
  const Binary& binary = *node.op.as<Binary>();
  const bool is_sum = binary.kind == BinaryKind::add || binary.kind == BinaryKind::subtract;
  if (is_sum && ops::is_guard(*graph.constant(node.inputs[1 - side]))) return {};
  if (binary.kind == BinaryKind::add) return Scaling{{}, values, binary.activation};
  if (side != 0) return {};
  if (binary.kind == BinaryKind::subtract)
    return Scaling{{}, each(std::negate()), binary.activation};
  if (binary.kind != BinaryKind::divide) return {};
  return Scaling{each([](double v) { return 1 / v; }), {}, binary.activation};
}

bool is_power_of_two(double factor) {
  int exponent = 0;
  return std::abs(std::frexp(factor, &exponent)) == 0.5;
}

/// A channel has runs of `run` weights. No tensor if one overflows, if all come near the subnormal
/// numbers that a product flushes, or if exact sums would be lost: 25 times 1/25 is not 1.
Tensor scaled_weights(const Tensor& weights, const std::vector<double>& factors, std::int64_t run) {
  if (ops::are_coarse(weights.values<float>()) && !std::ranges::all_of(factors, is_power_of_two)) {
    return {};
  }
  // As in a network that is timed before it is trained.
  if (std::ranges::all_of(weights.values<float>(), [](float value) { return value == 0; })) {
    return weights;
  }
  const Tensor result = weights.clone();
  const std::span<float> values = result.mutable_values<float>();
  for (std::size_t i = 0, channel = 0; i < values.size(); i += run) {
    for (float& value : values.subspan(i, run))
      value = static_cast<float>(value * factors[channel]);
    channel = channel + 1 < factors.size() ? channel + 1 : 0;
  }
  const auto is_tiny = [](float value) { return std::abs(value) < 0x1p-64F; };
  if (std::ranges::all_of(values, is_tiny)) return {};
  return std::ranges::all_of(values, is_finite) ? result : Tensor();
}

/// Whether large weights that can be stored in 16 bits would take twice the memory, and for a few
/// rows twice the time, as `scaled`.
bool outgrows_halves(const Tensor& weights, const Tensor& scaled) {
  return weights.bytes() >= large_weight_bytes && exact_half_type(weights.values<float>()) &&
         !exact_half_type(scaled.values<float>());
}

/// No tensor if it overflows.
Tensor scaled_bias(const Tensor* bias, const Scaling& scaling, std::int64_t channels) {
  const Tensor result = bias != nullptr ? bias->clone() : Tensor({DType::f32, {channels}});
  const std::span<float> values = result.mutable_values<float>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(scaling.factors.empty() ? values[i] + scaling.offsets[i]
                                                           : values[i] * scaling.factors[i]);
  }
  return std::ranges::all_of(values, is_finite) ? result : Tensor();
}

std::int64_t run_of(const Op& op, const Shape& weights) {
  const auto* product = op.as<MatMul>();
  if (product == nullptr) return weights.elements() / weights[0];
  return product->transpose_b ? weights[weights.rank() - 1] : 1;
}

/// Whether it is the same to combine `constant` with the node's operand as with its result.
bool commutes(const ir::Graph& graph, const ir::Node& node, const Tensor& constant) {
  const bool reshapes = node.op.as<Reshape>() || node.op.as<Squeeze>() || node.op.as<Unsqueeze>();
  if (constant.elements() == 1) return reshapes || node.op.as<Transpose>();
  const auto ends_in_channels = [&](ir::ValueId id) {
    const Shape& shape = graph.type(id).shape;
    return shape.rank() > 0 && shape[shape.rank() - 1] == constant.elements();
  };
  return reshapes && ends_in_channels(node.inputs[0]) && ends_in_channels(node.outputs[0]);
}

/// What a Conv, ConvTranspose or MatMul becomes when it takes over the node after it.
struct Folded {
  Tensor weights;  ///< no tensor if they stay as they are
  Tensor bias;     ///< no tensor if it still has none
  Activation activation;
};

ir::ValueId bias_of(const ir::Node& product) {
  return product.inputs.size() > 2 ? product.inputs[2] : ir::no_value;
}

/// Whether a Softmax, or the maximum that begins a spelled-out one, follows closely.
bool leads_to_softmax(const ir::Editor& editor, ir::ValueId id) {
  constexpr int most_hops = 8;
  constexpr int most_uses = 2;
  for (int hops = 0; hops < most_hops && editor.uses(id) <= most_uses; ++hops) {
    for (const ir::Node* user : editor.users(id)) {
      const Reduce* reduce = user->op.as<Reduce>();
      if (user->op.as<Softmax>() || (reduce && reduce->kind == ReduceKind::max)) return true;
    }
    const ir::Node* next = editor.only_user(id);
    if (next == nullptr || next->op.as<MatMul>() || next->op.as<Conv>()) break;
    id = next->outputs[0];
  }
  return false;
}

/// A row that is added to a product with no bias is that bias, whatever the weights are. Nothing is
/// computed here, so it may hold infinities.
std::optional<Folded> fold_row(const ir::Editor& editor, const ir::Node& product,
                               const ir::Node& node, std::size_t side, std::int64_t channels) {
  const ir::Graph& graph = editor.graph();
  const Binary* binary = node.op.as<Binary>();
  if (!binary || binary->kind != BinaryKind::add || bias_of(product) != ir::no_value) return {};
  const Tensor& row = *graph.constant(node.inputs[1 - side]);
  if (!is_row(row, graph.type(node.inputs[side]).shape.rank(), channels) || ops::is_guard(row)) {
    return {};
  }
  // The row is then attention's mask, and the attention kernel adds it.
  const bool may_be_scores = product.op.as<MatMul>() && !graph.constant(product.inputs[1]);
  if (may_be_scores && leads_to_softmax(editor, node.outputs[0])) return {};
  return Folded{{}, row.reinterpret({DType::f32, {channels}}), binary->activation};
}

/// Any other arithmetic is worked into constant weights and a constant bias.
std::optional<Folded> fold_arithmetic(const ir::Editor& editor, const ir::Node& product,
                                      const ir::Node& node, std::size_t side,
                                      std::int64_t channels) {
  const ir::Graph& graph = editor.graph();
  const Tensor* weights = graph.constant(product.inputs[1]);
  const ir::ValueId bias = bias_of(product);
  if (weights == nullptr || weights->elements() == 0) return {};
  if (bias != ir::no_value && graph.constant(bias) == nullptr) return {};
  const std::optional<Scaling> scaling = scaling_of(graph, node, side, channels);
  if (!scaling) return {};

  Folded folded{{}, scaled_bias(graph.constant(bias), *scaling, channels), scaling->activation};
  if (!folded.bias) return {};
  if (bias == ir::no_value && scaling->offsets.empty()) folded.bias = {};
  if (scaling->factors.empty()) return folded;
  // Shared weights would have to be held twice.
  if (editor.uses(product.inputs[1]) != 1) return {};
  folded.weights = scaled_weights(*weights, scaling->factors, run_of(product.op, weights->shape()));
  if (!folded.weights || (product.op.as<MatMul>() && outgrows_halves(*weights, folded.weights))) {
    return {};
  }
  return folded;
}

/// Moves `node`, whose operand `side` comes from `product`, into that if it is a `T` that can take
/// it.
template <class T>
bool fold_into(ir::Editor& editor, const ir::Node& product, const ir::Node& node,
               std::size_t side) {
  if (!product.op.as<T>() || product.op.as<T>()->activation != Activation{}) return false;
  ir::Graph& graph = editor.graph();
  const TensorType result = graph.type(product.outputs[0]);
  if (result.dtype != DType::f32 || !result.shape.has_rank()) return false;
  const std::int64_t channels = result.shape[result.shape.rank() - 1];
  if (channels <= 0) return false;  // none, or not known
  std::optional<Folded> folded = fold_row(editor, product, node, side, channels);
  if (!folded) folded = fold_arithmetic(editor, product, node, side, channels);
  if (!folded) return false;

  std::vector<ir::ValueId> inputs = product.inputs;
  // In place, so that the old weights are freed at once.
  if (folded->weights) graph.values[inputs[1]].constant = folded->weights;
  if (folded->bias) {
    inputs.resize(std::max<std::size_t>(inputs.size(), 3));
    inputs[2] = graph.add_constant(folded->bias);
  }
  T fused = *product.op.as<T>();
  fused.activation = folded->activation;
  editor.replace(product, std::move(fused), std::move(inputs));
  editor.replace_uses(node.outputs[0], node.inputs[side]);
  return true;
}

/// The node that computes `id`, past a few that `constant` commutes with. Null if any of their
/// results has another use.
const ir::Node* private_source(const ir::Editor& editor, ir::ValueId id, const Tensor& constant) {
  constexpr int most_moves = 4;
  for (int moves = 0; moves <= most_moves; ++moves) {
    const ir::Node* node = editor.private_producer(id);
    if (node == nullptr || !commutes(editor.graph(), *node, constant)) return node;
    id = node->inputs[0];
  }
  return nullptr;
}

}  // namespace

void fold_scaling(ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  editor.for_each_node([&](const ir::Node& node) {
    if (!node.op.as<Binary>() && !node.op.as<Multiply>()) return;
    const std::size_t side = graph.constant(node.inputs[0]) != nullptr ? 1 : 0;
    const Tensor* constant = graph.constant(node.inputs[1 - side]);
    const ir::Node* source =
        constant ? private_source(editor, node.inputs[side], *constant) : nullptr;
    if (source == nullptr || fold_into<Conv>(editor, *source, node, side)) return;
    if (!fold_into<MatMul>(editor, *source, node, side)) {
      fold_into<ConvTranspose>(editor, *source, node, side);
    }
  });
}

}  // namespace junco::passes
