#pragma once

#include <string>
#include <utility>

#include "arm_compute/graph/GraphManager.h"

namespace arm_compute {
namespace graph {
namespace frontend {

// Programs name these with `using namespace arm_compute::graph::frontend` alone.
using graph::ActivationLayerInfo;
using graph::ConvolutionMethod;
using graph::DataLayout;
using graph::DataLayoutDimension;
using graph::DataType;
using graph::DepthwiseConvolutionMethod;
using graph::DimensionRoundingType;
using graph::EltwiseOperation;
using graph::FastMathHint;
using graph::FullyConnectedLayerInfo;
using graph::GraphConfig;
using graph::InterpolationPolicy;
using graph::NormalizationLayerInfo;
using graph::NormType;
using graph::PadStrideInfo;
using graph::PermutationVector;
using graph::PoolingLayerInfo;
using graph::PoolingType;
using graph::Size2D;
using graph::Target;
using graph::TensorDescriptor;
using graph::TensorShape;

/// What the layers that are added next will get.
struct StreamHints {
  Target target_hint = Target::UNSPECIFIED;
  ConvolutionMethod convolution_method_hint = ConvolutionMethod::Default;
  DepthwiseConvolutionMethod depthwise_convolution_method_hint =
      DepthwiseConvolutionMethod::Default;
  FastMathHint fast_math_hint = FastMathHint::Disabled;
};

class IStream;

class ILayer {
 public:
  virtual ~ILayer() = default;
  /// Adds nodes to the stream's graph, and returns the one that is to be its tail.
  virtual NodeID create_layer(IStream& stream) = 0;

  const std::string& name() const { return name_; }
  ILayer& set_name(std::string name) {
    name_ = std::move(name);
    return *this;
  }

 private:
  std::string name_;
};

/// A place in a graph: the tail node, whose first output the next layer reads.
class IStream {
 public:
  virtual ~IStream() = default;
  virtual void add_layer(ILayer& layer) { tail_ = layer.create_layer(*this); }
  virtual Graph& graph() = 0;
  virtual const Graph& graph() const = 0;

  NodeID tail_node() const { return tail_; }
  void forward_tail(NodeID node) {
    if (node != EmptyNodeID) tail_ = node;
  }
  StreamHints& hints() { return hints_; }

 private:
  StreamHints hints_;
  NodeID tail_ = EmptyNodeID;
};

/// Owns a graph and its model.
class Stream final : public IStream {
 public:
  Stream(size_t id, std::string name) : graph_(static_cast<GraphID>(id), std::move(name)) {}

  // See GraphManager.
  void finalize(Target target, const GraphConfig& config);
  void run() { manager_.execute_graph(graph_); }

  Graph& graph() override { return graph_; }
  const Graph& graph() const override { return graph_; }

 private:
  Graph graph_;
  GraphManager manager_;
};

/// A branch, which starts with the tail and the hints of another stream.
class SubStream final : public IStream {
 public:
  SubStream(IStream& parent) : IStream(parent), graph_(&parent.graph()) {}

  Graph& graph() override { return *graph_; }
  const Graph& graph() const override { return *graph_; }

 private:
  Graph* graph_;
};

inline IStream& operator<<(IStream& stream, ILayer& layer) {
  stream.add_layer(layer);
  return stream;
}
inline IStream& operator<<(IStream& stream, ILayer&& layer) { return stream << layer; }

inline IStream& operator<<(IStream& stream, Target hint) {
  stream.hints().target_hint = hint;
  return stream;
}
inline IStream& operator<<(IStream& stream, ConvolutionMethod hint) {
  stream.hints().convolution_method_hint = hint;
  return stream;
}
inline IStream& operator<<(IStream& stream, DepthwiseConvolutionMethod hint) {
  stream.hints().depthwise_convolution_method_hint = hint;
  return stream;
}
inline IStream& operator<<(IStream& stream, FastMathHint hint) {
  stream.hints().fast_math_hint = hint;
  return stream;
}

}  // namespace frontend
}  // namespace graph
}  // namespace arm_compute
