#include <algorithm>
#include <deque>

#include "arm_compute/graph/nodes/Nodes.h"
#include "arm_compute/src/graph/fragment.hpp"

// Nodes, edges and the ways to walk them.

namespace arm_compute::graph {
namespace {

void require_port(const INode& node, const char* side, size_t index, size_t count) {
  if (index < count) return;
  throw std::runtime_error(fmt::format("{} has no {} {}", title_of(node), side, index));
}

/// Takes the nodes whose inputs are all there: the newest of them, or the oldest.
std::vector<NodeID> sorted_nodes(const Graph& graph, bool takes_newest) {
  std::vector<size_t> missing(graph.nodes().size());
  std::deque<NodeID> ready;
  for (const auto& node : graph.nodes()) {
    if (!node) continue;
    missing[node->id()] = get_driver_nodes(*node).size();
    if (missing[node->id()] == 0) ready.push_back(node->id());
  }
  std::vector<NodeID> order;
  while (!ready.empty()) {
    order.push_back(ready.front());
    ready.pop_front();
    for (const NodeIdxPair reader : get_driving_nodes(*graph.node(order.back()))) {
      if (--missing[reader.node_id] > 0) continue;
      ready.insert(takes_newest ? ready.begin() : ready.end(), reader.node_id);
    }
  }
  for (NodeID id = 0; id < missing.size(); ++id) {
    if (missing[id] == 0) continue;
    throw std::runtime_error(title_of(*graph.node(id)) + " is on a cycle, or comes after one");
  }
  return order;
}

}  // namespace

EdgeID INode::input_edge_id(size_t index) const {
  require_port(*this, "input", index, num_inputs());
  return input_edges_[index];
}

Edge* INode::input_edge(size_t index) const {
  require(graph_ != nullptr, "the node is in no graph");
  return graph_->edge(input_edge_id(index));
}

Tensor* INode::input(size_t index) const {
  const Edge* edge = input_edge(index);
  return edge != nullptr ? edge->tensor() : nullptr;
}

TensorID INode::input_id(size_t index) const {
  const Tensor* tensor = input(index);
  return tensor != nullptr ? tensor->id() : NullTensorID;
}

TensorID INode::output_id(size_t index) const {
  require_port(*this, "output", index, num_outputs());
  return outputs_[index];
}

Tensor* INode::output(size_t index) const {
  require(graph_ != nullptr, "the node is in no graph");
  return graph_->tensor(output_id(index));
}

NodeID Graph::adopt(std::unique_ptr<INode> node) {
  const std::lock_guard lock(mutex_);
  node->graph_ = this;
  node->id_ = static_cast<NodeID>(nodes_.size());
  for (TensorID& output : node->outputs_) {
    output = static_cast<TensorID>(tensors_.size());
    tensors_.push_back(std::make_unique<Tensor>(output, TensorDescriptor()));
  }
  if (node->num_inputs() == 0) node->forward_descriptors();
  nodes_by_type_[node->type()].push_back(node->id_);
  return nodes_.emplace_back(std::move(node))->id_;
}

EdgeID Graph::add_connection(NodeID source, size_t output, NodeID sink, size_t input) {
  const std::lock_guard lock(mutex_);
  INode* producer = node(source);
  INode* consumer = node(sink);
  require(producer != nullptr && consumer != nullptr, "graph \"{}\" has no node {}", name_,
          producer != nullptr ? sink : source);
  Tensor* carried = producer->output(output);
  if (consumer->input(input) == carried) return consumer->input_edge_id(input);
  remove_connection(consumer->input_edge_id(input));

  const auto id = static_cast<EdgeID>(edges_.size());
  edges_.push_back(std::make_unique<Edge>(id, producer, output, consumer, input, carried));
  producer->output_edges_.insert(id);
  consumer->input_edges_[input] = id;
  carried->bind_edge(id);
  consumer->forward_descriptors();
  return id;
}

bool Graph::remove_connection(EdgeID id) {
  if (id >= edges_.size()) return false;
  if (const std::unique_ptr<Edge> removed = std::move(edges_[id])) {
    removed->tensor()->unbind_edge(id);
    removed->producer()->output_edges_.erase(id);
    removed->consumer()->input_edges_[removed->consumer_idx()] = EmptyEdgeID;
  }
  return true;
}

bool Graph::remove_node(NodeID id) {
  if (id >= nodes_.size()) return false;
  if (const std::unique_ptr<INode> removed = std::move(nodes_[id])) {
    for (const EdgeID edge_id : removed->input_edges_) remove_connection(edge_id);
    while (!removed->output_edges_.empty()) remove_connection(*removed->output_edges_.begin());
    std::erase(nodes_by_type_[removed->type()], id);
  }
  return true;
}

TensorDescriptor get_tensor_descriptor(const Graph& graph, TensorID id) {
  const Tensor* tensor = graph.tensor(id);
  return tensor != nullptr ? tensor->desc() : TensorDescriptor();
}

std::vector<NodeIdxPair> get_driving_nodes(const INode& node) {
  std::vector<NodeIdxPair> readers;
  for (const EdgeID id : node.output_edges()) {
    const Edge& edge = *node.graph()->edge(id);
    readers.push_back({edge.consumer_id(), edge.consumer_idx()});
  }
  return readers;
}

std::vector<NodeIdxPair> get_driver_nodes(const INode& node) {
  std::vector<NodeIdxPair> writers;
  for (size_t i = 0; i < node.num_inputs(); ++i) {
    const Edge* edge = node.input_edge(i);
    if (edge != nullptr) writers.push_back({edge->producer_id(), edge->producer_idx()});
  }
  return writers;
}

std::vector<NodeID> bfs(Graph& graph) { return sorted_nodes(graph, false); }
std::vector<NodeID> dfs(Graph& graph) { return sorted_nodes(graph, true); }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define JUNCO_ACL_VISIT(Node) \
  void DefaultNodeVisitor::visit(Node& node) { default_visit(node); }
// NOLINTEND(bugprone-macro-parentheses)
JUNCO_ACL_VISITED_NODES(JUNCO_ACL_VISIT)
#undef JUNCO_ACL_VISIT

}  // namespace arm_compute::graph
