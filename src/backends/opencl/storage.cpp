#include "backends/opencl/storage.hpp"

#include <algorithm>

namespace junco::backends::opencl {
namespace {

/// A few numbers are often scales or statistics, which need their range and cost nothing.
constexpr std::int64_t least_halved_elements = 16;

}  // namespace

void Storage::halve_inner_values(ir::Graph& graph, std::span<const ir::Node> nodes,
                                 std::vector<int> uses) {
  const auto forget_uses = [&](const ir::Node& node) {
    for (const ir::ValueId id : node.inputs) {
      if (id != ir::no_value) --uses[id];
    }
  };
  std::ranges::for_each(nodes, forget_uses);
  // The host would read a view of another type as float32's bytes.
  for (const ir::Node& node : graph.nodes) {
    if (node.is_view && graph.type(node.outputs[0]).dtype == DType::f32) forget_uses(node);
  }
  std::vector<bool> is_used_elsewhere(homes_.size());
  for (std::size_t id = 0; id < uses.size(); ++id) {
    if (uses[id] > 0) is_used_elsewhere[homes_[id].owner] = true;
  }

  twins_.assign(homes_.size(), ir::no_value);
  for (const ir::Node& node : nodes) {
    const ir::ValueId id = node.outputs[0];
    const TensorType type = graph.type(id);
    if (type.dtype == DType::f32 && !is_used_elsewhere[id] &&
        type.shape.elements() >= least_halved_elements) {
      twins_[id] = graph.add_value({DType::f16, type.shape});
    }
  }
}

Stored Storage::find(ir::ValueId id) const {
  const auto [owner, offset] = homes_[id];
  const TensorType& type = graph_.type(id);
  if (graph_.constant(owner) != nullptr) return {owner, offset, type};
  if (twins_.empty() || twins_[owner] == ir::no_value) return {id, 0, type};
  return {twins_[owner], offset / 2, {DType::f16, type.shape}};
}

}  // namespace junco::backends::opencl
