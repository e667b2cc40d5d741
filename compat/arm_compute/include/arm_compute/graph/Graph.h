#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "arm_compute/graph/INode.h"

namespace arm_compute {
namespace graph {

/// Leads from an output of one node to an input of another.
class Edge final {
 public:
  Edge(EdgeID id, INode* producer, unsigned int output, INode* consumer, unsigned int input,
       Tensor* tensor)
      : id_(id),
        producer_(producer),
        output_(output),
        consumer_(consumer),
        input_(input),
        tensor_(tensor) {}

  EdgeID id() const { return id_; }
  INode* producer() const { return producer_; }
  NodeID producer_id() const { return producer_->id(); }
  unsigned int producer_idx() const { return output_; }
  INode* consumer() const { return consumer_; }
  NodeID consumer_id() const { return consumer_->id(); }
  unsigned int consumer_idx() const { return input_; }
  Tensor* tensor() const { return tensor_; }
  TensorID tensor_id() const { return tensor_->id(); }

 private:
  EdgeID id_;
  INode* producer_;
  unsigned int output_;
  INode* consumer_;
  unsigned int input_;
  Tensor* tensor_;
};

/// Owns nodes, edges and tensors. What is removed leaves a null in its list, so ids never change.
class Graph final {
 public:
  Graph() = default;
  Graph(GraphID id, std::string name) : id_(id), name_(std::move(name)) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  GraphID id() const { return id_; }
  std::string name() const { return name_; }

  template <class Node, class... Arguments>
  NodeID add_node(Arguments&&... arguments) {
    return adopt(std::make_unique<Node>(std::forward<Arguments>(arguments)...));
  }
  /// Replaces any edge that the input has, and describes the sink's outputs anew.
  EdgeID add_connection(NodeID source, size_t output, NodeID sink, size_t input);
  // These return false for an id that the graph never gave.
  bool remove_node(NodeID id);
  bool remove_connection(EdgeID id);

  const std::vector<NodeID>& nodes(NodeType type) { return nodes_by_type_[type]; }
  const std::vector<std::unique_ptr<INode>>& nodes() const { return nodes_; }
  std::vector<std::unique_ptr<INode>>& nodes() { return nodes_; }
  const std::vector<std::unique_ptr<Edge>>& edges() const { return edges_; }
  const std::vector<std::unique_ptr<Tensor>>& tensors() const { return tensors_; }
  std::vector<std::unique_ptr<Tensor>>& tensors() { return tensors_; }

  // Null if there is none such.
  const INode* node(NodeID id) const { return find(nodes_, id); }
  INode* node(NodeID id) { return find(nodes_, id); }
  const Edge* edge(EdgeID id) const { return find(edges_, id); }
  Edge* edge(EdgeID id) { return find(edges_, id); }
  const Tensor* tensor(TensorID id) const { return find(tensors_, id); }
  Tensor* tensor(TensorID id) { return find(tensors_, id); }

 private:
  template <class T>
  static T* find(const std::vector<std::unique_ptr<T>>& list, size_t id) {
    return id < list.size() ? list[id].get() : nullptr;
  }
  NodeID adopt(std::unique_ptr<INode> node);

  GraphID id_ = 0;
  std::string name_;
  std::vector<std::unique_ptr<INode>> nodes_;
  std::vector<std::unique_ptr<Edge>> edges_;
  std::vector<std::unique_ptr<Tensor>> tensors_;
  std::map<NodeType, std::vector<NodeID>> nodes_by_type_;
  std::mutex mutex_;  // held while a node or an edge is added
};

}  // namespace graph
}  // namespace arm_compute
