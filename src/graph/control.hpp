#pragma once

#include <functional>
#include <vector>

#include "graph/ir.hpp"

// The operators that hold graphs. Their rules are in control.cpp.

namespace junco::ir {

/// A Loop's operands begin with its limit and its condition.
constexpr std::size_t loop_controls = 2;

/// Runs a graph with each operator's reference, and no plan.
std::vector<Tensor> interpret(const Graph& graph, List<Tensor> inputs);

/// Runs a Loop's body on `inputs`. It may write into those of `results` that have the right types,
/// and replaces the others.
using RunBody = std::function<void(ops::Tensors inputs, std::vector<Tensor>& results)>;

/// Runs a Loop that `infer` has accepted, with `run_body` for each turn. While the shapes stay the
/// same, the turns take the same few tensors in rotation.
std::vector<Tensor> run_loop(const Loop& loop, ops::Tensors operands, const RunBody& run_body);

/// Appends the nodes of one of an If's branches, and returns its results.
std::vector<ValueId> append_branch(Graph& graph, const Node& node, bool condition);

/// Appends the nodes of `branch`, reading `operands`, and returns its results.
std::vector<ValueId> append(Graph& graph, const Graph& branch, std::span<const ValueId> operands);

/// Replaces each If whose condition is a constant with its branch, and says whether there was one.
/// The new nodes keep the types that the branch declared.
bool inline_known_branches(Graph& graph);

/// Calls `change` on a copy of each node's subgraphs, which takes their place. An input that always
/// gets one of the outer graph's constants is that constant in the copy.
void change_subgraphs(Graph& graph, const std::function<void(Graph&)>& change);

inline bool has_subgraphs(const Op& op) {
  return op.as<If>() != nullptr || op.as<Loop>() != nullptr;
}

}  // namespace junco::ir
