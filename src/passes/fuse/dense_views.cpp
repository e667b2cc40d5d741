#include "passes/fuse/fusion.hpp"
#include "passes/fuse/moves.hpp"

namespace junco::passes {
namespace {

/// For the operators that may compute, and here do nothing.
bool changes_no_byte(const ir::Graph& graph, const ir::Node& node) {
  if (node.op.as<Reinterpret>()) return true;
  if (!ops::is_one_of<Quantize, Cast, Concat, Pad>(node.op)) return false;
  const TensorType& from = graph.type(node.inputs[0]);
  // Requantizing passes through a float32, which holds no wider integer exactly.
  if (node.op.as<Quantize>() && size_of(from.dtype) > 2) return false;
  return from.encoding() == graph.type(node.outputs[0]).encoding() &&
         ir::dims_of(graph, node.inputs[0]) == ir::dims_of(graph, node.outputs[0]);
}

/// The element of the input at which the result starts, if the result is a run of its bytes.
std::optional<ir::Dim> start_of_run(const ir::Graph& graph, const ir::Node& node,
                                    ir::Symbols& symbols) {
  if (changes_no_byte(graph, node)) return 0;
  if (!only_moves(graph, node) || graph.type(node.outputs[0]).shape.elements() == 0) return {};
  const auto result = moved(elements_of(graph, node.inputs[0]), graph, node, symbols);
  return result && ir::is_dense(result->walk) ? std::optional(result->offset) : std::nullopt;
}

}  // namespace

void make_dense_views(ir::Graph& graph, ir::Symbols& symbols) {
  for (ir::Node& node : graph.nodes) {
    const std::optional<ir::Dim> start = start_of_run(graph, node, symbols);
    if (!start) continue;
    node.is_view = true;
    graph.values[node.outputs[0]].view =
        std::make_shared<const ir::View>(ir::View{node.inputs[0], *start});
  }
}

}  // namespace junco::passes
