#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "junco/graph.hpp"

// The command's one view of the engine's insides. This header is not installed.

namespace junco::inspect {

/// As `Graph::load`, for any of a file's signatures; an empty name is the first.
Graph load_graph(const std::filesystem::path& path, std::string_view signature,
                 const Options& options);

/// The branches of an If, or the body of a Loop.
std::vector<Graph> subgraphs_of(const Op& op);

/// The word for an operator in messages and profiles, such as "conv" or "add".
std::string label_of(const Op& op);

/// A model as it runs: rewritten, fused, and placed on backends.
struct FusedGraph {
  struct Node {
    bool is_port = false;
    bool is_composite = false;
    /// The operator's or the composite's word, or else "input" or "output".
    std::string label;
    /// The nodes that it stands for, as a profile names them. For a port, its name.
    std::string nodes;
    std::string backend = {};
    /// The Loop in whose body it is.
    std::optional<std::size_t> loop = {};
  };

  /// Whether the reader sees what was written in another shape or order, or in part, with no copy.
  enum class View { none, dense, strided };

  /// For a tensor that is not known before the run. Its ends are positions among the nodes.
  struct Edge {
    std::size_t from;
    std::size_t to;
    /// Such as "float32[batch,2*length]".
    std::string type;
    View view;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// Runs the graph once, since shapes may depend on data. It shows the branches that this run took.
FusedGraph fused_graph(const Graph& graph, const Options& options, List<Tensor> inputs);

/// How far a float may be from the expected one: `relative` times the largest finite magnitude in
/// the expected tensor. A 16-bit float is allowed two of its own steps there, at the least.
struct Tolerance {
  double relative = 0;
  /// The steps by which an integer may differ.
  double steps = 0;
};

/// Such as "3 of 1000 elements differ, most at [0,7]: 0.5, expected 0.25". Empty if they agree.
std::optional<std::string> find_mismatch(const Tensor& actual, const Tensor& expected,
                                         const Tolerance& tolerance);

struct Difference {
  /// The nodes of the step, as a profile names them.
  std::string nodes;
  std::string backend;
  std::string kernel;
  /// The step is right for the rewritten graph, but not for the model as it is written.
  bool is_from_rewrites = false;
  std::string mismatch;
  /// The nodes that lead to the difference from the last values that agreed, and those values.
  Graph excerpt;
  std::vector<Tensor> inputs;
};

struct Verification {
  std::size_t steps = 0;
  std::vector<Tensor> outputs;
  std::optional<Difference> difference;
};

/// May change a result of a step before it is checked, to test the checking.
using Fault = std::function<void(std::string_view nodes, const Tensor& result)>;

/// Runs the plan that `Model(graph, options)` would, once. Each step's results are compared with
/// the reference's for the same operands, and the outputs with those of the graph as it is written.
/// An element may differ by `relative_tolerance` times the magnitudes of its own terms.
Verification verify(const Graph& graph, const Options& options, List<Tensor> inputs,
                    double relative_tolerance, const Fault& fault = {});

}  // namespace junco::inspect
