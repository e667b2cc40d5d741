#include "formats/onnx/fuse.hpp"

#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "passes/passes.hpp"

// A float value has a "twin" if it is exactly the dequantized form of a quantized one. Dequantize
// makes twins, and operators that only select elements pass them on. The float nodes are kept
// beside the quantized ones, for any other users; those that end up with none are removed.
// To cover another operator, add it to `selects`, `ranks` or `with_quantized_result`.

namespace junco::formats::onnx {
namespace {

using Ids = std::vector<ir::ValueId>;

/// Whether it has one scale, and its stored values stay distinct and finite as float32.
bool is_simple(const Encoding& encoding) {
  constexpr float most_steps = 65535;
  return is_per_tensor(encoding.quantization) && size_of(encoding.dtype) <= 2 &&
         std::isfinite(encoding.quantization.scale() * most_steps);
}

bool keeps_one(Combine combine) {
  return combine == Combine::update || combine == Combine::max || combine == Combine::min;
}

/// Whether each element of the result is an element of an operand.
bool selects(const Op& op) {
  if (const auto* scatter = op.as<ScatterNd>()) return keeps_one(scatter->combine);
  if (const auto* scatter = op.as<ScatterElements>()) return keeps_one(scatter->combine);
  return op.as<Slice>() || op.as<Unsqueeze>();
}

/// Whether the result depends only on the order of the elements.
bool ranks(const Op& op) { return op.as<ArgMax>() || op.as<ArgMin>(); }

template <class Node>
Op with_output(Node node, const Encoding& output) {
  node.output = output;
  return node;
}

/// The operator as it is for quantized operands and this result, if it has such a form.
std::optional<Op> with_quantized_result(const Op& op, const Encoding& result) {
  if (const auto* multiply = op.as<Multiply>()) return with_output(*multiply, result);
  const auto* binary = op.as<Binary>();
  if (binary && (binary->kind == BinaryKind::add || binary->kind == BinaryKind::subtract)) {
    return with_output(*binary, result);
  }
  return {};
}

class Fuser {
 public:
  explicit Fuser(ir::Graph& graph)
      : graph_(graph),
        uses_(ir::count_uses(graph)),
        producers_(ir::find_producers(graph)),
        nodes_(std::exchange(graph.nodes, {})),
        current_(graph.values.size()),
        twins_(graph.values.size(), ir::no_value) {
    std::iota(current_.begin(), current_.end(), 0);
  }

  void run() {
    for (const ir::Node& node : nodes_) {
      if (const std::optional<ir::ValueId> replacement = replace(node)) {
        current_[node.outputs[0]] = *replacement;
        continue;
      }
      for (ir::ValueId& id : graph_.nodes.emplace_back(node).inputs) id = current(id);
      twins_[node.outputs[0]] = make_twin(node);
    }
    for (ir::Port& output : graph_.outputs) output.value = current(output.value);
  }

 private:
  ir::ValueId current(ir::ValueId id) const { return id == ir::no_value ? id : current_[id]; }
  Encoding encoding(ir::ValueId id) const { return graph_.type(id).encoding(); }
  const ir::Node* producer(ir::ValueId id) const {
    return producers_[id] < 0 ? nullptr : &nodes_[producers_[id]];
  }

  /// The node's operands with a twin for each float, if each has a simple one.
  std::optional<Ids> quantized_operands(const ir::Node& node) const {
    Ids operands;
    for (const ir::ValueId id : node.inputs) {
      const bool needs_twin = id != ir::no_value && is_float(encoding(id).dtype);
      if (needs_twin && (twins_[id] == ir::no_value || !is_simple(encoding(twins_[id])))) return {};
      operands.push_back(needs_twin ? twins_[id] : current(id));
    }
    return operands;
  }

  ir::ValueId make_twin(const ir::Node& node) {
    if (encoding(node.outputs[0]).dtype != DType::f32) return ir::no_value;
    if (node.op.as<Dequantize>()) return current(node.inputs[0]);
    const std::optional<Ids> operands = selects(node.op) ? quantized_operands(node) : std::nullopt;
    if (!operands) return ir::no_value;
    for (const ir::ValueId id : *operands) {
      const bool is_twin = id != ir::no_value && encoding(id).quantization;
      if (is_twin && encoding(id) != encoding(operands->front())) return ir::no_value;
    }
    return graph_.add_node(node.op, *operands, node.name);
  }

  /// A value to take the place of the node's result.
  std::optional<ir::ValueId> replace(const ir::Node& node) {
    if (node.op.as<Quantize>()) return replace_quantize(node);
    if (node.op.as<Reinterpret>()) return undo_reinterpret(node);
    const std::optional<Ids> operands = ranks(node.op) ? quantized_operands(node) : std::nullopt;
    if (!operands) return {};
    return graph_.add_node(node.op, *operands, node.name);
  }

  /// Scales that are taken off and put on again.
  std::optional<ir::ValueId> undo_reinterpret(const ir::Node& node) const {
    const ir::Node* before = producer(node.inputs[0]);
    if (!before || !before->op.as<Reinterpret>()) return {};
    if (encoding(before->inputs[0]) != encoding(node.outputs[0])) return {};
    return current(before->inputs[0]);
  }

  std::optional<ir::ValueId> replace_quantize(const ir::Node& node) {
    const Encoding result = encoding(node.outputs[0]);
    if (!is_simple(result)) return {};
    if (const std::optional<Ids> twin = quantized_operands(node)) {
      if (encoding(twin->front()) == result) return twin->front();
      // Unlike Quantize, this rounds as the two steps through float32 do.
      return graph_.add_node(Unary{.output = result}, *twin, node.name);
    }

    // If the float result has another user it is computed anyway, and fusing would only add work.
    const ir::Node* inner = producer(node.inputs[0]);
    if (!inner || uses_[node.inputs[0]] > 1) return {};
    const std::optional<Op> fused = with_quantized_result(inner->op, result);
    const std::optional<Ids> operands = fused ? quantized_operands(*inner) : std::nullopt;
    if (!operands) return {};
    return graph_.add_node(*fused, *operands, inner->name);
  }

  ir::Graph& graph_;
  // These are of the graph as it was read, and its ids are their indices.
  std::vector<int> uses_;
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
