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

/// Runs a Loop that `infer` has accepted, with `run_body` for each turn.
std::vector<Tensor> run_loop(const Loop& loop, ops::Tensors operands,
                             const std::function<std::vector<Tensor>(ops::Tensors)>& run_body);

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
