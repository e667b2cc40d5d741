#include "graph/specialize.hpp"

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "graph/control.hpp"
#include "graph/propagate.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {

std::vector<Keyed> find_keyed_inputs(const Graph& graph) {
  std::vector<bool> is_shape_operand(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id != no_value && ops::is_shape_operand(node.op, i)) is_shape_operand[id] = true;
    }
  }
  const std::vector<bool> reaches_shape = find_shape_values(graph);

  std::vector<Keyed> keyed;
  for (const Port& input : graph.inputs) {
    // Floats seldom repeat. Left out of the key, they end a stage, and the integers that they
    // yield select the next one's plan.
    const bool may_repeat = !is_float(graph.type(input.value).dtype);
    if (is_shape_operand[input.value]) {
      keyed.push_back(Keyed::always);
    } else {
      keyed.push_back(reaches_shape[input.value] && may_repeat ? Keyed::if_small : Keyed::never);
    }
  }
  return keyed;
}

bool is_keyed(Keyed keyed, const Tensor& input) {
  constexpr std::int64_t longest_list = std::int64_t{2} * Shape::max_rank;  // a Pad's
  return keyed == Keyed::always || (keyed == Keyed::if_small && input.elements() <= longest_list);
}

Graph specialize(Graph graph, ops::Tensors inputs, const std::vector<Keyed>& keyed) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Value& value = graph.values[graph.inputs[i].value];
    value.type.shape = inputs[i].shape();
    // Stored values bring no scales of their own, and the port's may not fit their shape.
    with_context([&] { return fmt::format("input \"{}\"", graph.inputs[i].name); },
                 [&] { validate(value.type); });
    if (is_keyed(keyed[i], inputs[i])) value.constant = inputs[i].clone().reinterpret(value.type);
  }
  do {
    propagate(graph, find_shape_values(graph));
  } while (inline_known_branches(graph));
  return graph;
}

}  // namespace junco::ir
