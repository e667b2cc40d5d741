#include "passes/fuse/moves.hpp"

#include "graph/symbolic/rules.hpp"
#include "ops/support/arguments.hpp"

namespace junco::passes {
namespace {

using Axes = std::vector<ir::Walk>;

/// Moves on to `start` along an axis. False if that takes more than a product.
bool advance(Elements& elements, const ir::Walk& axis, const ir::Dim& start) {
  if (start == 0) return true;
  if (axis.size() != 1) return false;
  elements.offset = elements.offset + start * axis[0].stride;
  return true;
}

std::optional<Elements> sliced(Elements elements, const Axes& axes, const ir::Example& example) {
  const ir::Dims lengths = example.dims(0);
  const std::vector<ir::SliceRange> ranges = ir::slice_ranges(example);
  Axes taken(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const ir::SliceRange& range = ranges[axis];
    if (!advance(elements, axes[axis], range.start)) return {};
    if (range.count == lengths[axis] && range.stride == 1) {
      taken[axis] = axes[axis];
    } else if (range.count != 1) {
      if (axes[axis].size() != 1) return {};
      taken[axis] = {{range.count, axes[axis][0].stride * range.stride}};
    }
  }
  elements.walk = ir::joined(taken);
  return elements;
}

/// Empty for an index that is not in range, which is for a run to judge.
std::optional<Elements> picked(Elements elements, Axes axes, const ir::Example& example) {
  const int axis =
      ops::resolve_axis(example.node.op.as<Gather>()->axis, static_cast<int>(axes.size()));
  const ir::Dim index = example.list({}, 1)[0];
  if (example.symbols.less(index, 0) || !example.symbols.less(index, example.dims(0)[axis]) ||
      !advance(elements, axes[axis], index)) {
    return {};
  }
  axes[axis].clear();
  elements.walk = ir::joined(axes);
  return elements;
}

bool only_reshapes(const Op& op) { return ops::is_one_of<Reshape, Squeeze, Unsqueeze>(op); }

}  // namespace

Elements elements_of(const ir::Graph& graph, ir::ValueId id) {
  const ir::View* view = ir::strided_view(graph, id);
  if (view == nullptr) return {id, 0, {{ir::elements_in(graph, id), 1}}};
  return {view->buffer, view->offset, ir::joined(view->axes)};
}

bool only_moves(const ir::Graph& graph, const ir::Node& node) {
  if (const auto* gather = node.op.as<Gather>()) {
    const ir::Value& indices = graph.values[node.inputs[1]];
    return gather->batch_axes == 0 && (indices.constant || ir::is_bound(indices)) &&
           indices.type.shape.elements() == 1;
  }
  return only_reshapes(node.op) ||
         ops::is_one_of<Transpose, Broadcast, Slice, StridedSlice>(node.op);
}

std::optional<Elements> moved(const Elements& operand, const ir::Graph& graph, const ir::Node& node,
                              ir::Symbols& symbols) {
  if (only_reshapes(node.op)) return operand;
  const ir::Dims dims = ir::dims_of(graph, node.inputs[0]);
  std::optional<Axes> axes = ir::cut(operand.walk, dims);
  if (!axes) return {};
  if (node.op.as<Broadcast>()) {
    const Axes wider = ir::broadcast(*axes, dims, ir::dims_of(graph, node.outputs[0]));
    return Elements{operand.buffer, operand.offset, ir::joined(wider)};
  }
  const ir::Example example(graph, node, symbols);
  if (node.op.as<Gather>()) return picked(operand, std::move(*axes), example);
  const auto* transpose = node.op.as<Transpose>();
  if (transpose == nullptr) return sliced(operand, *axes, example);
  Axes turned;
  for (const int axis : ops::transposed_axes(*transpose, example.operands())) {
    turned.push_back((*axes)[axis]);
  }
  return Elements{operand.buffer, operand.offset, ir::joined(turned)};
}

std::optional<ir::View> as_view(const Elements& elements, const ir::Dims& dims) {
  std::optional<Axes> axes = ir::cut(elements.walk, dims);
  if (!axes) return {};
  return ir::View{elements.buffer, elements.offset, std::move(*axes)};
}

ir::ValueId add_view(ir::Graph& graph, const ir::Dims& dims, ir::View view,
                     const ir::Symbols& symbols) {
  const TensorType& of_buffer = graph.type(view.buffer);
  ir::Value value{{of_buffer.dtype, {}, of_buffer.quantization}};
  if (value.type.quantization.axis()) value.type.quantization = {};
  ir::set_dims(value, dims);
  value.type.shape = ir::shape_at(dims, symbols.example());
  value.view = std::make_shared<const ir::View>(std::move(view));
  graph.values.push_back(std::move(value));
  return static_cast<ir::ValueId>(graph.values.size() - 1);
}

}  // namespace junco::passes
