#pragma once

#include <functional>

#include "graph/composites.hpp"
#include "graph/editor.hpp"
#include "graph/symbolic/symbols.hpp"
#include "passes/fuse/abilities.hpp"

// The passes that run when a graph is compiled, after its dimensions have been traced. They compare
// dimensions through `ir::dims_of`, since a value's type holds only the example's.

namespace junco::passes {

/// Asks the backend that a node has been placed on. False for a node that does no work.
using Takes = std::function<bool(Fusion, const ir::Node&)>;

/// What a fusion works with.
struct Fuser {
  ir::Editor& editor;
  ir::Graph& graph;
  ir::Symbols& symbols;
  const Takes& takes;
};

/// Makes a view of each result that is a run of its operand's bytes. Any backend can read those, so
/// this comes before nodes are placed.
void make_dense_views(ir::Graph& graph, ir::Symbols& symbols);

/// Runs the fusions below, in their order, on a graph whose nodes have been placed.
void fuse(ir::Graph& graph, ir::Symbols& symbols, const Takes& takes);

/// Makes an Attention of each float32 MatMul, Softmax and MatMul, with the scales, masks and
/// rearrangements around them.
void fuse_attention(const Fuser& fuser);
/// Makes a Rotate of each rotary embedding that is spelled out.
void fuse_rotations(const Fuser& fuser);
/// Puts a residual add, a PReLU and a leaky ReLU into the float32 product before them.
void fuse_epilogues(const Fuser& fuser);
/// Makes a Unary of each activation that its node's backend cannot apply.
void split_activations(const Fuser& fuser);
/// Makes one node of quantizing a tensor to fit its range, and puts the scales of an integer
/// product's sums into that product.
void fuse_dynamic_quantization(const Fuser& fuser);
/// Joins elementwise nodes into groups that have one result.
void fuse_elementwise(const Fuser& fuser);
/// Makes the elementwise nodes that alone read a product its post-ops.
void fuse_post_ops(const Fuser& fuser);
/// Pairs the minimum of a tensor with its maximum, so that it is read once.
void fuse_extremes(const Fuser& fuser);
/// Turns the nodes that only move elements into strided views, and copies where those cannot serve.
void make_strided_views(const Fuser& fuser);
/// Makes two copies of a Concat that replaces a part of a tensor, wherever that part lies.
void fuse_splices(const Fuser& fuser);
/// Joins products of which each alone reads the one before.
void fuse_row_pipelines(const Fuser& fuser);
/// Joins the BlockMatMuls that read the same rows, and the Normalize that only they read.
void fuse_block_products(const Fuser& fuser);

/// A composite of the members, in their order, which gives the last one's results. The bodies of
/// members that are composites become part of its own, unless it `has_layers`.
ir::Node composite_of(const Op& op, List<const ir::Node*> members);

/// How often a node, or its body if it has one, has the value as an operand.
std::ptrdiff_t reads_of(const ir::Node& node, ir::ValueId id);

/// One for each channel. Empty unless it is a float32 constant that varies along the last axis
/// alone.
std::vector<float> floats_by_channel(const Tensor* constant, std::int64_t channels);

/// A node that does no work, and says that `to` needs `from` because they share their elements.
ir::Node alias(ir::ValueId from, ir::ValueId to);

/// Whether the node's result is all the bytes of its operand.
bool is_whole_view(const ir::Graph& graph, const ir::Node& node);
/// Whether it is such a view that changes only axes of 1, or the encoding.
bool is_transparent_view(const ir::Graph& graph, const ir::Node& node);

}  // namespace junco::passes
