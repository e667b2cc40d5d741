#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inspect/inspect.hpp"
#include "junco/graph.hpp"
#include "junco/profile.hpp"

// What `junco inspect` finds out about a model, and the forms in which it is printed.

namespace junco::cli {

struct Inspection {
  struct Node {
    std::string label;
    std::string name;
    std::string attributes;
    /// Empty if it becomes no step of its own name, or if there is no plan.
    std::string backend;
  };
  /// A tensor that is not a constant. Its ends are "n" and a node's index, or "i" or "o" and a
  /// port's.
  struct Edge {
    std::string from;
    std::string to;
    TensorType type;
  };

  std::string model;
  /// If there are any, nothing below is known.
  std::vector<std::string> blockers;

  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> signatures;
  bool has_state = false;
  /// As they are read, before any rewrite.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// Labels and their counts, the commonest first. These and the weights include subgraphs'.
  std::vector<std::pair<std::string, std::size_t>> operators;
  std::int64_t weight_elements = 0;
  std::size_t weight_bytes = 0;

  /// Of one run. Without it, `why_no_plan` says why.
  std::optional<Profile> plan;
  std::string why_no_plan;
  std::vector<TensorType> planned_inputs;
  std::int64_t float_products = 0;
  std::int64_t integer_products = 0;
};

std::string to_text(const Inspection& inspection);
std::string to_json(const Inspection& inspection);
std::string to_dot(const Inspection& inspection);
/// `example` is what the graph was compiled for.
std::string to_dot(const inspect::FusedGraph& graph, const std::vector<Tensor>& example);

}  // namespace junco::cli
