#include "graph/propagate.hpp"

#include <algorithm>
#include <utility>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/exact_halves.hpp"
#include "core/tensor.hpp"
#include "core/weights.hpp"
#include "graph/control.hpp"
#include "graph/halves.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/table.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

bool has_any(const std::vector<ValueId>& ids, const std::vector<bool>& set) {
  return std::ranges::any_of(ids, [&](ValueId id) { return set[id]; });
}

/// The node's operands if they are known well enough to run it.
std::optional<std::vector<Tensor>> known_operands(const Graph& graph, const Node& node) {
  std::vector<Tensor> operands;
  for (const ValueId id : node.inputs) {
    if (id == no_value) {
      operands.emplace_back();
    } else if (const Tensor* constant = graph.constant(id)) {
      operands.push_back(*constant);
    } else if (node.op.as<ShapeOf>() != nullptr && graph.type(id).shape.is_static()) {
      operands.push_back(tensor_without_elements(graph.type(id)));
    } else {
      return std::nullopt;
    }
  }
  return operands;
}

bool widens_large_halves(const Op& op, const std::vector<Tensor>& operands) {
  return op.as<Cast>() && op.as<Cast>()->to == DType::f32 && is_half(operands[0].dtype()) &&
         2 * operands[0].bytes() >= large_weight_bytes;
}

/// A backend that packs these as 16 bits again needs only one of them at a time in float32.
Tensor widened_when_read(const Tensor& halves) {
  const auto write = [halves](void* floats) {
    const Tensor source = Weights::fetched(halves);
    kernels::ConvertArgs args{};
    args.input = static_cast<const std::byte*>(source.data());
    args.output = static_cast<std::byte*>(floats);
    args.count = source.elements();
    kernels::find_kernel<kernels::ConvertArgs>(kernels::host_isas().back(), "to_float32",
                                               source.dtype())(args);
  };
  return Weights::made_by({DType::f32, halves.shape()},
                          {halves, "widen " + to_string(halves.dtype()), write});
}

void infer_again(Graph& graph, const Node& node, OldExtents old_extents) {
  const ops::Types types = ops::infer(node.op, operands_of(graph, node));
  for (std::size_t i = 0; i < types.size(); ++i) {
    TensorType& type = graph.values[node.outputs[i]].type;
    const Shape old = std::exchange(type, types[i]).shape;
    if (old_extents == OldExtents::forget || old.rank() != type.shape.rank()) continue;
    for (int axis = 0; axis < old.rank(); ++axis) {
      if (type.shape[axis] == Shape::unknown) type.shape[axis] = old[axis];
    }
  }
}

/// Marks the operands of an If that have a say in some shape within the branch.
void mark_operands_of(const Subgraph& subgraph, const Node& node, std::vector<bool>& decides) {
  const Graph& branch = Access::graph_of(subgraph);
  const std::vector<bool> within = find_shape_values(branch);
  for (std::size_t i = 0; i < branch.inputs.size(); ++i) {
    if (within[branch.inputs[i].value]) decides[node.inputs[i + 1]] = true;
  }
}

}  // namespace

bool fold(Graph& graph, const Node& node) {
  if (has_subgraphs(node.op)) return false;  // an If is inlined, and a Loop may never end
  const std::optional<std::vector<Tensor>> operands = known_operands(graph, node);
  if (!operands) return false;
  std::vector<Tensor> results;
  if (ops::is_one_of<Reshape, Squeeze, Unsqueeze, Reinterpret>(node.op)) {
    // Weights that are used in two shapes stay one tensor.
    results = {operands->front().reinterpret(ops::infer(node.op, ops::operands_of(*operands))[0])};
  } else if (widens_large_halves(node.op, *operands)) {
    results = {widened_when_read(operands->front())};
  } else if (!within_allowance([&] { results = ops::evaluate(node.op, *operands); })) {
    return false;
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    graph.values[node.outputs[i]] = {results[i].type(), results[i]};
  }
  return true;
}

void propagate(Graph& graph, const std::vector<bool>& wanted, OldExtents old_extents) {
  std::vector<Node> kept;
  for (Node& node : graph.nodes) {
    spend(std::ssize(node.inputs));
    with_context([&] { return describe(node); },
                 [&] {
                   if (has_any(node.outputs, wanted) && fold(graph, node)) return;
                   infer_again(graph, node, old_extents);
                   kept.push_back(std::move(node));
                 });
  }
  graph.nodes = std::move(kept);
}

std::vector<bool> find_shape_values(const Graph& graph) {
  std::vector<bool> decides(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool passes_on = has_any(node->outputs, decides) && node->op.as<ShapeOf>() == nullptr;
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      const ValueId id = node->inputs[i];
      if (id != no_value && (passes_on || ops::is_shape_operand(node->op, i))) decides[id] = true;
    }
    if (const If* branches = node->op.as<If>()) {
      mark_operands_of(branches->then_branch, *node, decides);
      mark_operands_of(branches->else_branch, *node, decides);
    }
  }
  return decides;
}

}  // namespace junco::ir
