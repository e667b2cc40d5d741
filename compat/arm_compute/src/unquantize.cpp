#include "arm_compute/src/unquantize.hpp"

#include <algorithm>
#include <map>

#include "arm_compute/src/builder.hpp"
#include "arm_compute/src/stored_arithmetic.hpp"

namespace arm_compute::detail {
namespace {

/// The most elements for which an operator's formula is the cheaper way to a new quantization. The
/// formulas below take several passes where a quantized kernel takes one, and a model with no
/// weights to pack is made in about 15 microseconds. These are where the two times meet.
std::int64_t most_elements_for(const Op& op) {
  const auto* pool = op.as<Pool>();
  const auto* unary = op.as<Unary>();
  if (unary != nullptr && unary->kind != UnaryKind::clamp) return 1 << 12;
  const bool averages = pool != nullptr && pool->kind == PoolKind::average;
  return averages || is_any_of<Unary, Binary, Multiply, Compare, Reduce>(op) ? 1 << 15 : INT64_MAX;
}

class Unquantizer {
 public:
  Unquantizer(const Graph& marked, Graph& target, LiveQuantization& live)
      : marked_(marked), live_(live), emitter_(target) {}

  void run() {
    add_inputs(false);
    add_inputs(true);
    for (const Graph::Node& node : marked_.nodes()) add_node(node);
    const std::vector<Value> outputs = marked_.output_values();
    for (size_t i = 0; i < outputs.size(); ++i) {
      emitter_.graph.output(marked_.outputs()[i].name, emitter_.value_of(term_for(outputs[i])));
    }
  }

 private:
  Scaling scaling_of(Value value) {
    const Encoding encoding = value ? marked_.type(value).encoding() : Encoding();
    LiveQuantization::Source* source = live_.source_of(encoding.quantization);
    if (source != nullptr) source->is_encoding = true;
    return {encoding, source};
  }

  TensorType type_for(Value value) {
    TensorType type = marked_.type(value);
    if (scaling_of(value).source != nullptr) type.quantization = {};
    return type;
  }

  Term term_for(Value value) {
    if (!value) return {};
    Term& term = terms_[value];
    if (!term) term = {emitter_, marked_.elements(value).reinterpret(type_for(value))};
    return term;
  }

  /// Those that the recipe has derived from a quantization, or else the others.
  void add_inputs(bool are_derived) {
    const std::vector<Port> ports = marked_.inputs();
    const std::vector<Value> values = marked_.input_values();
    for (size_t i = 0; i < ports.size(); ++i) {
      const std::string& name = ports[i].name;
      const bool is_derived =
          std::ranges::count(live_.operands(), name, &LiveQuantization::Derived::name) > 0;
      if (is_derived != are_derived) continue;
      terms_[values[i]] = emitter_.term_of(emitter_.graph.input(name, type_for(values[i])));
    }
  }

  void add_node(const Graph::Node& node) {
    const Scaling to = scaling_of(node.results[0]);
    bool is_marked = to.source != nullptr;
    std::vector<Stored> operands;
    for (const Value operand : node.operands) {
      operands.push_back({term_for(operand), scaling_of(operand)});
      is_marked = is_marked || operands.back().scaling.source != nullptr;
    }
    const std::vector<Term> results =
        is_marked ? rewritten(node, operands, to) : copied(node, operands);
    for (size_t i = 0; i < results.size(); ++i) terms_[node.results[i]] = results[i];
  }

  static std::vector<Term> copied(const Graph::Node& node, const std::vector<Stored>& operands) {
    std::vector<ValueId> others;
    for (size_t i = 1; i < operands.size(); ++i) others.push_back(operands[i].values);
    return operands[0].values.then_all(node.op, others);
  }

  /// The node's other operands and results may have fixed quantizations, as weights do.
  std::vector<Term> rewritten(const Graph::Node& node, std::vector<Stored> operands,
                              const Scaling& to) {
    for (auto& [values, scaling] : operands) {
      if (values && values.encoding().quantization)
        values = values.then(Reinterpret{{values.dtype()}});
    }
    const TensorType result = type_for(node.results[0]);
    const std::int64_t elements =
        std::max(operands[0].values.known_shape().elements(), result.shape.elements());
    has_product_ = has_product_ || is_product(node.op);
    require<Unsupported>(has_product_ || elements <= most_elements_for(node.op),
                         "a new model costs less");
    std::vector<Term> results =
        StoredArithmetic(emitter_, live_).apply(node.op, operands, result.shape, to);
    if (result.quantization) results[0] = results[0].then(Reinterpret{result.encoding()});
    return results;
  }

  const Graph& marked_;
  LiveQuantization& live_;
  Emitter emitter_;
  std::map<Value, Term> terms_;
  bool has_product_ = false;
};

}  // namespace

Graph unquantize(const Graph& marked, LiveQuantization& live) {
  Graph graph;
  Unquantizer(marked, graph, live).run();
  return graph;
}

}  // namespace arm_compute::detail
