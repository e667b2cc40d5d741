#pragma once

#include "backends/cpu/copy/gathered_runs.hpp"

// A large constant of float32 or bytes that a Gather reads, such as a model's embeddings, is a
// *table*. The model need not keep one as it is:
//
// - Columns of a matrix are read from the panels that a MatMul would have. They lie no further
//   apart there, and a product that is tied to the table shares them.
// - Rows of bytes are read from the panels of a BlockMatMul that is tied to them, once that has
//   packed them.
// - Any other table of floats is kept in 16 bits, if that loses nothing.

namespace junco::backends::cpu {

/// For the lowering's Gather, does what `lower_gather` would with the list of `offsets`. Returns
/// false, and adds nothing, if the operand is best read as it is.
bool lower_table_gather(ir::ValueId offsets, const GatheredRuns& gathered, Lowering& lowering);

}  // namespace junco::backends::cpu
