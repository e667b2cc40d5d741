#include "formats/onnx/fuse.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/quantized_forms.hpp"
#include "graph/propagate.hpp"
#include "passes/passes.hpp"

// A float value has a "twin" if it is exactly the dequantized form of a quantized one, and a plain
// integer value if it is one's stored form. Dequantize and Reinterpret make twins, and operators
// that only select elements pass them on. Each Quantize then looks back, through the operators that
// commute with it, for one whose operands have twins. The float nodes are kept beside the quantized
// ones, for any other users; those that end up with none are removed.

namespace junco::formats::onnx {
namespace {

using Ids = std::vector<ir::ValueId>;
using ir::no_value;

/// Whether it has one scale, and its stored values stay distinct and finite as float32.
bool is_simple(const Encoding& encoding) {
  constexpr float most_steps = 65535;
  return is_per_tensor(encoding.quantization) && size_of(encoding.dtype) <= 2 &&
         std::isfinite(encoding.quantization.scale() * most_steps);
}

/// Those that need a value's elements.
std::vector<int> count_readers(const ir::Graph& graph) {
  std::vector<int> uses = ir::count_uses(graph);
  for (const ir::Node& node : graph.nodes) {
    if (node.op.as<ShapeOf>()) --uses[node.inputs[0]];
  }
  return uses;
}

/// Weights and biases, which may have many scales, pass only through these.
bool keeps_elements(const ir::Node& node) {
  const Op& op = node.op;
  return op.as<Transpose>() || op.as<Reshape>() || op.as<Squeeze>() || op.as<Unsqueeze>();
}

/// Its functions that give a value give `no_value` where they cannot.
class Fuser {
 public:
  explicit Fuser(ir::Graph& graph)
      : graph_(graph),
        readers_(count_readers(graph)),
        producers_(ir::find_producers(graph)),
        nodes_(std::exchange(graph.nodes, {})),
        current_(graph.values.size()),
        twins_(graph.values.size(), no_value) {
    std::iota(current_.begin(), current_.end(), 0);
  }

  void run() {
    for (const ir::Node& node : nodes_) {
      const bool has_one_result = node.outputs.size() == 1;
      if (const ir::ValueId other = has_one_result ? replace(node) : no_value; other != no_value) {
        current_[node.outputs[0]] = other;
        continue;
      }
      for (ir::ValueId& id : graph_.nodes.emplace_back(node).inputs) id = current(id);
      if (has_one_result) twins_[node.outputs[0]] = make_twin(node);
    }
    for (ir::Port& output : graph_.outputs) output.value = current(output.value);
  }

 private:
  /// How many nodes a Quantize looks back through. It bounds the recursion.
  static constexpr int farthest = 32;

  ir::ValueId current(ir::ValueId id) const { return id == no_value ? id : current_[id]; }
  Encoding encoding(ir::ValueId id) const { return graph_.type(id).encoding(); }
  const ir::Node* producer(ir::ValueId id) const {
    return producers_[id] < 0 ? nullptr : &nodes_[producers_[id]];
  }
  bool has_data_at(const ir::Node& node, std::size_t i) const {
    return node.inputs[i] != no_value && is_data(node.op, i, encoding(node.inputs[i]).dtype);
  }

  /// An operator that refuses such operands stays as it is, in floats.
  ir::ValueId add(const Op& op, const Ids& operands, const ir::Node& source) {
    try {
      return graph_.add_node(op, operands, source.name);
    } catch (const Error&) {
      return no_value;
    }
  }

  /// The node's first `count` operands with twins for their data, if those all have one.
  std::optional<Ids> twin_operands(const ir::Node& node, std::size_t count = SIZE_MAX) const {
    Ids operands = node.inputs;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool needs_twin = i < count && has_data_at(node, i);
      operands[i] = needs_twin ? twins_[operands[i]] : current(operands[i]);
      if (needs_twin && operands[i] == no_value) return {};
    }
    return operands;
  }

  bool are_simple(const Ids& operands) const {
    return std::ranges::all_of(operands, [&](ir::ValueId id) {
      return id == no_value || !encoding(id).quantization || is_simple(encoding(id));
    });
  }

  ir::ValueId make_stored_twin(const ir::Node& node) {
    if (node.op.as<Reinterpret>()) {
      return is_simple(encoding(node.inputs[0])) ? current(node.inputs[0]) : no_value;
    }
    if (!rearranges(node.op) || twins_[node.inputs[0]] == no_value) return no_value;
    Ids operands = *twin_operands(node, 0);
    operands[0] = twins_[node.inputs[0]];
    return add(node.op, operands, node);
  }

