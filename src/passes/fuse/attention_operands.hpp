#pragma once

#include "graph/view.hpp"
#include "passes/fuse/fusion.hpp"

// The operands and the result of an attention, beyond the nodes that only rearrange or scale them.
// Each function is given the `grid` of [heads, rows, columns] that the elements are to form, and
// gives a view in which the rows and the columns each have one stride.

namespace junco::passes {

struct Factor {
  ir::View matrices;
  double scale;
};

/// Operand `side` of a MatMul. Where that stacks several heads as the rows of one matrix, they
/// share a matrix of its second operand. The first has dense rows.
std::optional<Factor> find_factor(const Fuser& fuser, const ir::Node& product, std::size_t side,
                                  const ir::Dims& grid);

/// A mask that broadcasts to `dims`. Its rows are dense.
std::optional<ir::View> find_mask(const Fuser& fuser, ir::ValueId mask, const ir::Dims& dims,
                                  const ir::Dims& grid);

/// Where to write a MatMul's result, so that the Transposes after it are done. Its rows are dense.
ir::View find_output(const Fuser& fuser, const ir::Node& product, const ir::Dims& grid);

/// Whether the node's result is the bytes of its operand, in the same encoding.
bool is_plain_reshape(const ir::Graph& graph, const ir::Node& node);

}  // namespace junco::passes
