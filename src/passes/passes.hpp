#pragma once

#include "graph/editor.hpp"

// Rewrites, one a file. Given the same operand bits, none changes a bit of an integer or quantized
// result. None takes two unknown extents as equal. The fusions are in fuse/.
//
// Those that take an editor may share one. It does not visit the nodes that a rewrite inserts, so a
// later rewrite that must see those needs a new editor.

namespace junco::passes {

/// Makes the nodes of a float16 or bfloat16 graph pass float32 to each other, so that it rounds
/// only at its outputs and casts, and where a Reinterpret or a Custom reads it. This is the graph's
/// meaning, so it runs for every backend and before the rewrites. A second call changes nothing.
void widen_halves(ir::Graph& graph);

/// Makes a MatMul on float32 weights of each BlockMatMul whose weights are constants, for a backend
/// that has only that.
void expand_block_products(ir::Graph& graph);

/// Runs the rewrites that need no shapes: once, when a model is loaded.
void rewrite_at_load(ir::Graph& graph);

/// Runs the rewrites that may find more once ranks and dimensions are known.
void rewrite_after_tracing(ir::Graph& graph);

// simplify/

/// Replaces each node whose results are known before running with constants. It may leave nodes
/// that nothing uses, which the next editor erases.
void fold_constants(ir::Graph& graph);

/// Removes the nodes that no output needs, and frees the constants that nothing uses.
void remove_dead_nodes(ir::Graph& graph);

/// Removes each Reshape, Unsqueeze and Cast to float32 that changes nothing, so that the nodes
/// around it can be fused. The formulas for an unknown rank leave many.
void remove_idle_nodes(ir::Editor& editor);

/// Keeps one of the nodes that have equal operators and equal operands. Small constants are
/// compared by their elements. A merged result has several uses, so run it after the rewrites that
/// need a float or quantized value to have one.
void merge_duplicates(ir::Editor& editor);

/// The same for nodes with int64, int32 or bool results alone: shapes, positions and masks. No
/// rewrite needs those to have one use, so it can run first, and leave the others fewer nodes.
void merge_integer_duplicates(ir::Editor& editor);

/// Moves arithmetic with a constant for each channel into the constant weights and bias of the
/// float32 Conv, ConvTranspose or MatMul before it. An added row becomes the bias of one that has
/// none, whatever its weights, unless it is attention's mask. Reshapes may lie between them, and
/// for a scalar Transposes too. A MatMul's large weights are not scaled out of 16 bits that they
/// fit.
void fold_scaling(ir::Editor& editor);

/// Moves a Pad with zeros into the padding of the Conv that follows it.
void fold_padding(ir::Editor& editor);

/// Moves a Unary into the `activation` of the node before it.
void fold_activations(ir::Editor& editor);

/// Replaces the float nodes that spell out SiLU, hard-swish, GELU, layer normalization and the like
/// with one Unary, Normalize or Softmax.
void recognize_formulas(ir::Editor& editor);

/// Replaces the product of one-hot rows and a constant float32 matrix with a Gather.
void gather_one_hots(ir::Editor& editor);

/// Makes one Slice of a slice that another alone reads, unless both cut an axis of unknown extent.
void merge_slices(ir::Editor& editor);

/// Makes one product of the float32 MatMuls that give an attention its queries, keys and values.
void merge_projections(ir::Editor& editor);

// layout/

/// Moves Transposes past the nodes that can work in any layout, so that they merge or cancel. It
/// never adds to the bytes that are transposed, with a typical extent taken for an unknown one.
/// Transposed constants are left for `fold_constants`, and unused nodes for `Editor::finish`.
void move_transposes(ir::Editor& editor);

/// Moves a Transpose of the last two axes into the flags of the MatMul that alone reads it.
void fold_transposed_factors(ir::Editor& editor);

/// Makes the MatMuls and the Gathers of a large constant's Transpose read that constant itself. It
/// must run before the Transpose is folded.
void read_weights_untransposed(ir::Editor& editor);

/// Puts a channel shuffle of a static shape into the weights of the convolutions that read it,
/// where nothing else needs its order. Concats and slices of channels, and nodes that work on each
/// channel alone, may lie between them. Each convolution then reads one Concat of slices.
void absorb_shuffles(ir::Editor& editor);

// quantize/

/// Makes a BlockMatMul of a float32 product whose weights are a large dequantized constant, and has
/// a Gather from such a table, or from 2- or 4-bit integers, expand only the rows that it takes. It
/// must run before the constants are folded.
void keep_weights_small(ir::Editor& editor);

/// Makes one quantized node of a float32 one between Dequantize and Quantize, within subgraphs too.
/// The floats between them are then never rounded, so a result may move by one step. It must run
/// first, since the other rewrites would change what it finds. Returns the values of `graph` itself
/// that it has replaced, in running order.
std::vector<ir::Replacement> fuse_qdq(ir::Graph& graph);

}  // namespace junco::passes
