#include <algorithm>

#include "ops/support/arguments.hpp"
#include "ops/support/delicate.hpp"
#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// Zero if their number is open.
std::int64_t known_channels(const ir::Graph& graph, ir::ValueId id) {
  const ir::Dim channels = ir::dims_of(graph, id).back();
  return channels.is_constant() ? channels.value() : 0;
}

bool have_same_type(const ir::Graph& graph, ir::ValueId a, ir::ValueId b) {
  return graph.type(a) == graph.type(b) && ir::dims_of(graph, a) == ir::dims_of(graph, b);
}

/// Whether the node only appends channels of zeros to float32 values.
bool appends_zeros(const ir::Graph& graph, const ir::Node& node) {
  const Pad* pad = node.op.as<Pad>();
  if (pad == nullptr || pad->border != Border::constant) return false;
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  if (ops::has(in, 2) && (in[2].value == nullptr || in[2].value->values<float>()[0] != 0)) {
    return false;
  }
  const Ints pads = ops::list_argument(pad->pads, in, 1).value_or(Ints());
  return !pads.empty() && in[0].type->shape.elements() > 0 &&
         known_channels(graph, node.inputs[0]) > 0 &&
         std::count(pads.begin(), pads.end() - 1, 0) == std::ssize(pads) - 1;
}

/// A leaky ReLU becomes slopes, unless there are some already.
void end_in(ir::Epilogue& epilogue, const Activation& activation, std::int64_t channels) {
  if (activation.kind == UnaryKind::leaky_relu && epilogue.slopes.empty() && channels > 0) {
    epilogue.slopes.assign(channels, activation.alpha);
    epilogue.activation = {};
  } else {
    epilogue.activation = activation;
  }
}

/// Moves `node`, whose operand `side` is a product's result, into that product if it can go there.
bool absorb(const Fuser& fuser, const ir::Node& node, std::size_t side) {
  const ir::Graph& graph = fuser.graph;
  const ir::ValueId sums = node.inputs[side];
  const ir::Node* product = fuser.editor.private_producer(sums);
  if (!product || product->backend != node.backend || !fuser.takes(Fusion::epilogue, *product)) {
    return false;
  }
  ir::Epilogue epilogue = ir::epilogue_of(*product);
  if (!epilogue.slopes.empty() || epilogue.activation.kind != UnaryKind::identity ||
      !have_same_type(graph, sums, node.outputs[0])) {
    return false;
  }

  const Binary& binary = *node.op.as<Binary>();
  ir::Node last = node;
  ir::ValueId& other = last.inputs[1 - side];
  const Tensor* constant = graph.constant(other);
  if (binary.kind == BinaryKind::add) {
    if (epilogue.residual != ir::no_value || !have_same_type(graph, sums, other) ||
        (constant != nullptr && ops::is_guard(*constant))) {
      return false;
    }
    const ir::Node* pad = fuser.editor.producer(other);
    if (pad && appends_zeros(graph, *pad) && fuser.takes(Fusion::narrow_residual, *product)) {
      other = pad->inputs[0];
    }
    epilogue.residual = other;
  } else if (binary.kind == BinaryKind::prelu && side == 0) {
    epilogue.slopes = floats_by_channel(constant, known_channels(graph, sums));
    if (epilogue.slopes.empty()) return false;
  } else {
    return false;
  }
  end_in(epilogue, binary.activation, known_channels(graph, sums));
  fuser.editor.replace(node, composite_of(ir::composite(ir::Product{epilogue}), {product, &last}));
  return true;
}

}  // namespace

std::vector<float> floats_by_channel(const Tensor* constant, std::int64_t channels) {
  if (constant == nullptr) return {};
  const std::span<const float> values = constant->values<float>();
  if (values.size() == 1) return std::vector<float>(channels, values[0]);
  const Shape& shape = constant->shape();
  if (constant->elements() != channels || shape[shape.rank() - 1] != channels) return {};
  return {values.begin(), values.end()};
}

void fuse_epilogues(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<Binary>())
      return static_cast<void>(absorb(fuser, node, 1) || absorb(fuser, node, 0));
    const Activation activation = ir::activation_of(node.op);
    if (activation.kind != UnaryKind::leaky_relu || !fuser.takes(Fusion::epilogue, node)) return;
    ir::Epilogue epilogue;
    end_in(epilogue, activation, known_channels(fuser.graph, node.outputs[0]));
    fuser.editor.replace(node, composite_of(ir::composite(ir::Product{epilogue}), {&node}));
  });
}

}  // namespace junco::passes
