#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "graph/control.hpp"
#include "graph/propagate.hpp"
#include "passes/passes.hpp"
#include "passes/quantize/quantized_forms.hpp"

// A float value has a "quantized source" if it is exactly that value dequantized, and a plain
// integer value if it is that value's stored form. Dequantize and Reinterpret have them, and
// operators that only select elements pass them on. Each Quantize then looks back, through the
// operators that commute with it, for one whose operands have such sources:
//
//     x, Dequantize, Transpose, Conv, Relu, Quantize   becomes   x, Transpose, Conv, Relu
//
// The float nodes stay beside the quantized ones, for as long as they have other users.

namespace junco::passes {
namespace qdq {
namespace {

using Ids = std::vector<ir::ValueId>;
using ir::no_value;

/// Whether it has one scale, and its stored values stay distinct and finite as float32.
bool is_simple(const Encoding& encoding) {
  constexpr float most_steps = 65535;
  return is_per_tensor(encoding.quantization) && size_of(encoding.dtype) <= 2 &&
         std::isfinite(encoding.quantization.scale() * most_steps);
}

/// Weights and biases, which may have many scales, pass only through these.
bool keeps_elements(const ir::Node& node) {
  const Op& op = node.op;
  return op.as<Transpose>() || op.as<Reshape>() || op.as<Squeeze>() || op.as<Unsqueeze>();
}

/// Its functions that give a value give `no_value` where they cannot.
class Fuser {
 public:
  explicit Fuser(ir::Editor& editor)
      : editor_(editor), graph_(editor.graph()), sources_(graph_.values.size(), no_value) {}

  std::vector<ir::Replacement> run() {
    std::vector<ir::Replacement> replacements;
    editor_.for_each_node([&](const ir::Node& node) {
      if (node.outputs.size() != 1) return;
      node_ = &node;
      const ir::ValueId result = node.outputs[0];
      if (const ir::ValueId other = replacement_for(node); other != no_value) {
        replacements.push_back({result, other});
        editor_.replace_uses(result, other);
      } else {
        sources_[result] = make_source(node);
      }
    });
    return replacements;
  }

 private:
  /// How many nodes a Quantize looks back through. It bounds the recursion.
  static constexpr int farthest = 32;

  Encoding encoding(ir::ValueId id) const { return graph_.type(id).encoding(); }
  ir::ValueId source_of(ir::ValueId id) const {
    return id < std::ssize(sources_) ? sources_[id] : no_value;
  }
  bool has_data_at(const ir::Node& node, std::size_t i) const {
    return node.inputs[i] != no_value && is_data(node.op, i, graph_.type(node.inputs[i]).dtype);
  }

  /// Whether more than one use needs the value's elements, and not only its shape.
  bool is_shared(ir::ValueId id) const {
    constexpr int most_listed = 32;  // keeps the time linear
    const int uses = editor_.uses(id);
    if (uses == 1 || uses > most_listed) return uses > 1;
    const auto takes_shape = [](const ir::Node* user) { return user->op.as<ShapeOf>() != nullptr; };
    return uses - std::ranges::count_if(editor_.users(id), takes_shape) > 1;
  }

  /// An operator that refuses such operands stays as it is, in floats.
  ir::ValueId add(const Op& op, const Ids& operands, const ir::Node& original) {
    try {
      return editor_.insert(*node_, op, operands, original.name);
    } catch (const Error&) {
      return no_value;
    }
  }

  /// The node's operands, with quantized sources for the data among the first `count`, if those all
  /// have one.
  std::optional<Ids> quantized_operands(const ir::Node& node, std::size_t count = SIZE_MAX) const {
    Ids operands = node.inputs;
    for (std::size_t i = 0; i < std::min(count, operands.size()); ++i) {
      if (!has_data_at(node, i)) continue;
      operands[i] = source_of(operands[i]);
      if (operands[i] == no_value) return {};
    }
    return operands;
  }

  bool are_simple(const Ids& operands) const {
    return std::ranges::all_of(operands, [&](ir::ValueId id) {
      return id == no_value || !encoding(id).quantization || is_simple(encoding(id));
    });
  }

  ir::ValueId make_source_of_stored(const ir::Node& node) {
    if (node.op.as<Reinterpret>()) {
      return is_simple(encoding(node.inputs[0])) ? node.inputs[0] : no_value;
    }
    if (!rearranges(node.op) || source_of(node.inputs[0]) == no_value) return no_value;
    Ids operands = node.inputs;
    operands[0] = source_of(operands[0]);
    return add(node.op, operands, node);
  }

