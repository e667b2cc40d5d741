#include "graph/ir.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/type.hpp"
#include "graph/composites.hpp"
#include "junco/graph.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {

void check_nesting(int depth) {
  constexpr int deepest = 64;
  check<PastLimit>(depth <= deepest,
                   "subgraphs or functions call themselves, or nest more than {} "
                   "deep, a limit that is fixed",
                   deepest);
}

ValueId Graph::add_value(TensorType type) {
  values.push_back({std::move(type)});
  return static_cast<ValueId>(values.size() - 1);
}

ValueId Graph::add_input(std::string name, TensorType type) {
  with_context<InvalidModel>([&] { return fmt::format("input \"{}\"", name); },
                             [&] { validate(type); });
  const ValueId id = add_value(std::move(type));
  inputs.push_back({std::move(name), id});
  return id;
}

ValueId Graph::add_constant(Tensor tensor) {
  const ValueId id = add_value(tensor.type());
  values[id].constant = std::move(tensor);
  return id;
}

ValueId Graph::add_node(const Op& op, List<ValueId> operands, std::string name) {
  count_node();
  Node node{op, {operands.begin(), operands.end()}, {}, std::move(name)};
  const ops::Types types = with_context<InvalidModel>(
      [&] { return describe(node); }, [&] { return ops::infer(op, operands_of(*this, node)); });
  for (const TensorType& type : types) node.outputs.push_back(add_value(type));
  nodes.push_back(std::move(node));
  return nodes.back().outputs.front();
}

const Graph& Access::graph_of(const Subgraph& subgraph) {
  check(subgraph.graph_ != nullptr, "a subgraph is missing");
  return *subgraph.graph_;
}

Subgraph Access::subgraph_of(Graph graph) {
  graph.nesting = 1;
  const auto lies_around = [&](const Subgraph& inner) {
    graph.nesting = std::max(graph.nesting, graph_of(inner).nesting + 1);
  };
  for (const Node& node : graph.nodes) {
    if (const Loop* loop = node.op.as<Loop>()) lies_around(loop->body);
    if (const If* branches = node.op.as<If>()) {
      lies_around(branches->then_branch);
      lies_around(branches->else_branch);
    }
  }
  check_nesting(graph.nesting);
  Subgraph subgraph;
  subgraph.graph_ = std::make_shared<const Graph>(std::move(graph));
  return subgraph;
}

std::vector<ops::Operand> operands_of(const Graph& graph, const Node& node) {
  std::vector<ops::Operand> operands;
  operands.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) {
    operands.push_back({id == no_value ? nullptr : &graph.type(id), graph.constant(id)});
  }
  return operands;
}

std::vector<junco::Port> public_ports(const Graph& graph, const std::vector<Port>& ports) {
  std::vector<junco::Port> typed;
  typed.reserve(ports.size());
  for (const Port& port : std::span(ports).first(ports.size() - graph.state.size())) {
    typed.push_back(
        {port.name, graph.type(port.value), port.alias, port.default_shape, port.axis_names});
  }
  return typed;
}

std::string describe(const Node& node) {
  if (is_composite(node.op)) return node.name;
  const std::string_view label = ops::label(node.op);
  return node.name.empty() ? std::string(label) : fmt::format("{} \"{}\"", label, node.name);
}

std::vector<int> count_uses(const Graph& graph) {
  std::vector<int> uses(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.inputs) {
      if (id != no_value) ++uses[id];
    }
  }
  for (const Port& output : graph.outputs) ++uses[output.value];
  return uses;
}

std::vector<int> find_producers(const Graph& graph) {
  std::vector<int> producers(graph.values.size(), -1);
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    for (const ValueId id : graph.nodes[index].outputs) producers[id] = index;
  }
  return producers;
}

}  // namespace junco::ir
