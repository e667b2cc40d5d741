#pragma once

#include <vector>

#include "arm_compute/graph/GraphManager.h"

namespace arm_compute {
namespace graph {

/// NEON means the processor, whichever it is. CL needs an OpenCL device.
bool is_target_supported(Target target);
inline Target get_default_target() { return Target::NEON; }
void force_target_to_graph(Graph& graph, Target target);
PassManager create_default_pass_manager(Target target, const GraphConfig& config);

/// Empty if the graph has no such tensor.
TensorDescriptor get_tensor_descriptor(const Graph& graph, TensorID id);
Status set_tensor_accessor(Tensor* tensor, ITensorAccessorUPtr accessor);
/// Gives it a handle with no memory yet, unless it has one.
void configure_tensor(Tensor* tensor);

inline size_t get_dimension_idx(DataLayout layout, DataLayoutDimension dimension) {
  return get_data_layout_dimension_index(layout, dimension);
}
inline size_t get_dimension_size(const TensorDescriptor& tensor, DataLayoutDimension dimension) {
  return tensor.shape[get_dimension_idx(tensor.layout, dimension)];
}

inline bool is_utility_node(INode* node) { return node->type() == NodeType::PrintLayer; }
/// The inputs that the node feeds.
std::vector<NodeIdxPair> get_driving_nodes(const INode& node);
/// The outputs that feed the node.
std::vector<NodeIdxPair> get_driver_nodes(const INode& node);

// The nodes, each after those that feed it: breadth first, and depth first. Both throw for a cycle.
std::vector<NodeID> bfs(Graph& graph);
std::vector<NodeID> dfs(Graph& graph);

}  // namespace graph
}  // namespace arm_compute
