#include "inspect/oracle.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/check.hpp"
#include "core/type.hpp"
#include "ops/dispatch.hpp"

namespace junco::inspect {

Oracle::Oracle(const ir::Graph& graph, ops::Tensors inputs, double tolerance)
    : graph_(graph),
      tolerance_(tolerance),
      producers_(ir::find_producers(graph)),
      values_(graph.values.size()),
      bounds_(graph.values.size()),
      is_accepted_(graph.values.size()) {
  std::ranges::transform(graph.values, values_.begin(), &ir::Value::constant);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ir::ValueId id = graph.inputs[i].value;
    values_[id] =
        inputs[i].clone().reinterpret(with_shape(graph.type(id).encoding(), inputs[i].shape()));
  }
}

bool Oracle::computes(ir::ValueId id) const {
  return id >= 0 && id < std::ssize(producers_) && producers_[id] >= 0;
}

template <class Predicate>
std::vector<const ir::Node*> Oracle::nodes_leading_to(ir::ValueId id,
                                                      const Predicate& is_given) const {
  std::set<const ir::Node*> nodes;
  for (std::vector<ir::ValueId> open = {id}; !open.empty();) {
    const ir::ValueId next = open.back();
    open.pop_back();
    if (!computes(next) || is_given(next)) continue;
    const ir::Node& node = graph_.nodes[producers_[next]];
    if (nodes.insert(&node).second) open.insert(open.end(), node.inputs.begin(), node.inputs.end());
  }
  return {nodes.begin(), nodes.end()};
}

std::vector<Tensor> Oracle::operands_of(const ir::Node& node) const {
  std::vector<Tensor> operands(node.inputs.size());
  std::ranges::transform(node.inputs, operands.begin(), [&](ir::ValueId operand) {
    return operand == ir::no_value ? Tensor() : values_[operand];
  });
  return operands;
}

const Tensor& Oracle::value(ir::ValueId id) {
  const auto is_known = [&](ir::ValueId other) { return static_cast<bool>(values_[other]); };
  for (const ir::Node* node : nodes_leading_to(id, is_known)) {
    const std::vector<Tensor> operands = operands_of(*node);
    const std::vector<Tensor> results = with_context(
        [&] { return ir::describe(*node); }, [&] { return ops::evaluate(node->op, operands); });
    for (std::size_t i = 0; i < results.size(); ++i) values_[node->outputs[i]] = results[i];
  }
  return values_[id];
}

const Bounds& Oracle::bounds(ir::ValueId id) {
  value(id);
  const auto is_known = [&](ir::ValueId other) { return bounds_[other].has_value(); };
  for (const ir::Node* node : nodes_leading_to(id, is_known)) {
    std::vector<Bounds> errors;
    errors.reserve(node->inputs.size());
    for (const ir::ValueId operand : node->inputs) {
      errors.push_back(computes(operand) ? *bounds_[operand] : Bounds());
    }
    const std::vector<Tensor> operands = operands_of(*node);
    for (const ir::ValueId result : node->outputs) {
      if (is_known(result)) continue;
      bounds_[result] = bound_result({node->op, operands, errors, values_[result], tolerance_});
    }
  }
  if (!bounds_[id]) bounds_[id].emplace();  // an input or a constant
  return *bounds_[id];
}

void Oracle::accept(ir::ValueId id, const Tensor& tensor) {
  values_[id] = tensor;
  bounds_[id].emplace();
  is_accepted_[id] = true;
}

std::vector<const ir::Node*> Oracle::nodes_for(ir::ValueId id) const {
  return nodes_leading_to(id, [&](ir::ValueId other) { return is_accepted_[other]; });
}

void Oracle::add_excerpt(std::span<const ir::Node* const> nodes, ir::ValueId id,
                         Difference& difference) const {
  ir::Graph& excerpt = ir::Access::graph_of(difference.excerpt);
  std::map<ir::ValueId, ir::ValueId> copies = {{ir::no_value, ir::no_value}};
  const auto copy_of = [&](ir::ValueId operand) {
    if (const auto known = copies.find(operand); known != copies.end()) return known->second;
    const Tensor& tensor = values_[operand];
    if (graph_.constant(operand)) return copies[operand] = excerpt.add_constant(tensor.clone());
    difference.inputs.push_back(tensor);
    const std::string name = fmt::format("input_{}", excerpt.inputs.size());
    return copies[operand] = excerpt.add_input(name, tensor.type());
  };
  for (const ir::Node* node : nodes) {
    std::vector<ir::ValueId> operands(node->inputs.size());
    std::ranges::transform(node->inputs, operands.begin(), copy_of);
    excerpt.add_node(node->op, operands, node->name);
    for (std::size_t i = 0; i < node->outputs.size(); ++i) {
      copies[node->outputs[i]] = excerpt.nodes.back().outputs[i];
    }
  }
  excerpt.outputs.push_back({"result", copy_of(id)});
}

}  // namespace junco::inspect
