#include <algorithm>
#include <optional>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/window.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

bool is_real_zero(const Tensor& value) {
  return visit_dtype(value.dtype(), [&]<class T>(T) {
    const T stored = value.values<T>()[0];
    if constexpr (std::is_arithmetic_v<T>) {
      return stored == static_cast<T>(value.quantization().zero_point());
    } else {
      return stored.bits == 0;
    }
  });
}

/// The pairs (before, after) of the spatial axes, if the node pads only those, and with real zero.
std::optional<Ints> spatial_zero_pads(const ir::Graph& graph, const ir::Node& node) {
  const Pad* pad = node.op.as<Pad>();
  if (!pad || pad->border != Border::constant) return {};
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  if (ops::has(in, 2) && !(in[2].value && is_real_zero(*in[2].value))) return {};

  const std::optional<Ints> pads = ops::list_argument(pad->pads, in, 1);
  constexpr std::size_t fewest = 6;  // batch, one spatial axis and channels
  if (!pads || pads->size() < fewest) return {};
  const auto first = pads->begin() + 2;
  const auto last = pads->end() - 2;
  const bool pads_batch = first[-2] != 0 || first[-1] != 0;
  const bool pads_channels = last[0] != 0 || last[1] != 0;
  if (pads_batch || pads_channels) return {};
  return Ints(first, last);
}

bool has_spatial_extents(const Shape& shape, std::size_t axes) {
  return shape.rank() == static_cast<int>(axes) + 2 &&
         std::find(shape.begin() + 1, shape.end() - 1, Shape::unknown) == shape.end() - 1;
}

/// The node's convolution with a pad spelled out for each of `axes`, if the shapes tell them.
std::optional<Conv> with_given_pads(const ir::Graph& graph, const ir::Node& node,
                                    std::size_t axes) {
  Conv conv = *node.op.as<Conv>();
  if (conv.padding != Padding::given) {
    const Shape& input = graph.type(node.inputs[0]).shape;
    const Shape& weights = graph.type(node.inputs[1]).shape;
    if (!has_spatial_extents(input, axes) || !has_spatial_extents(weights, axes)) return {};
    const ops::Window window = ops::window_of(conv, input, weights);
    conv.padding = Padding::given;
    conv.pads_before.clear();
    conv.pads_after.clear();
    for (const ops::WindowAxis& axis : window) {
      conv.pads_before.push_back(axis.pad_before);
      conv.pads_after.push_back(axis.pad_after);
    }
  }
  conv.pads_before.resize(axes);
  conv.pads_after.resize(axes);
  return conv;
}

}  // namespace

void fold_padding(ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  editor.for_each_node([&](const ir::Node& node) {
    const ir::Node* source = node.op.as<Conv>() ? editor.producer(node.inputs[0]) : nullptr;
    if (source == nullptr) return;
    const std::optional<Ints> pads = spatial_zero_pads(graph, *source);
    if (!pads) return;
    const std::size_t axes = pads->size() / 2;
    std::optional<Conv> conv = with_given_pads(graph, node, axes);
    if (!conv) return;

    for (std::size_t axis = 0; axis < axes; ++axis) {
      conv->pads_before[axis] = checked_add(conv->pads_before[axis], (*pads)[2 * axis]);
      conv->pads_after[axis] = checked_add(conv->pads_after[axis], (*pads)[2 * axis + 1]);
    }
    std::vector<ir::ValueId> inputs = node.inputs;
    inputs[0] = source->inputs[0];  // the Pad stays as it is, for any other users
    editor.replace(node, *conv, std::move(inputs));
  });
}

}  // namespace junco::passes
