#include "passes/fuse/fusion.hpp"

// A dynamically quantized model fits each product's input to bytes as it runs, and scales the sums
// back to floats:
//
//     low = min(min(x), 0)     scale = high == low ? 1 : (high - low) / 255
//     high = max(max(x), 0)    zero point = quantize(-low, scale)
//
//     y = float(quantize(x, scale, zero point) * weights) * (scale * the weights' scales)
//
// As written that is eight steps, most of them on one number, and in a decoder each waits for
// memory that the weights have pushed out of the cache. These passes leave two, with the same bits.

namespace junco::passes {
namespace {

using ir::no_value;

bool is_number(const ir::Graph& graph, ir::ValueId id, float number) {
  const Tensor* constant = graph.constant(id);
  return constant != nullptr && constant->dtype() == DType::f32 && constant->elements() == 1 &&
         constant->values<float>()[0] == number;
}

/// The node that computes `id`, if it applies just `op`, to so many operands.
const ir::Node* made_by(const ir::Editor& editor, ir::ValueId id, const Op& op,
                        std::size_t operands) {
  const ir::Node* node = editor.producer(id);
  return node != nullptr && node->inputs.size() == operands && ir::are_equal(node->op, op)
             ? node
             : nullptr;
}

/// Whether `id` is that extreme of all of `x` and of zero.
bool is_bound_of(const Fuser& fuser, ir::ValueId id, ReduceKind kind, ir::ValueId x) {
  const Binary with_zero{.kind =
                             kind == ReduceKind::min ? BinaryKind::minimum : BinaryKind::maximum};
  const ir::Node* bound = made_by(fuser.editor, id, with_zero, 2);
  if (bound == nullptr || !is_number(fuser.graph, bound->inputs[1], 0)) return false;
  const ir::Node* node = fuser.editor.producer(bound->inputs[0]);
  if (node == nullptr || !node->op.as<Reduce>() || node->op.as<Reduce>()->kind != kind ||
      ir::elements_in(fuser.graph, node->outputs[0]) != 1) {
    return false;
  }
  while (node->inputs[0] != x) {
    node = fuser.editor.producer(node->inputs[0]);
    if (node == nullptr || !node->op.as<Reshape>()) return false;
  }
  return true;
}

/// Whether the scale and the zero point are those of the formula above.
bool fit_range_of(const Fuser& fuser, ir::ValueId x, ir::ValueId scale, ir::ValueId zero_point) {
  const ir::Editor& editor = fuser.editor;
  const ir::Node* select = made_by(editor, scale, Select{}, 3);
  const ir::Node* zero = made_by(editor, zero_point, Quantize{{DType::u8}}, 2);
  if (!select || !zero || zero->inputs[1] != scale) return false;
  const ir::Node* equal = made_by(editor, select->inputs[0], Compare{Comparison::equal}, 2);
  const ir::Node* step = made_by(editor, select->inputs[2], Binary{BinaryKind::divide}, 2);
  const ir::Node* negation = made_by(editor, zero->inputs[0], Unary{UnaryKind::negate}, 1);
  if (!equal || !step || !negation) return false;
  const ir::Node* range = made_by(editor, step->inputs[0], Binary{BinaryKind::subtract}, 2);
  return range != nullptr && range->inputs == equal->inputs &&
         negation->inputs[0] == range->inputs[1] && is_number(fuser.graph, select->inputs[1], 1) &&
         is_number(fuser.graph, step->inputs[1], 255) &&
         is_bound_of(fuser, range->inputs[0], ReduceKind::max, x) &&
         is_bound_of(fuser, range->inputs[1], ReduceKind::min, x);
}

void fuse_fitting(const Fuser& fuser, const ir::Node& node) {
  if (!ir::are_equal(node.op, Quantize{{DType::u8}}) || node.inputs.size() != 3 ||
      !fuser.takes(Fusion::quantize_to_fit, node)) {
    return;
  }
  const ir::ValueId x = node.inputs[0];
  const ir::ValueId scale = node.inputs[1];
  const ir::ValueId zero_point = node.inputs[2];
  if (fuser.graph.type(x).dtype != DType::f32 || !fit_range_of(fuser, x, scale, zero_point)) return;
  // The scale is the first of the three to be computed.
  fuser.editor.replace(*fuser.editor.producer(scale),
                       {.op = ir::composite(ir::QuantizeToFit{}),
                        .inputs = {x},
                        .outputs = {node.outputs[0], scale, zero_point},
                        .name = ir::describe(node),
                        .backend = node.backend});
}

/// Puts a factor of the sums into the epilogue, unless that has one of its kind already.
bool take_factor(const ir::Graph& graph, ir::ValueId factor, std::int64_t channels,
                 ir::Epilogue& epilogue) {
  if (graph.constant(factor) != nullptr && epilogue.channel_scales.empty()) {
    epilogue.channel_scales = floats_by_channel(graph.constant(factor), channels);
    return !epilogue.channel_scales.empty();
  }
  if (epilogue.sum_scale != no_value || ir::elements_in(graph, factor) != 1) return false;
  epilogue.sum_scale = factor;
  return true;
}

/// `node` is a Multiply, whose operand `side` may be a product's sums as floats.
bool fuse_sum_scales(const Fuser& fuser, const ir::Node& node, std::size_t side) {
  const ir::Graph& graph = fuser.graph;
  const ir::Node* cast = fuser.editor.private_producer(node.inputs[side]);
  if (cast == nullptr || !ir::are_equal(cast->op, Cast{DType::f32})) return false;
  const ir::Node* product = fuser.editor.private_producer(cast->inputs[0]);
  if (product == nullptr || !product->op.as<MatMul>() || product->backend != node.backend ||
      !fuser.takes(Fusion::sum_scales, *product) ||
      ir::dims_of(graph, product->outputs[0]) != ir::dims_of(graph, node.outputs[0])) {
    return false;
  }
  const Shape& result = graph.type(node.outputs[0]).shape;
  const std::int64_t channels = result[result.rank() - 1];
  const ir::ValueId factor = node.inputs[1 - side];
  std::vector members = {product, cast, &node};
  ir::Epilogue epilogue;
  const ir::Node* unit = made_by(fuser.editor, factor, Multiply{}, 2);
  if (unit != nullptr && fuser.editor.uses(factor) == 1 &&
      take_factor(graph, unit->inputs[0], channels, epilogue) &&
      take_factor(graph, unit->inputs[1], channels, epilogue)) {
    members.insert(members.end() - 1, unit);
  } else if (epilogue = {}; !take_factor(graph, factor, channels, epilogue)) {
    return false;
  }
  epilogue.channel_scales.resize(channels, 1);
  fuser.editor.replace(node, composite_of(ir::composite(ir::Product{epilogue}), members));
  return true;
}

}  // namespace

void fuse_dynamic_quantization(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<Quantize>()) {
      fuse_fitting(fuser, node);
    } else if (ir::are_equal(node.op, Multiply{}) && !fuse_sum_scales(fuser, node, 0)) {
      fuse_sum_scales(fuser, node, 1);
    }
  });
}

}  // namespace junco::passes
