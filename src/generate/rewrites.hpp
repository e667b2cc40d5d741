#pragma once

#include <optional>
#include <vector>

#include "graph/ir.hpp"

// What a generator changes in a decoder's graph, before the engine's own rewrites.

namespace junco::generate {

// inputs.cpp

/// Makes an input of one element a constant, and keeps only the branches that it then leaves.
void fix_input(ir::Graph& graph, std::size_t input, std::int64_t number);

/// Makes each open extent of an input 1, and constants of the shapes that are then known.
void fix_shape(ir::Graph& graph, std::size_t input);

/// Makes the 16-bit float inputs and outputs float32, with no rounding at them. A row of a cache
/// then has the same value in the run that makes it as in later ones, and no run converts a cache.
/// A cache that an ExtendCache updates has both already, and stays small.
void widen_ports(ir::Graph& graph);

/// If the graph only counts the ones and the columns of that mask, it gets the text's length in a
/// new input instead. All tokens then have inputs of the same shapes, and so share one plan.
void count_mask(ir::Graph& graph, std::size_t mask);

/// Removes the nodes and the inputs that no output needs.
void remove_unused_inputs(ir::Graph& graph);

// growth.cpp

/// An input, and the output that gives its next value.
struct CachePorts {
  std::size_t past;
  std::size_t present;
};

/// The axis along which `present` is `past` with new rows written into its spare room, if it is, as
/// for GroupQueryAttention.
std::optional<int> axis_filled_in_place(const ir::Graph& graph, const std::vector<int>& producers,
                                        const CachePorts& cache);

/// The window of the attention that reads the cache `past`, or 0. A cache that slides along the
/// text keeps the length that it is given, which must be at least that.
std::int64_t least_sliding_rows(const ir::Graph& graph, const std::vector<int>& producers,
                                ir::ValueId past);

/// The axis along which `present` is a Concat of `past` and new rows, if it is.
std::optional<int> axis_of_concat(const ir::Graph& graph, const std::vector<int>& producers,
                                  const CachePorts& cache);

/// Turns each of such caches into one buffer with room to spare, which a run may update in place:
///
///     present = Concat(past, rows)      present = past, with `rows` written from `length` on
///     y = attend(present)               y = attend(present[:length + count of rows])
///
/// `length` is a new input, after the others. `past` must have only that axis open.
void write_rows_in_place(ir::Graph& graph, const std::vector<CachePorts>& caches);

// head.cpp

/// Takes the *head* out of a decoder whose last output is its logits: the nodes on the way to them
/// that work on each row alone, and that nothing else needs. Those are the last product, and often
/// the last layer's too. In place of the logits, the decoder then has an output for each of the
/// head's inputs, of which the head may be given just the last rows.
ir::Graph split_head(ir::Graph& decoder);

/// Whether the graph quantizes floats by the range of a whole tensor, as DynamicQuantizeLinear
/// does. A row's result then depends on the rows that run with it.
bool mixes_rows(const ir::Graph& graph);

}  // namespace junco::generate