  ir::ValueId make_twin(const ir::Node& node) {
    const Encoding result = encoding(node.outputs[0]);
    if (is_integer(result.dtype) && !result.quantization) return make_stored_twin(node);
    if (result.dtype != DType::f32) return no_value;
    if (node.op.as<Dequantize>()) {
      return encoding(node.inputs[0]).quantization ? current(node.inputs[0]) : no_value;
    }
    const std::optional<Ids> operands = selects(node.op) ? twin_operands(node) : std::nullopt;
    if (!operands) return no_value;
    std::optional<Encoding> shared;
    for (std::size_t i = 0; i < operands->size(); ++i) {
      if (!has_data_at(node, i)) continue;
      const Encoding twin = encoding((*operands)[i]);
      if (shared.value_or(twin) != twin) return no_value;
      shared = twin;
    }
    if (!shared || !(is_simple(*shared) || keeps_elements(node))) return no_value;
    const ir::ValueId twin = add(node.op, *operands, node);
    const bool is_bias = twin != no_value && shared->dtype == DType::i32;
    if (is_bias && ir::fold(graph_, graph_.nodes.back())) graph_.nodes.pop_back();
    return twin;
  }

  /// A value to take the place of the node's result.
  ir::ValueId replace(const ir::Node& node) {
    if (node.op.as<Reinterpret>()) return undo_reinterpret(node);
    if (node.op.as<Quantize>()) {
      const Encoding result = encoding(node.outputs[0]);
      return is_simple(result) ? quantize(node.inputs[0], result, node, farthest) : no_value;
    }
    if (!ranks(node.op) || !has_data_at(node, 0)) return no_value;
    const std::optional<Ids> operands = twin_operands(node);
    return operands && are_simple(*operands) ? add(node.op, *operands, node) : no_value;
  }

  /// Scales that are taken off and put on again.
  ir::ValueId undo_reinterpret(const ir::Node& node) const {
    const ir::ValueId twin = twins_[node.inputs[0]];
    const bool is_stored = twin != no_value && is_integer(encoding(node.inputs[0]).dtype);
    return is_stored && encoding(twin) == encoding(node.outputs[0]) ? twin : no_value;
  }

  /// The float value in the `result` encoding, made without floats.
  ir::ValueId quantize(ir::ValueId value, const Encoding& result, const ir::Node& user, int reach) {
    if (const ir::ValueId twin = twins_[value]; twin != no_value && is_simple(encoding(twin))) {
      // Unlike Quantize, Unary rounds as the two steps through float32 do.
      return encoding(twin) == result ? twin : add(Unary{.output = result}, {twin}, user);
    }
    // A float result with another reader is computed anyway, and fusing would only add work.
    const ir::Node* node = producer(value);
    if (!node || node->outputs.size() > 1 || readers_[value] > 1 || reach == 0) return no_value;
    if (encoding(value).dtype != DType::f32 || node->inputs.empty()) return no_value;
    const ir::ValueId computed =
        is_product(node->op) ? multiply(*node, result) : compute(*node, result);
    if (computed != no_value || !commutes_with_quantize(node->op, result.dtype)) return computed;
    return quantize_data(*node, result, reach - 1);
  }

  ir::ValueId compute(const ir::Node& node, const Encoding& result) {
    const std::optional<Ids> operands = twin_operands(node);
    if (!operands || !are_simple(*operands) || operands->front() == no_value) return no_value;
    const auto form = with_quantized_result(node.op, encoding(operands->front()), result);
    return form ? add(*form, *operands, node) : no_value;
  }

  ir::ValueId multiply(const ir::Node& node, const Encoding& result) {
    std::optional<Ids> operands = twin_operands(node, 2);
    if (!operands || !is_simple(encoding(operands->front()))) return no_value;
    const Encoding input = encoding(operands->front());
    const TensorType weights = graph_.type((*operands)[1]);
    if (weights.quantization.axis() && !weights.shape.has_rank()) return no_value;

    Tensor bias;
    if (node.inputs.size() > 2 && node.inputs[2] != no_value) {
      const ir::ValueId twin = twins_[node.inputs[2]];
      const Tensor* given = graph_.constant(twin != no_value ? twin : node.inputs[2]);
      if (given != nullptr) bias = integer_bias(*given, input, weights.encoding(), result);
      if (!bias) return no_value;
      (*operands)[2] = graph_.add_constant(bias);
    }
    const std::optional<Op> form = with_quantized_result(node.op, input, result);
    return form && sums_fit(node.op, input, weights, bias) ? add(*form, *operands, node) : no_value;
  }

  /// The node on its quantized data, if at least one of them needs no Quantize.
  ir::ValueId quantize_data(const ir::Node& node, const Encoding& result, int reach) {
    Ids operands = node.inputs;
    bool gains = false;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!has_data_at(node, i)) {
        operands[i] = current(operands[i]);
        continue;
      }
      const ir::ValueId fused = quantize(operands[i], result, node, reach);
      gains = gains || fused != no_value;
      operands[i] = fused != no_value ? fused : add(Quantize{result}, {current(operands[i])}, node);
    }
    return gains ? add(node.op, operands, node) : no_value;
  }

  ir::Graph& graph_;
  // These are of the graph as it was read, and its ids are their indices.
  std::vector<int> readers_;
  std::vector<int> producers_;
  std::vector<ir::Node> nodes_;
  Ids current_;  ///< what now stands for each value
  Ids twins_;
};

}  // namespace

void fuse_quantized_operators(ir::Graph& graph) {
  Fuser(graph).run();
  passes::remove_dead_nodes(graph);
}

}  // namespace junco::formats::onnx
