#include "graph/editor.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {

Editor::Editor(Graph& graph) : graph_(graph) { index_graph(); }

void Editor::index_graph() {
  usages_.assign(graph_.values.size(), {});
  reads_.reserve(2 * graph_.nodes.size());
  for (int slot = 0; slot < std::ssize(graph_.outputs); ++slot) {
    add_read(graph_.outputs[slot].value, graph_output, slot);
  }
  bool has_dead_nodes = false;
  for (int index = static_cast<int>(graph_.nodes.size()); index-- > 0;) {
    if (is_needed(graph_.nodes[index])) {
      link(index);
    } else {
      graph_.nodes[index].outputs.clear();
      has_dead_nodes = true;
    }
  }
  has_changed_ = has_dead_nodes;
}

void Editor::restart() {
  if (!has_changed_) return;
  finish();
  inserted_.clear();
  inserted_indices_.clear();
  reads_.clear();
  index_graph();
}

Node& Editor::node_at(int index) const {
  const auto own = std::ssize(graph_.nodes);
  return index < own ? graph_.nodes[index] : inserted_[index - own].node;
}

int Editor::index_of(const Node& node) const {
  const Node* first = graph_.nodes.data();
  const bool is_own = !std::less()(&node, first) && std::less()(&node, first + graph_.nodes.size());
  return is_own ? static_cast<int>(&node - first) : inserted_indices_.at(&node);
}

int Editor::position(const Node& node) const {
  const auto own = std::ssize(graph_.nodes);
  int index = index_of(node);
  while (index >= own) index = inserted_[index - own].next;
  return index;
}

bool Editor::is_needed(const Node& node) const {
  return std::ranges::any_of(node.outputs,
                             [&](ValueId id) { return uses(id) > 0 && !graph_.constant(id); });
}

const Node* Editor::producer(ValueId id) const {
  // A reader that finds a result to be constant may leave its node in the graph.
  const bool is_computed = is_indexed(id) && usages_[id].producer >= 0 && !graph_.constant(id);
  return is_computed ? &node_at(usages_[id].producer) : nullptr;
}

ValueId* Editor::place_of(const Read& read, ValueId id) const {
  ValueId* place = nullptr;
  if (read.node == graph_output) {
    place = &graph_.outputs[read.slot].value;
  } else if (Node& node = node_at(read.node);
             !is_erased(node) && read.slot < std::ssize(node.inputs)) {
    place = &node.inputs[read.slot];
  }
  return place != nullptr && *place == id ? place : nullptr;
}

std::vector<const Node*> Editor::users(ValueId id) const {
  std::vector<int> indices;
  for (int at = is_indexed(id) ? usages_[id].last_read : -1; at >= 0; at = reads_[at].previous) {
    const Read& read = reads_[at];
    if (read.node != graph_output && place_of(read, id) != nullptr) indices.push_back(read.node);
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  std::vector<const Node*> nodes(indices.size());
  std::ranges::transform(indices, nodes.begin(), [&](int index) { return &node_at(index); });
  return nodes;
}

const Node* Editor::only_user(ValueId id) const {
  return uses(id) == 1 && !is_output(id) ? users(id).front() : nullptr;
}

void Editor::add_read(ValueId id, int node, int slot) {
  if (id == no_value) return;
  Usage& usage = usages_[id];
  ++usage.uses;
  if (node == graph_output) ++usage.outputs;
  reads_.push_back({node, slot, std::exchange(usage.last_read, static_cast<int>(reads_.size()))});
}

void Editor::link(int index) {
  has_changed_ = true;
  usages_.resize(graph_.values.size());
  const Node& node = node_at(index);
  for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
    add_read(node.inputs[slot], index, slot);
  }
  for (const ValueId id : node.outputs) usages_[id].producer = index;
}

void Editor::erase(int index, std::vector<ValueId>& released) {
  Node& node = node_at(index);
  for (const ValueId id : std::exchange(node.outputs, {})) {
    if (usages_[id].producer == index) usages_[id].producer = -1;
  }
  released.insert(released.end(), node.inputs.begin(), node.inputs.end());
}

void Editor::release(std::vector<ValueId> values) {
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    if (id == no_value || --usages_[id].uses > 0) continue;
    const int index = usages_[id].producer;
    if (index >= 0 && !is_needed(node_at(index))) erase(index, values);
  }
}

