#include <algorithm>

#include "ops/block_matmul.hpp"
#include "ops/support/arguments.hpp"
#include "passes/fuse/fusion.hpp"

// In a decoder's layer, these three become one step, which prepares each row once:
//
//     n = Normalize(x)    gate = BlockMatMul(n, G)    y = BlockMatMul(n, U) * silu(gate)

namespace junco::passes {
namespace {

using Members = std::vector<const ir::Node*>;

ir::ValueId block_input(const ir::Node& product, std::size_t operand) {
  const std::vector<ir::ValueId>& inputs = ir::core_of(product).inputs;
  return operand < inputs.size() ? inputs[operand] : ir::no_value;
}

/// Whether both take their rows in the same form, and have their columns cut at the same places.
bool read_rows_alike(const ir::Node& a, const ir::Node& b) {
  namespace place = ops::block_operand;
  const auto are_both_given = [&](std::size_t operand) {
    return (block_input(a, operand) == ir::no_value) == (block_input(b, operand) == ir::no_value);
  };
  return a.backend == b.backend && ir::are_equal(ir::core_of(a).op, ir::core_of(b).op) &&
         block_input(a, place::input) == block_input(b, place::input) &&
         block_input(a, place::experts) == block_input(b, place::experts) &&
         are_both_given(place::zero_points) && are_both_given(place::levels);
}

/// Whether the product can run where the first member does. Its post-ops may read a member's result
/// at the places that they write.
bool can_join(const Fuser& fuser, const Members& members, const ir::Node& product) {
  const ir::Node& core = ir::core_of(product);
  return std::ranges::all_of(product.inputs, [&](ir::ValueId id) {
    const ir::Node* source = fuser.editor.producer(id);
    if (std::ranges::count(members, source) == 0) {
      return !source || fuser.editor.position(*source) < fuser.editor.position(*members.front());
    }
    const ir::Dims own = ir::dims_of(fuser.graph, core.outputs[0]);
    return std::ranges::count(core.inputs, id) == 0 && ir::dims_of(fuser.graph, id) == own &&
           ir::dims_of(fuser.graph, ir::core_of(*source).outputs[0]) == own;
  });
}

/// The Normalize of the last axis that gives the members their rows, and nothing else; or null.
const ir::Node* private_norm(const Fuser& fuser, const Members& members) {
  const ir::Graph& graph = fuser.graph;
  const ir::ValueId rows = block_input(*members.front(), 0);
  const ir::Node* norm = fuser.editor.producer(rows);
  if (!norm || !norm->op.as<Normalize>() || norm->backend != members.front()->backend)
    return nullptr;
  const ir::Dims dims = ir::dims_of(graph, rows);
  const int rank = static_cast<int>(dims.size());
  const auto is_row = [&](ir::ValueId id) {
    return id == ir::no_value || ir::dims_of(graph, id) == ir::Dims{dims.back()};
  };
  const auto reads_once = [&](const ir::Node* member) { return reads_of(*member, rows) == 1; };
  const bool suits = ops::resolve_axis(norm->op.as<Normalize>()->axis, rank) == rank - 1 &&
                     std::all_of(norm->inputs.begin() + 1, norm->inputs.end(), is_row) &&
                     fuser.editor.users(rows).size() == members.size() &&
                     !fuser.editor.is_output(rows) && std::ranges::all_of(members, reads_once);
  return suits ? norm : nullptr;
}

/// Whether the product gives a model's scores for many classes, such as a decoder's logits. No
/// later layer averages their errors out: in SmolLM2, they were 40% of all that rounding the rows
/// cost.
bool gives_scores(const Fuser& fuser, const ir::Node& product) {
  constexpr std::int64_t least_classes_per_input = 6;
  const BlockMatMul& op = *ir::core_of(product).op.as<BlockMatMul>();
  const ir::Dim columns = ir::dims_of(fuser.graph, ir::core_of(product).outputs[0]).back();
  if (!op.may_round_input || !columns.is_constant() ||
      columns.value() < least_classes_per_input * op.depth) {
    return false;
  }
  ir::ValueId id = product.outputs[0];
  while (const ir::Node* user = fuser.editor.only_user(id)) {
    if (!user->is_view && !ir::is_elementwise(user->op) && !ir::as<ir::Elementwise>(user->op))
      break;
    id = user->outputs[0];
  }
  return fuser.editor.is_output(id);
}

}  // namespace

void fuse_block_products(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& first) {
    if (!fuser.takes(Fusion::block_products, first)) return;
    Members readers = fuser.editor.users(block_input(first, 0));
    std::ranges::sort(readers, {},
                      [&](const ir::Node* node) { return fuser.editor.position(*node); });
    Members members = {&first};
    for (const ir::Node* other : readers) {
      if (fuser.editor.position(*other) > fuser.editor.position(first) &&
          fuser.takes(Fusion::block_products, *other) && read_rows_alike(first, *other) &&
          can_join(fuser, members, *other)) {
        members.push_back(other);
      }
    }
    std::vector<ir::ValueId> results;
    for (const ir::Node* member : members) results.push_back(member->outputs[0]);
    const ir::BlockProducts attributes{members.size() == 1 && gives_scores(fuser, first)};
    if (const ir::Node* norm = private_norm(fuser, members)) members.insert(members.begin(), norm);
    if (members.size() == 1 && !attributes.rounds_finely) return;
    ir::Node all = composite_of(ir::composite(attributes), members);
    all.outputs = std::move(results);
    fuser.editor.replace(first, std::move(all));
  });
}

}  // namespace junco::passes