  ir::ValueId make_source(const ir::Node& node) {
    const Encoding result = encoding(node.outputs[0]);
    if (is_integer(result.dtype) && !result.quantization) return make_source_of_stored(node);
    if (result.dtype != DType::f32) return no_value;
    if (node.op.as<Dequantize>()) {
      return encoding(node.inputs[0]).quantization ? node.inputs[0] : no_value;
    }
    const std::optional<Ids> operands = selects(node.op) ? quantized_operands(node) : std::nullopt;
    if (!operands) return no_value;
    std::optional<Encoding> shared;
    for (std::size_t i = 0; i < operands->size(); ++i) {
      if (!has_data_at(node, i)) continue;
      const Encoding own = encoding((*operands)[i]);
      if (shared.value_or(own) != own) return no_value;
      shared = own;
    }
    if (!shared || !(is_simple(*shared) || keeps_elements(node))) return no_value;
    const ir::ValueId source = add(node.op, *operands, node);
    const bool is_bias = source != no_value && shared->dtype == DType::i32;
    if (is_bias) ir::fold(graph_, *editor_.producer(source));
    return source;
  }

  /// A value to take the place of the node's result.
  ir::ValueId replacement_for(const ir::Node& node) {
    if (node.op.as<Reinterpret>()) return undo_reinterpret(node);
    if (node.op.as<Quantize>()) {
      const Encoding result = encoding(node.outputs[0]);
      return is_simple(result) ? quantize(node.inputs[0], result, node, farthest) : no_value;
    }
    if (!ranks(node.op) || !has_data_at(node, 0)) return no_value;
    const std::optional<Ids> operands = quantized_operands(node);
    return operands && are_simple(*operands) ? add(node.op, *operands, node) : no_value;
  }

  /// Scales that are taken off and put on again.
  ir::ValueId undo_reinterpret(const ir::Node& node) const {
    const ir::ValueId source = source_of(node.inputs[0]);
    const bool is_stored = source != no_value && is_integer(encoding(node.inputs[0]).dtype);
    return is_stored && encoding(source) == encoding(node.outputs[0]) ? source : no_value;
  }

  /// The float value in the `result` encoding, made without floats.
  ir::ValueId quantize(ir::ValueId value, const Encoding& result, const ir::Node& user, int reach) {
    const ir::ValueId source = source_of(value);
    if (source != no_value && is_simple(encoding(source))) {
      // Unlike Quantize, Unary rounds as the two steps through float32 do.
      return encoding(source) == result ? source : add(Unary{.output = result}, {source}, user);
    }
    // A float result with another reader is computed anyway, and fusing would only add work.
    const ir::Node* node = editor_.producer(value);
    if (!node || node->outputs.size() > 1 || is_shared(value) || reach == 0) return no_value;
    if (encoding(value).dtype != DType::f32 || node->inputs.empty()) return no_value;
    const ir::ValueId computed =
        has_weights(node->op) ? multiply(*node, result) : compute(*node, result);
    if (computed != no_value || !commutes_with_quantize(node->op, result.dtype)) return computed;
    return quantize_data(*node, result, reach - 1);
  }

  ir::ValueId compute(const ir::Node& node, const Encoding& result) {
    const std::optional<Ids> operands = quantized_operands(node);
    if (!operands || !are_simple(*operands) || operands->front() == no_value) return no_value;
    const auto form = with_quantized_result(node.op, encoding(operands->front()), result);
    return form ? add(*form, *operands, node) : no_value;
  }

  ir::ValueId multiply(const ir::Node& node, const Encoding& result) {
    std::optional<Ids> operands = quantized_operands(node, 2);
    if (!operands || !is_simple(encoding(operands->front()))) return no_value;
    const Encoding input = encoding(operands->front());
    const TensorType weights = graph_.type((*operands)[1]);
    if (weights.quantization.axis() && !weights.shape.has_rank()) return no_value;

    Tensor bias;
    if (node.inputs.size() > 2 && node.inputs[2] != no_value) {
      const ir::ValueId source = source_of(node.inputs[2]);
      const Tensor* given = graph_.constant(source != no_value ? source : node.inputs[2]);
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
      if (!has_data_at(node, i)) continue;
      const ir::ValueId fused = quantize(operands[i], result, node, reach);
      gains = gains || fused != no_value;
      operands[i] = fused != no_value ? fused : add(Quantize{result}, {operands[i]}, node);
    }
    return gains ? add(node.op, operands, node) : no_value;
  }

  ir::Editor& editor_;
  ir::Graph& graph_;
  Ids sources_;                     ///< by the values that there were at the start
  const ir::Node* node_ = nullptr;  ///< the one at hand, before which new nodes go
};

}  // namespace
}  // namespace qdq

std::vector<ir::Replacement> fuse_qdq(ir::Graph& graph) {
  graph.has_qdq_pairs = false;
  if (!qdq::drops_scales(graph)) return {};
  ir::change_subgraphs(graph, [](ir::Graph& subgraph) { fuse_qdq(subgraph); });
  ir::Editor editor(graph);
  std::vector<ir::Replacement> replacements = qdq::Fuser(editor).run();
  editor.finish();
  return replacements;
}

}  // namespace junco::passes
