#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/ir.hpp"

namespace junco::backends::cpu::attention {

/// The links between the nodes that a step may still take over: those being lowered, and views.
class Links {
 public:
  Links(const ir::Graph& graph, std::span<const ir::Node> nodes, std::vector<int> uses);

  const ir::Graph& graph() const { return graph_; }
  const std::vector<int>& uses() const { return uses_; }
  /// These are null if there is no such node, or if it has been taken over.
  const ir::Node* producer(ir::ValueId id) const { return producers_[id]; }
  const ir::Node* private_producer(ir::ValueId id) const {
    return uses_[id] == 1 ? producers_[id] : nullptr;
  }
  const ir::Node* only_user(ir::ValueId id) const { return uses_[id] == 1 ? users_[id] : nullptr; }

  /// Takes over the node that computes `output`, and all that nothing else then needs.
  void replace(ir::ValueId output, std::span<const ir::ValueId> inputs);

 private:
  const ir::Graph& graph_;
  std::vector<int> uses_;
  std::vector<const ir::Node*> producers_;
  std::vector<const ir::Node*> users_;
};

/// What an activation multiplies by, or 0 if it does anything else.
double factor_in(const Activation& function);

struct Scaled {
  ir::ValueId operand;
  double factor;
};

/// Empty unless the node only multiplies float32 values by a moderate number.
std::optional<Scaled> as_scaling(const ir::Graph& graph, const ir::Node& node);

/// The one element of a float32 constant.
std::optional<float> number_of(const ir::Graph& graph, ir::ValueId id);

}  // namespace junco::backends::cpu::attention
