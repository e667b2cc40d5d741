#pragma once

#include "graph/ir.hpp"

// Rewrites, one a file. None changes a bit of an integer or quantized result. Each may leave nodes
// that nothing uses, for `remove_dead_nodes`.

namespace junco::passes {

/// Makes the nodes of a float16 or bfloat16 graph pass float32 to each other, so that it rounds
/// only at its outputs and casts, and where a Reinterpret or a Custom reads it. This is the graph's
/// meaning, so it runs for every backend and before the rewrites. A second call changes nothing.
void widen_halves(ir::Graph& graph);

/// Runs the rewrites that need no shapes: once, when a model is loaded.
void rewrite_at_load(ir::Graph& graph);

/// Runs the rewrites that may find more once ranks and constant dimensions are known.
void rewrite_after_tracing(ir::Graph& graph);

/// Replaces each node whose results are known before running with constants.
void fold_constants(ir::Graph& graph);

/// Runs `rewrite_at_load` within each If and Loop.
void rewrite_subgraphs(ir::Graph& graph);

/// Removes the nodes that no output needs, and frees the constants that nothing uses.
void remove_dead_nodes(ir::Graph& graph);

/// Moves Transposes past the nodes that can work in any layout, so that they merge or cancel. It
/// never adds to the bytes that are transposed, with a typical extent taken for an unknown one.
/// Transposed constants are left for `fold_constants`.
void move_transposes(ir::Graph& graph);

/// Moves a Transpose of the last two axes into the flags of the MatMul that alone reads it.
void fold_transposed_factors(ir::Graph& graph);

/// Moves arithmetic with a constant for each channel into the weights and the bias of the float32
/// Conv, ConvTranspose or MatMul before it. Reshapes may lie between them, and for a scalar
/// Transposes too.
void fold_scaling(ir::Graph& graph);

/// Moves a Pad with zeros into the padding of the Conv that follows it.
void fold_padding(ir::Graph& graph);

/// Replaces the float nodes that spell out SiLU, hard-swish, GELU, layer normalization and the like
/// with one Unary, Normalize or Softmax.
void recognize_formulas(ir::Graph& graph);

/// Replaces the product of one-hot rows and a constant float32 matrix with a Gather.
void gather_one_hots(ir::Graph& graph);

/// Puts a channel shuffle into the weights of the convolutions that read it, where nothing else
/// needs its order. Concats and slices of channels, and nodes that work on each channel alone, may
/// lie between them. Each convolution then reads one Concat of slices. Needs static shapes.
void absorb_shuffles(ir::Graph& graph);

/// Removes each Reshape and Unsqueeze that changes nothing, as those of a formula for an unknown
/// rank mostly do, so that the nodes around it can be fused. Needs static shapes.
void remove_idle_reshapes(ir::Graph& graph);

/// Makes one Slice of a slice that another alone reads. Needs static shapes.
void merge_slices(ir::Graph& graph);

/// Moves a Unary into the `activation` of the node before it.
void fold_activations(ir::Graph& graph);

}  // namespace junco::passes
