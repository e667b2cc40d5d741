#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "arm_compute/graph/INodeVisitor.h"
#include "arm_compute/graph/LayerDescriptors.h"
#include "arm_compute/graph/Tensor.h"

namespace arm_compute {
namespace graph {

class Edge;
class Graph;
struct RecipeCall;

/// A layer in a graph. Its shapes, its checks and its arithmetic are those of a function's recipe.
class INode {
 public:
  virtual ~INode() = default;
  INode(const INode&) = delete;
  INode& operator=(const INode&) = delete;

  virtual NodeType type() const = 0;
  virtual void accept(INodeVisitor& visitor) = 0;

  /// Whether it can run with its tensors as they are described. An error names the node.
  Status validate() const;
  /// What an output is for the present inputs. Throws if they do not suit the node.
  TensorDescriptor configure_output(size_t index) const;
  /// Describes all outputs so. If the inputs do not suit, it empties them and returns false.
  bool forward_descriptors();

  NodeID id() const { return id_; }
  Graph* graph() { return graph_; }
  const Graph* graph() const { return graph_; }
  std::string name() const { return parameters_.name; }
  NodeParams common_node_params() const { return parameters_; }
  void set_common_node_parameters(NodeParams parameters) { parameters_ = std::move(parameters); }

  // A graph runs on the one target that `finalize` is given, and assigns to every node.
  Target requested_target() const { return parameters_.target; }
  void set_requested_target(Target target) { parameters_.target = target; }
  Target assigned_target() const { return assigned_target_; }
  void set_assigned_target(Target target) { assigned_target_ = target; }

  // An input that is not connected has no edge and no tensor. An index out of range throws.
  size_t num_inputs() const { return input_edges_.size(); }
  const std::vector<EdgeID>& input_edges() const { return input_edges_; }
  EdgeID input_edge_id(size_t index) const;
  Edge* input_edge(size_t index) const;
  TensorID input_id(size_t index) const;
  Tensor* input(size_t index) const;

  size_t num_outputs() const { return outputs_.size(); }
  const std::vector<TensorID>& outputs() const { return outputs_; }
  const std::set<EdgeID>& output_edges() const { return output_edges_; }
  TensorID output_id(size_t index) const;
  Tensor* output(size_t index) const;

  // These two are Junco's own.
  virtual void follow_recipe(const RecipeCall& call) const = 0;
  /// As much of an output as the node settles. The recipe fills in what is empty or unknown.
  virtual TensorDescriptor asked_of(size_t /*output*/) const { return asked_; }

 protected:
  INode(size_t inputs, size_t outputs, const QuantizationInfo& quantization)
      : asked_({}, DataType::UNKNOWN, quantization, DataLayout::UNKNOWN),
        input_edges_(inputs, EmptyEdgeID),
        outputs_(outputs, NullTensorID) {}

  TensorDescriptor asked_;

 private:
  friend class Graph;

  Graph* graph_ = nullptr;
  NodeID id_ = EmptyNodeID;
  NodeParams parameters_ = {"", Target::UNSPECIFIED};
  Target assigned_target_ = Target::UNSPECIFIED;
  std::vector<EdgeID> input_edges_;
  std::vector<TensorID> outputs_;
  std::set<EdgeID> output_edges_;
};

/// The base of the node class `Self`.
template <class Self, NodeType kind>
class NodeOf : public INode {
 public:
  static constexpr NodeType node_type = kind;
  NodeType type() const override { return kind; }
  void accept(INodeVisitor& visitor) override { visitor.visit(static_cast<Self&>(*this)); }

 protected:
  /// An empty `quantization` leaves that of the outputs to the recipe.
  explicit NodeOf(size_t inputs = 1, size_t outputs = 1, const QuantizationInfo& quantization = {})
      : INode(inputs, outputs, quantization) {}
};

template <class Self, NodeType kind>
constexpr NodeType NodeOf<Self, kind>::node_type;

}  // namespace graph
}  // namespace arm_compute
