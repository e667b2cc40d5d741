#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "ops/delicate.hpp"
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

/// Empty unless it is a finite constant that varies along the last of `rank` axes alone.
std::vector<double> by_channel(const Tensor* constant, int rank, std::int64_t channels) {
  if (constant == nullptr || constant->dtype() != DType::f32) return {};
  const Shape& own = constant->shape();
  const std::span<const float> values = constant->values<float>();
  if (own.rank() > rank || !std::ranges::all_of(values, is_finite)) return {};
  if (values.size() == 1) return std::vector<double>(channels, values[0]);
  if (constant->elements() != channels || own[own.rank() - 1] != channels) return {};
  return {values.begin(), values.end()};
}

/// What the node does to its operand `side`, which holds the result of a product with `channels`.
std::optional<Scaling> scaling_of(const ir::Graph& graph, const ir::Node& node, std::size_t side,
                                  std::int64_t channels) {
  std::vector<double> values = by_channel(graph.constant(node.inputs[1 - side]),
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

class Folder {
 public:
  explicit Folder(ir::Graph& graph)
      : graph_(graph), producers_(ir::find_producers(graph)), uses_(ir::count_uses(graph)) {}

  /// Moves the node into the one that computes its operand `side`, if that can take it.
  bool fold(const ir::Node& node, std::size_t side) {
    const Tensor* constant = graph_.constant(node.inputs[1 - side]);
    if (constant == nullptr) return false;
    ir::ValueId id = node.inputs[side];
    for (int moves = 0;; ++moves, id = graph_.nodes[producers_[id]].inputs[0]) {
      if (producers_[id] < 0 || uses_[id] != 1 || moves > most_moves) return false;
      if (!commutes(graph_, graph_.nodes[producers_[id]], *constant)) break;
    }
    ir::Node& product = graph_.nodes[producers_[id]];
    if (!fold_into<Conv>(product, node, side) && !fold_into<ConvTranspose>(product, node, side) &&
        !fold_into<MatMul>(product, node, side)) {
      return false;
    }
    uses_[node.inputs[side]] = uses_[node.outputs[0]];
    return true;
  }

 private:
  static constexpr int most_moves = 4;

  template <class T>
  bool fold_into(ir::Node& product, const ir::Node& node, std::size_t side) {
    if (!product.op.as<T>() || product.op.as<T>()->activation != Activation{}) return false;
    const TensorType result = graph_.type(product.outputs[0]);
    const Tensor* weights = graph_.constant(product.inputs[1]);
    const ir::ValueId bias = product.inputs.size() > 2 ? product.inputs[2] : ir::no_value;
    if (result.dtype != DType::f32 || !result.shape.has_rank()) return false;
    if (weights == nullptr || weights->elements() == 0) return false;
    if (bias != ir::no_value && graph_.constant(bias) == nullptr) return false;
    const std::int64_t channels = result.shape[result.shape.rank() - 1];
    const std::optional<Scaling> scaling = scaling_of(graph_, node, side, channels);
    if (!scaling) return false;

    const Tensor biases = scaled_bias(graph_.constant(bias), *scaling, channels);
    if (!biases) return false;
    if (!scaling->factors.empty()) {
      // Shared weights would have to be held twice.
      if (uses_[product.inputs[1]] != 1) return false;
      const Tensor scaled =
          scaled_weights(*weights, scaling->factors, run_of(product.op, weights->shape()));
      if (!scaled) return false;
      graph_.values[product.inputs[1]].constant = scaled;
    }
    if (bias != ir::no_value || !scaling->offsets.empty()) {
      product.inputs.resize(std::max<std::size_t>(product.inputs.size(), 3));
      product.inputs[2] = graph_.add_constant(biases);
    }
    T fused = *product.op.as<T>();
    fused.activation = scaling->activation;
    product.op = std::move(fused);
    return true;
  }

  ir::Graph& graph_;
  // Of the values that there were at the start.
  std::vector<int> producers_;
  std::vector<int> uses_;
};

}  // namespace

void fold_scaling(ir::Graph& graph) {
  Folder folder(graph);
  // For each value, the one that its users are to read.
  std::vector<ir::ValueId> replacement(graph.values.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  for (ir::Node& node : graph.nodes) {
    for (ir::ValueId& id : node.inputs) {
      if (id != ir::no_value) id = replacement[id];
    }
    if (!node.op.as<Binary>() && !node.op.as<Multiply>()) continue;
    const std::size_t side = graph.constant(node.inputs[0]) != nullptr ? 1 : 0;
    if (folder.fold(node, side)) replacement[node.outputs[0]] = node.inputs[side];
  }
  for (ir::Port& output : graph.outputs) output.value = replacement[output.value];
}

}  // namespace junco::passes
