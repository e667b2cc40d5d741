#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "graph/views.hpp"

namespace junco::backends::cpu::attention {

/// The links between the nodes that a step may still take over: those being lowered, and views.
class Links {
 public:
  /// Keeps the counts of `usage` up to date, with each replacement as one user of its inputs.
  Links(const ir::Graph& graph, std::span<const ir::Node> nodes, ir::Usage& usage);

  const ir::Graph& graph() const { return graph_; }
  /// These are null if there is no such node, or if it has been taken over.
  const ir::Node* producer(ir::ValueId id) const;
  const ir::Node* private_producer(ir::ValueId id) const {
    return usage_.counts[id] == 1 ? producer(id) : nullptr;
  }
  const ir::Node* only_user(ir::ValueId id) const;
  int uses(ir::ValueId id) const { return usage_.counts[id]; }

  /// Takes over the node that computes `output`, and all that nothing else then needs.
  void replace(ir::ValueId output, std::span<const ir::ValueId> inputs);

 private:
  const ir::Graph& graph_;
  ir::Usage& usage_;
  // They hide the views of `usage_`.
  std::unordered_map<ir::ValueId, const ir::Node*> producers_;
  std::unordered_map<ir::ValueId, const ir::Node*> users_;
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
