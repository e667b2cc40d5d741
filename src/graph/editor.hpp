#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/ir.hpp"

namespace junco::ir {

/// A value, and the one that takes its place.
struct Replacement {
  ValueId from;
  ValueId to;
};

/// Changes a graph, and knows throughout which node computes each value and which nodes read it.
/// A node is erased as soon as nothing needs its results. Pointers to nodes stay valid, and the
/// graph's own list of nodes is in order again after `finish`.
///
///     Editor editor(graph);
///     editor.for_each_node([&](const Node& node) {
///       const Node* before = editor.producer(node.inputs[0]);
///       if (is_negation(node) && before && is_negation(*before)) {
///         editor.replace_uses(node.outputs[0], before->inputs[0]);
///       }
///     });
///     editor.finish();
class Editor {
 public:
  explicit Editor(Graph& graph);

  /// Values may be added to it directly, but nodes change only through the editor.
  Graph& graph() const { return graph_; }

  /// Null for an input, a constant and `no_value`.
  const Node* producer(ValueId id) const;
  /// Null also unless the value has just one use.
  const Node* private_producer(ValueId id) const { return uses(id) == 1 ? producer(id) : nullptr; }
  /// How often the value is a node's operand or the graph's output.
  int uses(ValueId id) const { return is_indexed(id) ? usages_[id].uses : 0; }
  /// Each node that reads the value, once.
  std::vector<const Node*> users(ValueId id) const;
  /// Null unless the value has just one use, and that is by a node.
  const Node* only_user(ValueId id) const;
  bool is_output(ValueId id) const { return is_indexed(id) && usages_[id].outputs > 0; }
  /// Nodes run in the order of their positions. An inserted node has that of the node after it.
  int position(const Node& node) const;

  /// Visits the nodes that the editor began with, as they now are, and skips the erased ones.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    for (const Node& node : graph_.nodes) {
      if (!is_erased(node)) visit(node);
    }
  }
  template <class Visit>
  void for_each_node_backwards(const Visit& visit) const {
    for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node) {
      if (!is_erased(*node)) visit(*node);
    }
  }

  /// Adds a node that runs just before `next`, infers its results, and returns the first.
  ValueId insert(const Node& next, const Op& op, List<ValueId> operands, std::string name = {});
  /// Likewise, for a node whose results have been added to the graph.
  const Node& insert(const Node& next, Node node);
  /// Puts `other` in a node's place. It may also take over results of other nodes, which are then
  /// erased. Any result of `node` that it does not give must be unused.
  void replace(const Node& node, Node other);
  /// Gives a node another operator and other operands. It keeps its results and its name.
  void replace(const Node& node, Op op, std::vector<ValueId> inputs);
  /// Gives a node other operands.
  void set_inputs(const Node& node, std::vector<ValueId> inputs);
  /// Makes every node and output that has `from` have `to`, but for the node that computes `to`.
  void replace_uses(ValueId from, ValueId to);
  /// The same for several values, with nothing erased until all have their new uses. A `to` may be
  /// the `from` of an earlier entry.
  void replace_uses(const std::vector<Replacement>& replacements);

  /// Ends the editing, and frees the constants that nothing uses.
  void finish();
  /// Finishes and starts anew, which costs nothing if nothing was changed.
  void restart();

 private:
  struct Usage {
    int producer = -1;
    int uses = 0;
    int outputs = 0;
    int last_read = -1;  // in `reads_`
  };
  /// A place where a value is or once was used, and the entry before it for that value.
  struct Read {
    int node;  // or `graph_output`
    int slot;  // among the node's operands, or the graph's outputs
    int previous;
  };
  static constexpr int graph_output = -1;
  struct Inserted {
    Node node;
    int next;
  };

  static bool is_erased(const Node& node) { return node.outputs.empty(); }
  bool is_indexed(ValueId id) const { return id != no_value && id < std::ssize(usages_); }
  void index_graph();
  Node& node_at(int index) const;
  int index_of(const Node& node) const;
  bool is_needed(const Node& node) const;
  /// Null unless the place still has the value.
  ValueId* place_of(const Read& read, ValueId id) const;
  void add_read(ValueId id, int node, int slot);
  void link(int index);
  /// Gives `to` the uses of `from`, and notes each in `released`.
  void move_uses(ValueId from, ValueId to, std::vector<ValueId>& released);
  /// Takes a use from each value, and erases what is then not needed.
  void release(std::vector<ValueId> values);
  void erase(int index, std::vector<ValueId>& released);

  Graph& graph_;
  // Their indices follow those of the graph's nodes.
  mutable std::deque<Inserted> inserted_;
  std::unordered_map<const Node*, int> inserted_indices_;
  std::vector<Usage> usages_;  // by value
  std::vector<Read> reads_;
  bool has_changed_ = false;
};

}  // namespace junco::ir
