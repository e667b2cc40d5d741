#include "ops/support/arguments.hpp"
#include "passes/fuse/fusion.hpp"
#include "passes/fuse/moves.hpp"

// `Concat(x[:i], y, x[i + 1:])` is how a loop writes row `i` of `x`. As written, the sizes of its
// parts change with each turn. As a copy of `x`, and then one of `y` into a view, only an offset
// does.

namespace junco::passes {
namespace {

/// The elements of a value that is a view, dense or not.
std::optional<ir::View> viewed(const ir::Graph& graph, ir::ValueId id) {
  if (!graph.values[id].view) return {};
  ir::View view = *graph.values[id].view;
  if (view.axes.empty()) view.axes = ir::dense_axes(ir::dims_of(graph, id));
  return view;
}

/// The part of `buffer` that has `count` of its indices along `axis`, from `start` on.
ir::View part_of(const ir::Graph& graph, ir::ValueId buffer, int axis, const ir::Dim& start,
                 const ir::Dim& count) {
  std::vector<ir::Walk> axes = ir::dense_axes(ir::dims_of(graph, buffer));
  const ir::Dim stride = axes[axis][0].stride;
  axes[axis] = count == 1 ? ir::Walk() : ir::Walk{{count, stride}};
  return {buffer, start * stride, std::move(axes)};
}

bool are_same(const std::optional<ir::View>& a, const ir::View& b) {
  return a && a->buffer == b.buffer && a->offset == b.offset && a->axes == b.axes;
}

void fuse_splice(const Fuser& fuser, const ir::Node& concat) {
  ir::Graph& graph = fuser.graph;
  const ir::ValueId result = concat.outputs[0];
  const ir::Dims dims = ir::dims_of(graph, result);
  const int axis = ops::resolve_axis(concat.op.as<Concat>()->axis, static_cast<int>(dims.size()));
  const auto count = [&](std::size_t i) { return ir::dims_of(graph, concat.inputs[i])[axis]; };
  const std::optional<ir::View> head = viewed(graph, concat.inputs[0]);
  if (!head || count(0).is_constant() || count(1) == 0 || graph.values[result].view) return;
  const ir::ValueId whole = head->buffer;
  const ir::ValueId middle = concat.inputs[1];
  if (ir::dims_of(graph, whole) != dims || graph.type(whole).dtype != graph.type(result).dtype ||
      ir::home_of(graph, middle).buffer == result ||
      !are_same(head, part_of(graph, whole, axis, 0, count(0))) ||
      !are_same(viewed(graph, concat.inputs[2]),
                part_of(graph, whole, axis, count(0) + count(1), count(2)))) {
    return;
  }
  const ir::ValueId place =
      add_view(graph, ir::dims_of(graph, middle), part_of(graph, result, axis, count(0), count(1)),
               fuser.symbols);
  fuser.editor.replace(concat, {.op = ir::composite(ir::Copy{}),
                                .inputs = {whole, middle},
                                .outputs = {result, place},
                                .name = ir::describe(concat),
                                .backend = concat.backend});
}

}  // namespace

void fuse_splices(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<Concat>() && node.inputs.size() == 3 &&
        fuser.takes(Fusion::strided_copy, node)) {
      fuse_splice(fuser, node);
    }
  });
}

}  // namespace junco::passes
