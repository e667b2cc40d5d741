#include "graph/editor.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {

Editor::Editor(Graph& graph) : graph_(graph), links_(graph.values.size()) {
  reads_.reserve(2 * graph.nodes.size());
  for (const Port& output : graph.outputs) {
    ++links_[output.value].uses;
    ++links_[output.value].outputs;
  }
  for (int index = static_cast<int>(graph.nodes.size()); index-- > 0;) {
    if (is_needed(graph.nodes[index])) {
      link(index);
    } else {
      graph.nodes[index].outputs.clear();
    }
  }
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
  return std::ranges::any_of(node.outputs, [&](ValueId id) { return uses(id) > 0; });
}

const Node* Editor::producer(ValueId id) const {
  return is_indexed(id) && links_[id].producer >= 0 ? &node_at(links_[id].producer) : nullptr;
}

std::vector<const Node*> Editor::users(ValueId id) const {
  std::vector<int> indices;
  for (int read = is_indexed(id) ? links_[id].last_read : -1; read >= 0;) {
    const Node& node = node_at(reads_[read].node);
    if (!is_erased(node) && std::ranges::find(node.inputs, id) != node.inputs.end()) {
      indices.push_back(reads_[read].node);
    }
    read = reads_[read].previous;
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

void Editor::link(int index) {
  links_.resize(graph_.values.size());
  const Node& node = node_at(index);
  for (const ValueId id : node.inputs) {
    if (id == no_value) continue;
    ++links_[id].uses;
    const int previous = std::exchange(links_[id].last_read, static_cast<int>(reads_.size()));
    reads_.push_back({index, previous});
  }
  for (const ValueId id : node.outputs) links_[id].producer = index;
}

void Editor::erase(int index, std::vector<ValueId>& released) {
  Node& node = node_at(index);
  for (const ValueId id : std::exchange(node.outputs, {})) {
    if (links_[id].producer == index) links_[id].producer = -1;
  }
  released.insert(released.end(), node.inputs.begin(), node.inputs.end());
}

void Editor::release(std::vector<ValueId> values) {
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    if (id == no_value || --links_[id].uses > 0) continue;
    const int index = links_[id].producer;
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
    if (producer(id) != nullptr) erase(links_[id].producer, released);
  }
  node_at(index) = std::move(other);
  link(index);
  release(std::move(released));
}

void Editor::set_inputs(const Node& node, std::vector<ValueId> inputs) {
  const int index = index_of(node);
  node_at(index).inputs.swap(inputs);
  link(index);
  release(std::move(inputs));
}

void Editor::replace_uses(ValueId from, ValueId to) {
  links_.resize(graph_.values.size());
  for (const Node* user : users(from)) {
    std::vector<ValueId> inputs = user->inputs;
    std::ranges::replace(inputs, from, to);
    set_inputs(*user, std::move(inputs));
  }
  const int outputs = std::exchange(links_[from].outputs, 0);
  if (outputs == 0) return;
  for (Port& output : graph_.outputs) {
    if (output.value == from) output.value = to;
  }
  links_[to].outputs += outputs;
  links_[to].uses += outputs;
  release(std::vector(outputs, from));
}

void Editor::finish() {
  const auto own = static_cast<int>(graph_.nodes.size());
  for (int index = own + static_cast<int>(inserted_.size()); index-- > own;) {
    std::vector<ValueId> released;
    if (!is_erased(node_at(index)) && !is_needed(node_at(index))) erase(index, released);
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
  for (int last = own; last-- > 0;) {
    for (std::vector<int> open = {last}; !open.empty();) {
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
