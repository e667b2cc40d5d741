#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/support/activation.hpp"
#include "ops/support/elements.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

bool is_number(const Tensor* constant, double value) {
  return constant && constant->elements() == 1 && ops::load<double>(*constant)[0] == value;
}

/// Whether it is 0, 1, 2 and so on along its last axis, up to `count`.
bool counts_to(const Tensor* range, std::int64_t count) {
  if (range == nullptr || range->elements() != count || range->shape().rank() == 0) return false;
  if (range->dtype() != DType::i32 && range->dtype() != DType::i64) return false;
  if (range->quantization() || range->shape()[range->shape().rank() - 1] != count) return false;
  std::int64_t next = 0;
  return std::ranges::all_of(ops::load<std::int64_t>(*range),
                             [&](std::int64_t value) { return value == next++; });
}

/// What the product gives for each class, and then for an index that is in none. No tensor if a
/// weight is not finite, since zero times that would reach every row.
Tensor table_of(const MatMul& product, const Tensor& weights, const Tensor* bias) {
  const std::int64_t classes = weights.shape()[product.transpose_b ? 1 : 0];
  const std::int64_t width = weights.shape()[product.transpose_b ? 0 : 1];
  const std::span<const float> values = weights.values<float>();
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return {};
  Tensor table({DType::f32, {classes + 1, width}});
  float* entry = table.mutable_values<float>().data();
  for (std::int64_t row = 0; row <= classes; ++row) {
    for (std::int64_t column = 0; column < width; ++column, ++entry) {
      const std::int64_t at = product.transpose_b ? column * classes + row : row * width + column;
      *entry = (row < classes ? values[at] : 0) + (bias ? bias->values<float>()[column] : 0);
    }
  }
  ops::activate(product.activation, table);
  return table;
}

class OneHotRewriter {
 public:
  explicit OneHotRewriter(ir::Editor& editor) : editor_(editor), graph_(editor.graph()) {}

  void run() {
    editor_.for_each_node([&](const ir::Node& node) {
      if (node.op.as<MatMul>()) replace_with_gather(node);
    });
  }

 private:
  /// The indices, with a last axis of extent 1, of which `one_hot` marks the class.
  ir::ValueId indices_of(ir::ValueId one_hot, std::int64_t classes) const {
    const ir::Node* numbers = editor_.producer(one_hot);
    if (numbers == nullptr) return ir::no_value;
    const bool selects = numbers->op.as<Select>() &&
                         is_number(graph_.constant(numbers->inputs[1]), 1) &&
                         is_number(graph_.constant(numbers->inputs[2]), 0);
    if (!selects && !numbers->op.as<Cast>()) return ir::no_value;
    const ir::Node* test = editor_.producer(numbers->inputs[0]);
    if (!test || !test->op.as<Compare>() || test->op.as<Compare>()->kind != Comparison::equal) {
      return ir::no_value;
    }
    const int rank = graph_.type(one_hot).shape.rank();
    for (std::size_t side = 0; side < 2; ++side) {
      const Shape& shape = graph_.type(test->inputs[side]).shape;
      if (rank > 0 && shape.rank() == rank && shape[rank - 1] == 1 &&
          counts_to(graph_.constant(test->inputs[1 - side]), classes)) {
        return test->inputs[side];
      }
    }
    return ir::no_value;
  }

  void replace_with_gather(const ir::Node& node) {
    const MatMul& product = *node.op.as<MatMul>();
    const Tensor* weights = graph_.constant(node.inputs[1]);
    const ir::ValueId bias = node.inputs.size() > 2 ? node.inputs[2] : ir::no_value;
    if (product.transpose_a || graph_.type(node.outputs[0]).dtype != DType::f32) return;
    if (!weights || weights->shape().rank() != 2 || weights->elements() == 0) return;
    // Shared weights would have to be held twice.
    if (editor_.uses(node.inputs[1]) != 1 || (bias != ir::no_value && !graph_.constant(bias)))
      return;
    const std::int64_t classes = weights->shape()[product.transpose_b ? 1 : 0];
    const ir::ValueId indices = indices_of(node.inputs[0], classes);
    // A clamp's bounds are floats.
    if (indices == ir::no_value || classes > 1 << 24) return;
    const Tensor table = table_of(product, *weights, graph_.constant(bias));
    if (!table) return;

    // Both ends of the clamp pick the last row.
    const Unary within{UnaryKind::clamp, -1, static_cast<float>(classes)};
    const ir::ValueId clamped = editor_.insert(node, within, {indices}, node.name);
    const ir::ValueId rows = editor_.insert(node, Squeeze{{-1}}, {clamped}, node.name);
    editor_.replace(node, Gather{.negative_from_end = true}, {graph_.add_constant(table), rows});
  }

  ir::Editor& editor_;
  ir::Graph& graph_;
};

}  // namespace

void gather_one_hots(ir::Editor& editor) { OneHotRewriter(editor).run(); }

}  // namespace junco::passes
