#pragma once

// The nodes that have an overload of `visit`. Any other is visited as an INode.
// clang-format off
#define JUNCO_ACL_VISITED_NODES(X)                                                               \
  X(INode) X(ActivationLayerNode) X(BatchNormalizationLayerNode) X(ConcatenateLayerNode)         \
  X(ConstNode) X(ConvolutionLayerNode) X(DepthwiseConvolutionLayerNode)                          \
  X(DequantizationLayerNode) X(DetectionOutputLayerNode) X(DetectionPostProcessLayerNode)        \
  X(EltwiseLayerNode) X(FlattenLayerNode) X(FullyConnectedLayerNode)                             \
  X(FusedConvolutionBatchNormalizationNode) X(FusedDepthwiseConvolutionBatchNormalizationNode)   \
  X(InputNode) X(NormalizationLayerNode) X(OutputNode) X(PermuteLayerNode) X(PReluLayerNode)     \
  X(PoolingLayerNode) X(PrintLayerNode) X(PriorBoxLayerNode) X(QuantizationLayerNode)            \
  X(ReshapeLayerNode) X(SoftmaxLayerNode) X(SplitLayerNode) X(StackLayerNode)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define JUNCO_ACL_DECLARE(Node) class Node;
#define JUNCO_ACL_PURE_VISIT(Node) virtual void visit(Node& node) = 0;
#define JUNCO_ACL_VISIT(Node) void visit(Node& node) override;
// NOLINTEND(bugprone-macro-parentheses)

namespace arm_compute {
namespace graph {

JUNCO_ACL_VISITED_NODES(JUNCO_ACL_DECLARE)

class INodeVisitor {
 public:
  virtual ~INodeVisitor() = default;
  JUNCO_ACL_VISITED_NODES(JUNCO_ACL_PURE_VISIT)
};

/// Each `visit` that is not overridden calls `default_visit`.
class DefaultNodeVisitor : public INodeVisitor {
 public:
  JUNCO_ACL_VISITED_NODES(JUNCO_ACL_VISIT)
  virtual void default_visit(INode& node) = 0;
};

}  // namespace graph
}  // namespace arm_compute

#undef JUNCO_ACL_DECLARE
#undef JUNCO_ACL_PURE_VISIT
#undef JUNCO_ACL_VISIT
