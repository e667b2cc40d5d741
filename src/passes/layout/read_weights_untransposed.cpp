#include <numeric>

#include "core/dtype.hpp"
#include "core/exact_halves.hpp"
#include "ops/support/arguments.hpp"
#include "passes/layout/permuted.hpp"
#include "passes/passes.hpp"

// A decoder's output head is often its table of embeddings, and one of the two reads it through a
// Transpose. Folded, that would be a second copy of the model's largest tensor.

namespace junco::passes {
namespace {

bool transposes_large_matrix(const ir::Graph& graph, const ir::Node& node) {
  const Tensor* matrix = node.op.as<Transpose>() ? graph.constant(node.inputs[0]) : nullptr;
  return matrix != nullptr && is_float(matrix->dtype()) && matrix->bytes() >= large_weight_bytes &&
         order_of_transpose(graph, node) == Order{1, 0};
}

void multiply_by_transpose(ir::Editor& editor, const ir::Node& product, ir::ValueId matrix) {
  MatMul matmul = *product.op.as<MatMul>();
  matmul.transpose_b = !matmul.transpose_b;
  std::vector<ir::ValueId> inputs = product.inputs;
  inputs[1] = matrix;
  editor.replace(product, matmul, std::move(inputs));
}

/// In place of the rows of the matrix's transpose.
void gather_columns(ir::Editor& editor, const ir::Node& node, ir::ValueId matrix) {
  Gather gather = *node.op.as<Gather>();
  const Shape indices = editor.graph().type(node.inputs[1]).shape;
  if (!indices.has_rank() || gather.batch_axes != 0 || ops::resolve_axis(gather.axis, 2) != 0) {
    return;
  }
  gather.axis = 1;
  const ir::ValueId columns = editor.insert(node, gather, {matrix, node.inputs[1]}, node.name);
  Ints first_to_last(indices.rank() + 1);
  std::iota(first_to_last.begin(), first_to_last.end() - 1, 1);
  editor.replace(node, Transpose{first_to_last}, {columns});
}

}  // namespace

void read_weights_untransposed(ir::Editor& editor) {
  editor.for_each_node([&](const ir::Node& node) {
    if (!transposes_large_matrix(editor.graph(), node)) return;
    const ir::ValueId matrix = node.inputs[0];
    const ir::ValueId transposed = node.outputs[0];
    // Rows are gathered faster than columns, so a table that nothing else reads is transposed.
    const bool is_tied = editor.uses(matrix) > 1;
    for (const ir::Node* user : editor.users(transposed)) {
      if (user->op.as<MatMul>() && user->inputs[1] == transposed) {
        multiply_by_transpose(editor, *user, matrix);
      } else if (user->op.as<Gather>() && is_tied) {
        gather_columns(editor, *user, matrix);
      }
    }
  });
}

}  // namespace junco::passes
