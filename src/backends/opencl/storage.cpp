#include "backends/opencl/storage.hpp"

#include "graph/view.hpp"

namespace junco::backends::opencl {
namespace {

/// A few numbers are often scales or statistics, which need their range and cost nothing.
constexpr std::int64_t least_halved_elements = 16;

}  // namespace

void halve_inner_values(ir::Graph& graph, int backend) {
  std::vector<bool> needs_float32(graph.values.size());
  for (const ir::Port& output : graph.outputs) {
    needs_float32[ir::home_of(graph, output.value).buffer] = true;
  }
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.inputs) {
      // A view of another type reads float32's bytes.
      if (id != ir::no_value && (node.backend != backend || graph.type(id).dtype != DType::f32)) {
        needs_float32[ir::home_of(graph, id).buffer] = true;
      }
    }
  }
  for (const ir::Node& node : graph.nodes) {
    const ir::ValueId id = ir::home_of(graph, node.outputs[0]).buffer;
    const TensorType type = graph.type(id);
    if (node.backend == backend && type.dtype == DType::f32 && !needs_float32[id] &&
        type.shape.elements() >= least_halved_elements) {
      const ir::ValueId halves = graph.add_value({DType::f16, type.shape});
      graph.values[id].view = std::make_shared<const ir::View>(ir::View{halves});
    }
  }
}

Stored find_stored(const ir::Graph& graph, ir::ValueId id) {
  const ir::View home = ir::home_of(graph, id);
  const DType stored = graph.type(home.buffer).dtype;
  const std::size_t offset = home.offset.value() * size_of(stored);
  const TensorType& type = graph.type(id);
  if (graph.constant(home.buffer) != nullptr) return {home.buffer, offset, type};
  if (size_of(stored) == size_of(type.dtype)) return {id, 0, type};
  return {home.buffer, offset, {DType::f16, type.shape}};
}

}  // namespace junco::backends::opencl
