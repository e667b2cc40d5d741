#pragma once

#include "backends/cpu/attention/attention.hpp"
#include "backends/cpu/attention/links.hpp"

// The operands and the result of an attention, beyond the nodes that only rearrange or scale them.
// Each function is given the `grid` of [heads, rows, columns] that the elements are to form.

namespace junco::backends::cpu::attention {

struct Factor {
  Matrices matrices;
  double scale;
};

/// Operand `side` of a MatMul. Where that stacks several heads as the rows of one matrix, they
/// share a matrix of its second operand. The first has dense rows.
std::optional<Factor> find_factor(const Links& links, const ir::Node& product, std::size_t side,
                                  const Shape& grid);

/// A mask that broadcasts to `shape`. Its rows are dense.
std::optional<Matrices> find_mask(const Links& links, ir::ValueId mask, const Shape& shape,
                                  const Shape& grid);

/// Where to write a MatMul's result, so that the Transposes after it are done. Its rows are dense.
Matrices find_output(const Links& links, const ir::Node& product, const Shape& grid);

}  // namespace junco::backends::cpu::attention
