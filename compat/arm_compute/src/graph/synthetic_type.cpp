#include <algorithm>

#include "arm_compute/graph/mutators/GraphMutators.h"
#include "arm_compute/graph/nodes/Nodes.h"
#include "arm_compute/src/graph/fragment.hpp"

namespace arm_compute::graph {
namespace {

/// Its readers then read its first input.
void bypass(Graph& graph, NodeID id) {
  const INode& node = *graph.node(id);
  if (node.input(0) == nullptr) return;
  const NodeIdxPair source = get_driver_nodes(node)[0];
  if (node.output(0)->accessor() != nullptr)
    node.input(0)->set_accessor(node.output(0)->extract_accessor());
  for (const NodeIdxPair reader : get_driving_nodes(node)) {
    graph.add_connection(source.node_id, source.index, reader.node_id, reader.index);
  }
  graph.remove_node(id);
}

bool has_bias(const INode& node) {
  using enum NodeType;
  const auto products = {ConvolutionLayer, DepthwiseConvolutionLayer, DeconvolutionLayer,
                         FullyConnectedLayer};
  return std::ranges::count(products, node.type()) > 0 && node.input(2) != nullptr;
}

/// For the outputs of `node`, in a type whose least value is `lowest`.
QuantizationInfo made_up_quantization(const INode& node, int32_t lowest) {
  const Activation function =
      node.type() == NodeType::ActivationLayer
          ? static_cast<const ActivationLayerNode&>(node).activation_info().activation()
          : Activation::IDENTITY;
  if (node.type() == NodeType::SoftmaxLayer || function == Activation::LOGISTIC)
    return {1.0F / 256, lowest};
  if (function == Activation::TANH) return {1.0F / 128, lowest + 128};
  return {0.125F, lowest + 118};
}

}  // namespace

SyntheticDataTypeMutator::SyntheticDataTypeMutator(DataType type) : type_(type) {
  require(type == DataType::QASYMM8 || type == DataType::QASYMM8_SIGNED,
          "a synthetic type must be QASYMM8 or QASYMM8_SIGNED, not {}",
          string_from_data_type(type));
}

void SyntheticDataTypeMutator::mutate(Graph& graph) {
  for (const NodeType type :
       {NodeType::DetectionOutputLayer, NodeType::NormalizationLayer, NodeType::PriorBoxLayer}) {
    if (!graph.nodes(type).empty()) return;
  }
  for (const NodeID id : std::vector(graph.nodes(NodeType::BatchNormalizationLayer)))
    bypass(graph, id);
  for (const NodeID id : dfs(graph)) {
    const INode& node = *graph.node(id);
    for (const TensorID output : node.outputs()) {
      TensorDescriptor& descriptor = graph.tensor(output)->desc();
      if (!is_data_type_float(descriptor.data_type) &&
          !is_data_type_quantized(descriptor.data_type))
        continue;
      descriptor.data_type = type_;
      descriptor.quant_info = made_up_quantization(node, type_ == DataType::QASYMM8 ? 0 : -128);
    }
    if (has_bias(node)) node.input(2)->desc().data_type = DataType::S32;
  }
}

}  // namespace arm_compute::graph
