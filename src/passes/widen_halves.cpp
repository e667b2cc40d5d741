#include <algorithm>
#include <utility>

#include "graph/control.hpp"
#include "graph/halves.hpp"
#include "ops/attend.hpp"
#include "ops/support/fields.hpp"
#include "passes/passes.hpp"

// Each half value either stays *narrow*, in its own type, or becomes float32 under the same id.
// Inputs, constants and the results of casts are narrow, and so are copies of those, which keeps
// tables and caches small. A Cast is added where a user needs the other form.

namespace junco::passes {
namespace {

using Flags = std::vector<bool>;
using ir::no_value;

bool has_halves(const ir::Graph& graph);

bool has_halves_within(const Op& op) {
  const auto has = [](const Subgraph& part) { return has_halves(ir::Access::graph_of(part)); };
  if (const Loop* loop = op.as<Loop>()) return has(loop->body);
  const If* branches = op.as<If>();
  return branches != nullptr && (has(branches->then_branch) || has(branches->else_branch));
}

bool has_halves(const ir::Graph& graph) {
  const auto is_half = [](const ir::Value& value) { return ir::is_half(value.type.dtype); };
  return std::ranges::any_of(graph.values, is_half) ||
         std::ranges::any_of(graph.nodes, has_halves_within, &ir::Node::op);
}

/// Whether the operator must see its operands' bytes as the graph declares them.
bool needs_declared_types(const Op& op) {
  return op.as<Reinterpret>() || (op.as<Custom>() && !ir::is_nominal_cast(op));
}

/// Attention reads its keys and values in whichever form they have, so that a cache stays narrow.
bool reads_either_form(const Op& op, std::size_t operand) {
  return op.as<Attend>() &&
         (operand == ops::attend_operand::keys || operand == ops::attend_operand::values);
}

/// The others widen their operands as they read them, and round their results once.
bool lacks_half_kernels(const Op& op) {
  return op.as<Pool>() || op.as<Resize>() || op.as<Recurrent>() || op.as<Dft>() ||
         op.as<GridSample>();
}

Op with_float32_result(const Op& op) {
  if (const auto* dequantize = op.as<Dequantize>()) {
    return ir::is_half(dequantize->to) ? Dequantize{DType::f32} : op;
  }
  return ops::visit_op(op, [&]<class T>(const T& attributes) -> Op {
    if constexpr (requires { attributes.output; }) {
      if (attributes.output && ir::is_half(attributes.output->dtype)) {
        T changed = attributes;
        changed.output = Encoding{DType::f32};
        return changed;
      }
    }
    return op;
  });
}

/// For each value, whether some user could tell if it were rounded. Flagged outputs count as such.
Flags find_unrounded(const ir::Graph& graph, const Flags& wide_outputs) {
  Flags is_unrounded(graph.values.size());
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    if (wide_outputs[i]) is_unrounded[graph.outputs[i].value] = true;
  }
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const Op& op = node->op;
    if (op.as<ShapeOf>() || needs_declared_types(op)) continue;
    if (ir::copies_elements(op) && !is_unrounded[node->outputs[0]]) continue;
    if (op.as<Cast>() && op.as<Cast>()->to == graph.type(node->inputs[0]).dtype) continue;
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      const ir::ValueId id = node->inputs[i];
      if (id != no_value && !reads_either_form(op, i)) is_unrounded[id] = true;
    }
  }
  return is_unrounded;
}