ValueId Editor::insert(const Node& next, const Op& op, List<ValueId> operands, std::string name) {
  count_node();
  Node node{op, {operands.begin(), operands.end()}, {}, std::move(name)};
  const ops::Types types = with_context<InvalidModel>(
      [&] { return describe(node); }, [&] { return ops::infer(op, operands_of(graph_, node)); });
  for (const TensorType& type : types) node.outputs.push_back(graph_.add_value(type));
  return insert(next, std::move(node)).outputs.front();
}

const Node& Editor::insert(const Node& next, Node node) {
  const auto index = static_cast<int>(graph_.nodes.size() + inserted_.size());
  inserted_.push_back({std::move(node), index_of(next)});
  inserted_indices_[&inserted_.back().node] = index;
  link(index);
  return inserted_.back().node;
}

void Editor::replace(const Node& node, Node other) {
  const int index = index_of(node);
  std::vector<ValueId> released;
  erase(index, released);
  for (const ValueId id : other.outputs) {
    if (is_indexed(id) && usages_[id].producer >= 0) erase(usages_[id].producer, released);
  }
  node_at(index) = std::move(other);
  link(index);
  release(std::move(released));
}

void Editor::replace(const Node& node, Op op, std::vector<ValueId> inputs) {
  node_at(index_of(node)).op = std::move(op);
  set_inputs(node, std::move(inputs));
}

void Editor::set_inputs(const Node& node, std::vector<ValueId> inputs) {
  const int index = index_of(node);
  node_at(index).inputs.swap(inputs);
  link(index);
  release(std::move(inputs));
}

void Editor::move_uses(ValueId from, ValueId to, std::vector<ValueId>& released) {
  if (from == to) return;
  has_changed_ = true;
  usages_.resize(graph_.values.size());
  for (int at = std::exchange(usages_[from].last_read, -1); at >= 0;) {
    const Read read = reads_[at];
    at = read.previous;
    ValueId* place = place_of(read, from);
    if (place == nullptr) continue;
    if (read.node != graph_output && read.node == usages_[to].producer) {
      reads_.push_back({read.node, read.slot, usages_[from].last_read});
      usages_[from].last_read = static_cast<int>(reads_.size()) - 1;
      continue;
    }
    *place = to;
    add_read(to, read.node, read.slot);
    released.push_back(from);
  }
  usages_[from].outputs = 0;
}

void Editor::replace_uses(ValueId from, ValueId to) {
  std::vector<ValueId> released;
  move_uses(from, to, released);
  release(std::move(released));
}

void Editor::replace_uses(const std::vector<Replacement>& replacements) {
  std::vector<ValueId> released;
  for (auto entry = replacements.rbegin(); entry != replacements.rend(); ++entry) {
    move_uses(entry->from, entry->to, released);
  }
  release(std::move(released));
}

void Editor::finish() {
  const auto own = static_cast<int>(graph_.nodes.size());
  for (int index = own + static_cast<int>(inserted_.size()); index-- > 0;) {
    if (is_erased(node_at(index)) || is_needed(node_at(index))) continue;
    std::vector<ValueId> released;
    erase(index, released);
    release(std::move(released));
  }
  for (ValueId id = 0; id < std::ssize(graph_.values); ++id) {
    if (graph_.values[id].constant && uses(id) == 0) graph_.values[id].constant = {};
  }
  if (inserted_.empty()) return static_cast<void>(std::erase_if(graph_.nodes, is_erased));

  std::vector<std::vector<int>> before(own + inserted_.size());
  for (int i = 0; i < std::ssize(inserted_); ++i) before[inserted_[i].next].push_back(own + i);
  // From the last node to the first, so that a stack gives the order.
  std::vector<Node> nodes;
  nodes.reserve(before.size());
  std::vector<int> open;
  for (int last = own; last-- > 0;) {
    for (open = {last}; !open.empty();) {
      const int index = open.back();
      open.pop_back();
      if (!is_erased(node_at(index))) nodes.push_back(std::move(node_at(index)));
      open.insert(open.end(), before[index].begin(), before[index].end());
    }
  }
  std::ranges::reverse(nodes);
  graph_.nodes = std::move(nodes);
}

}  // namespace junco::ir
