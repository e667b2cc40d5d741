#include <algorithm>

#include "core/dtype.hpp"
#include "generate/rewrites.hpp"
#include "graph/composites.hpp"
#include "passes/passes.hpp"

// Here a value is a matrix: its last axis has the columns, and all the others the rows.

namespace junco::generate {
namespace {

/// For each value, whether it follows from constants alone.
std::vector<bool> find_fixed_values(const ir::Graph& graph) {
  std::vector<bool> is_fixed(graph.values.size());
  for (ir::ValueId id = 0; id < std::ssize(is_fixed); ++id) is_fixed[id] = graph.constant(id);
  for (const ir::Node& node : graph.nodes) {
    const auto is_known = [&](ir::ValueId id) { return id == ir::no_value || is_fixed[id]; };
    if (!std::ranges::all_of(node.inputs, is_known)) continue;
    for (const ir::ValueId id : node.outputs) is_fixed[id] = true;
  }
  return is_fixed;
}

/// `Shape::unknown` if that is.
std::int64_t columns_in(const Shape& shape) {
  return !shape.has_rank() ? Shape::unknown : shape.rank() == 0 ? 1 : shape[shape.rank() - 1];
}

/// The same rank and columns, with all rows along the axis before those.
Shape with_open_rows(const Shape& shape) {
  Shape open = shape;
  for (int axis = 0; axis + 1 < shape.rank(); ++axis) {
    open[axis] = axis + 2 == shape.rank() ? Shape::unknown : 1;
  }
  return open;
}

class HeadFinder {
 public:
  explicit HeadFinder(const ir::Graph& graph)
      : graph_(graph), is_fixed_(find_fixed_values(graph)) {}

  bool is_fixed(ir::ValueId id) const { return id == ir::no_value || is_fixed_[id]; }

  /// Whether each row of its result follows from the same row of its operands.
  bool keeps_rows(const ir::Node& node) const {
    if (node.outputs.size() != 1 || !has_columns(node.inputs[0])) return false;
    const Shape& x = shape(node.inputs[0]);
    const std::span others = std::span(node.inputs).subspan(1);
    const auto is_last = [&](std::int64_t axis) { return axis == -1 || axis == x.rank() - 1; };
    const auto are_alike_for_all_rows = [&](std::span<const ir::ValueId> ids) {
      return std::ranges::all_of(ids, [&](ir::ValueId id) { return is_fixed(id) || is_one(id); });
    };
    if (ir::is_elementwise(node.op)) {
      return std::ranges::all_of(node.inputs, [&](ir::ValueId id) {
        return is_fixed(id) ? id == ir::no_value || is_one_row(id) : has_columns(id);
      });
    }
    if (const auto* product = node.op.as<MatMul>()) {
      return !product->transpose_a && is_fixed(others[0]) && shape(others[0]).rank() == 2 &&
             are_alike_for_all_rows(others);
    }
    if (node.op.as<BlockMatMul>()) {
      return std::ranges::all_of(others, [&](ir::ValueId id) { return is_fixed(id); });
    }
    if (const auto* norm = node.op.as<Normalize>()) {
      return is_last(norm->axis) && are_alike_for_all_rows(others);
    }
    if (const auto* reduce = node.op.as<Reduce>()) {
      return others.empty() && reduce->keep_axes && reduce->axes.size() == 1 &&
             is_last(reduce->axes[0]);
    }
    const Shape& y = shape(node.outputs[0]);
    return node.op.as<Reshape>() && x.rank() >= 2 && y.rank() >= 2 &&
           columns_in(x) == columns_in(y);
  }

 private:
  const Shape& shape(ir::ValueId id) const { return graph_.type(id).shape; }
  bool has_columns(ir::ValueId id) const { return columns_in(shape(id)) > 0; }
  bool is_one(ir::ValueId id) const { return shape(id).elements() == 1; }
  bool is_one_row(ir::ValueId id) const {
    return has_columns(id) && shape(id).elements() == columns_in(shape(id));
  }

  const ir::Graph& graph_;
  std::vector<bool> is_fixed_;
};

}  // namespace

ir::Graph split_head(ir::Graph& decoder) {
  const HeadFinder finder(decoder);
  const std::vector<int> uses = ir::count_uses(decoder);
  ir::Graph head{decoder.values, {}, {}, {decoder.outputs.back()}};
  head.has_qdq_pairs = decoder.has_qdq_pairs;
  head.signature = decoder.signature;
  decoder.outputs.pop_back();

  // The uses by the head of each value that it has not taken the node of.
  std::vector<int> wanted(uses.size());
  ++wanted[head.outputs[0].value];
  for (auto node = decoder.nodes.rbegin(); node != decoder.nodes.rend(); ++node) {
    const ir::ValueId result = node->outputs[0];
    if (finder.is_fixed(result)) {
      head.nodes.push_back(*node);  // both may need it, as for tied weights
    } else if (wanted[result] > 0 && wanted[result] == uses[result] && finder.keeps_rows(*node)) {
      ir::Node& taken = head.nodes.emplace_back(*node);
      head.values[result].type.shape = with_open_rows(head.type(result).shape);
      if (taken.op.as<Reshape>()) {
        const Shape& shape = head.type(result).shape;
        taken.op = Reshape{Ints(shape.begin(), shape.end())};
        taken.inputs.resize(1);
      }
      wanted[result] = 0;
      for (const ir::ValueId id : taken.inputs) {
        if (!finder.is_fixed(id)) ++wanted[id];
      }
    }
  }
  std::ranges::reverse(head.nodes);
  for (ir::ValueId id = 0; id < std::ssize(wanted); ++id) {
    if (wanted[id] == 0) continue;
    head.values[id].type.shape = with_open_rows(head.type(id).shape);
    head.inputs.push_back({"hidden", id});
    decoder.outputs.push_back({"hidden", id});
  }
  passes::remove_dead_nodes(head);
  passes::remove_dead_nodes(decoder);
  return head;
}

bool mixes_rows(const ir::Graph& graph) {
  const std::vector<bool> is_fixed = find_fixed_values(graph);
  return std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
    const auto* reduce = node.op.as<Reduce>();
    const TensorType& result = graph.type(node.outputs[0]);
    return reduce != nullptr && !is_fixed[node.outputs[0]] && is_float(result.dtype) &&
           result.shape.elements() == 1 &&
           (reduce->kind == ReduceKind::min || reduce->kind == ReduceKind::max);
  });
}

}  // namespace junco::generate
