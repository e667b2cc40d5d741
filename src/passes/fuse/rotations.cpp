#include <algorithm>
#include <array>

#include "graph/symbolic/rules.hpp"
#include "passes/fuse/fusion.hpp"

// Exporters spell a rotary embedding out in seven nodes, where `a` and `b` are the halves of x's
// last axis:
//
//     x * cos + Concat(-b, a) * sin      becomes      Rotate(x, cos, sin)

namespace junco::passes {
namespace {

/// The node that computes a value for its one user, if that node has this operator.
const ir::Node* made_by(const Fuser& fuser, ir::ValueId id, const Op& op) {
  const ir::Node* node = fuser.editor.private_producer(id);
  return node != nullptr && ir::are_equal(node->op, op) ? node : nullptr;
}

/// Whether the value is the first (0) or the second (1) half of each row of x.
bool is_half_of(const Fuser& fuser, ir::ValueId id, ir::ValueId x, std::int64_t half) {
  const ir::Node* slice = fuser.editor.producer(id);
  if (slice == nullptr || !slice->op.as<Slice>() || slice->inputs[0] != x) return false;
  ir::Dims dims = ir::dims_of(fuser.graph, x);
  if (!dims.back().is_constant() || dims.back().value() % 2 != 0) return false;
  dims.back() = dims.back().value() / 2;
  const auto ranges = ir::slice_ranges({fuser.graph, *slice, fuser.symbols});
  return ir::dims_of(fuser.graph, id) == dims && ranges.back().start == dims.back() * half &&
         std::ranges::all_of(ranges, [](const ir::SliceRange& range) { return range.stride == 1; });
}

/// Whether the value is `Concat(-b, a)`. Only along the last axis has that the shape of x.
bool is_quarter_turn_of(const Fuser& fuser, ir::ValueId id, ir::ValueId x) {
  const ir::Node* concat = fuser.editor.private_producer(id);
  if (concat == nullptr || !concat->op.as<Concat>() || concat->inputs.size() != 2) return false;
  const ir::Node* negation = made_by(fuser, concat->inputs[0], Unary{UnaryKind::negate});
  return negation != nullptr && ir::dims_of(fuser.graph, id) == ir::dims_of(fuser.graph, x) &&
         is_half_of(fuser, negation->inputs[0], x, 1) && is_half_of(fuser, concat->inputs[1], x, 0);
}

bool are_angles_for(const ir::Graph& graph, ir::ValueId cos, ir::ValueId sin, ir::ValueId x) {
  const ir::Dims dims = ir::dims_of(graph, cos);
  const auto is_float32 = [&](ir::ValueId id) { return graph.type(id).dtype == DType::f32; };
  return is_float32(x) && is_float32(cos) && is_float32(sin) && !dims.empty() &&
         dims == ir::dims_of(graph, sin) && dims.back() == ir::dims_of(graph, x).back();
}

void fuse_rotation(const Fuser& fuser, const ir::Node& sum) {
  // Each of the three nodes may have its operands in either order.
  for (int order = 0; order < 8; ++order) {
    const auto [of_sum, of_own, of_turned] = std::array{order & 1, order >> 1 & 1, order >> 2};
    const ir::Node* own = made_by(fuser, sum.inputs[of_sum], Multiply{});
    const ir::Node* turned = made_by(fuser, sum.inputs[1 - of_sum], Multiply{});
    if (own == nullptr || turned == nullptr) return;
    const ir::ValueId x = own->inputs[of_own];
    const ir::ValueId cos = own->inputs[1 - of_own];
    const ir::ValueId sin = turned->inputs[1 - of_turned];
    if (is_quarter_turn_of(fuser, turned->inputs[of_turned], x) &&
        are_angles_for(fuser.graph, cos, sin, x) &&
        ir::dims_of(fuser.graph, sum.outputs[0]) == ir::dims_of(fuser.graph, x)) {
      return fuser.editor.replace(sum, {.op = Rotate{.has_angle_per_element = true},
                                        .inputs = {x, cos, sin},
                                        .outputs = sum.outputs,
                                        .name = ir::describe(sum),
                                        .backend = sum.backend});
    }
  }
}

}  // namespace

void fuse_rotations(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<Binary>() && ir::are_equal(node.op, Binary{BinaryKind::add}) &&
        fuser.takes(Fusion::rotation, node)) {
      fuse_rotation(fuser, node);
    }
  });
}

}  // namespace junco::passes
