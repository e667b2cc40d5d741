#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "junco/list.hpp"
#include "junco/op.hpp"
#include "junco/tensor.hpp"
#include "ops/operand.hpp"

// The graph as readers, rewrites and backends see it: plain data.

namespace junco {
struct Metadata;
struct Port;
}  // namespace junco

namespace junco::ir {

/// An index into `Graph::values`.
using ValueId = std::int32_t;
/// An optional operand that is left out.
constexpr ValueId no_value = -1;

/// Throws Unsupported if subgraphs lie deeper than is safe for the code that recurs through them.
void check_nesting(int depth);

struct Symbolic;
struct View;

struct Value {
  TensorType type;
  Tensor constant = {};  ///< converts to false unless the value is a constant; never written to
  // Compiling adds these; see symbolic/values.hpp and view.hpp.
  /// Null unless its shape or its elements are worked out when binding.
  std::shared_ptr<const Symbolic> symbolic = {};
  /// Null unless its elements lie within another value's.
  std::shared_ptr<const View> view = {};
};

/// In place of a backend, for a node that does no work.
constexpr int no_backend = -1;

struct Node {
  Op op;  ///< a public operator, or one of composites.hpp
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::string name = {};
  // Compiling adds these.
  /// The result and the first input share their elements, so the node becomes no step.
  bool is_view = false;
  int backend = no_backend;  ///< a position among the model's backends
  /// The nodes that a composite has taken the place of, in their order.
  std::vector<Node> body = {};
};

struct Port {
  std::string name;
  ValueId value;
  std::string alias = {};
  std::optional<Shape> default_shape = {};
  std::vector<std::string> axis_names = {};
};

/// Each value is an input, a constant or the result of one node, and nodes come after those whose
/// results they use. Rewrites keep ids stable, so values that nothing refers to may remain.
struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// The first values of what a session keeps between runs. For each there is an input and an
  /// output, which come after the user's.
  std::vector<Tensor> state = {};
  std::string signature = {};
  int random_state = -1;  ///< which of `state` numbers the draws of random operators, if any does
  int nesting = 0;        ///< of a subgraph: the levels that it and those within it take
  /// Whether a float operator between Dequantize and Quantize spells a quantized one, as in ONNX.
  bool has_qdq_pairs = false;
  /// Null unless the graph was read from a file.
  std::shared_ptr<const Metadata> metadata = {};

  const TensorType& type(ValueId id) const { return values[id].type; }
  /// Null for `no_value` and for a value that is not a constant.
  const Tensor* constant(ValueId id) const {
    return id != no_value && values[id].constant ? &values[id].constant : nullptr;
  }

  // These invalidate references to values. One that throws leaves the graph as it was.
  ValueId add_value(TensorType type);
  ValueId add_input(std::string name, TensorType type);
  /// Shares the tensor's elements.
  ValueId add_constant(Tensor tensor);
  /// Infers the results, and returns the first. Throws InvalidModel or Unsupported, naming the
  /// node.
  ValueId add_node(const Op& op, List<ValueId> operands, std::string name = {});
};

/// Between the public classes and their graphs.
struct Access {
  /// Throws BadInput for a default-constructed one.
  static const Graph& graph_of(const Subgraph& subgraph);
  static Subgraph subgraph_of(Graph graph);
  static Graph& graph_of(const junco::Graph& graph);
  static Op private_op(std::size_t index, std::shared_ptr<const void> attributes) {
    return {index, std::move(attributes)};
  }
  static const void* attributes_of(const Op& op) { return op.attributes_.get(); }
};

std::vector<ops::Operand> operands_of(const Graph& graph, const Node& node);

/// The graph's inputs or outputs as users see them, without the state.
std::vector<junco::Port> public_ports(const Graph& graph, const std::vector<Port>& ports);

/// Such as `conv "stem"`. For a composite, it lists the nodes that it computes.
std::string describe(const Node& node);

/// For each value, how often it is a node's operand or the graph's output.
std::vector<int> count_uses(const Graph& graph);

/// For each value, the index of the node that computes it, or -1.
std::vector<int> find_producers(const Graph& graph);

}  // namespace junco::ir