class Widener {
 public:
  /// The flags say which of the graph's ports become float32, if they are halves.
  Widener(ir::Graph& graph, const Flags& wide_inputs, Flags wide_outputs)
      : graph_(graph),
        wide_outputs_(std::move(wide_outputs)),
        is_unrounded_(find_unrounded(graph, wide_outputs_)),
        forms_(graph.values.size()) {
    for (ir::ValueId id = 0; id < std::ssize(forms_); ++id) {
      forms_[id] = {.declared = graph.type(id).dtype, .source = id};
    }
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      if (wide_inputs[i]) make_wide(graph.inputs[i].value);
    }
  }

  void run() {
    for (ir::Node& node : std::exchange(graph_.nodes, {})) add(std::move(node));
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      ir::Port& port = graph_.outputs[i];
      port.value = form_of(port.value, wide_outputs_[i], port.name);
    }
  }

 private:
  struct Forms {
    DType declared;
    ir::ValueId source;  ///< what now holds the value: itself, unless its node is gone
    ir::ValueId converted = no_value;  ///< the other form of a half, once it is needed
  };

  bool is_half(ir::ValueId id) const { return id != no_value && ir::is_half(forms_[id].declared); }
  bool is_wide(ir::ValueId id) const {
    return is_half(id) && graph_.type(forms_[id].source).dtype == DType::f32;
  }
  bool is_narrow(ir::ValueId id) const { return is_half(id) && !is_wide(id); }

  void make_wide(ir::ValueId id) {
    if (is_half(id)) graph_.values[id].type.dtype = DType::f32;
  }

  /// Any value other than a half has only one form.
  ir::ValueId form_of(ir::ValueId id, bool wide, const std::string& user) {
    if (id == no_value) return id;
    Forms& forms = forms_[id];
    if (!is_half(id) || is_wide(id) == wide) return forms.source;
    if (forms.converted == no_value) {
      const DType to = wide ? DType::f32 : forms.declared;
      forms.converted = graph_.add_value({to, graph_.type(id).shape});
      graph_.nodes.push_back({Cast{to}, {forms.source}, {forms.converted}, user});
    }
    return forms.converted;
  }

  void add(ir::Node node) {
    if (ir::has_subgraphs(node.op)) return add_control(std::move(node));
    if (node.op.as<Cast>() || node.op.as<ShapeOf>() || ir::is_nominal_cast(node.op)) {
      return add_reader_of_either(std::move(node));
    }
    const bool wide = !stays_narrow(node);
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      ir::ValueId& id = node.inputs[i];
      id = form_of(id, reads_either_form(node.op, i) ? is_wide(id) : wide, node.name);
    }
    if (wide) {
      node.op = with_float32_result(node.op);
      for (const ir::ValueId id : node.outputs) make_wide(id);
    }
    graph_.nodes.push_back(std::move(node));
    if (wide && graph_.nodes.back().op.as<Dequantize>()) add_barrier();
  }

  /// QDQ pairs are of float32. A half that the last node dequantizes does not make one by widening.
  void add_barrier() {
    const ir::ValueId result = graph_.nodes.back().outputs[0];
    if (!is_half(result)) return;
    const ir::ValueId real = graph_.add_value(graph_.type(result));
    graph_.nodes.back().outputs[0] = real;
    graph_.nodes.push_back({Cast{DType::f32}, {real}, {result}, graph_.nodes.back().name});
  }

  bool stays_narrow(const ir::Node& node) const {
    if (needs_declared_types(node.op)) return true;
    const bool has_wide = std::ranges::any_of(node.inputs, [&](auto id) { return is_wide(id); });
    const bool may_round = std::ranges::none_of(
        node.outputs, [&](ir::ValueId id) { return is_half(id) && is_unrounded_[id]; });
    if (!ir::copies_elements(node.op))
      return !has_wide && may_round && !lacks_half_kernels(node.op);
    // New rows that only join a narrow cache are rounded first.
    return !has_wide ||
           (may_round && std::ranges::any_of(node.inputs, [&](auto id) { return is_narrow(id); }));
  }

  void add_reader_of_either(ir::Node node) {
    const ir::ValueId operand = node.inputs[0];
    const ir::ValueId result = node.outputs[0];
    const bool is_nominal = ir::is_nominal_cast(node.op);
    if (is_nominal) {
      node.op = Cast{DType::f32};
      make_wide(result);
    }
    node.inputs[0] = forms_[operand].source;
    const bool changes_nothing =
        graph_.type(node.inputs[0]).dtype == DType::f32 && graph_.type(result).dtype == DType::f32;
    if (changes_nothing && (is_nominal || is_half(operand))) {
      forms_[result].source = node.inputs[0];
    } else {
      graph_.nodes.push_back(std::move(node));
    }
  }

  /// Operands enter in the form that they have, except that what a Loop carries is wide.
  void add_control(ir::Node node) {
    const Loop* loop = node.op.as<Loop>();
    const std::size_t first = loop != nullptr ? ir::loop_controls : 1;
    const std::size_t carried = loop != nullptr ? loop->carried : 0;
    // A body's ports start with the turn and the condition.
    Flags inputs(loop != nullptr ? 1 : 0);
    Flags outputs = inputs;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const bool wide = is_wide(node.inputs[i]) || (i >= first && i < first + carried);
      if (i >= first) inputs.push_back(wide);
      node.inputs[i] = form_of(node.inputs[i], wide, node.name);
    }
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      outputs.push_back(i < carried || is_unrounded_[node.outputs[i]]);
      if (outputs.back()) make_wide(node.outputs[i]);
    }

    const auto widened = [&](const Subgraph& subgraph) {
      ir::Graph copy = ir::Access::graph_of(subgraph);
      Widener(copy, inputs, outputs).run();
      return ir::Access::subgraph_of(std::move(copy));
    };
    if (loop != nullptr) {
      node.op = Loop{widened(loop->body), loop->carried};
    } else {
      const If& branches = *node.op.as<If>();
      node.op = If{widened(branches.then_branch), widened(branches.else_branch)};
    }
    graph_.nodes.push_back(std::move(node));
  }

  ir::Graph& graph_;
  Flags wide_outputs_;
  // These are indexed by the ids of the graph as it was given.
  Flags is_unrounded_;
  std::vector<Forms> forms_;
};

}  // namespace

void widen_halves(ir::Graph& graph) {
  if (!has_halves(graph)) return;
  Widener(graph, Flags(graph.inputs.size()), Flags(graph.outputs.size())).run();
}

}  // namespace junco::passes
