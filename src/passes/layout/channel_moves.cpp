#include "passes/layout/channel_moves.hpp"

#include <algorithm>
#include <optional>

#include "ops/support/arguments.hpp"
#include "passes/layout/permuted.hpp"
#include "passes/simplify/slices.hpp"

namespace junco::passes {
namespace {

// A list of more channels than any convolution has would only take memory.
constexpr std::int64_t most_channels = 1 << 16;

bool has_channels(const TensorType& type) {
  return type.shape.is_static() && type.shape.rank() > 0 && type.shape.elements() > 0 &&
         channels_of(type.shape) <= most_channels && !type.quantization.axis();
}

bool share_pixels(const Shape& a, const Shape& b) {
  return a.rank() == b.rank() && std::equal(a.begin(), a.end() - 1, b.begin());
}

std::optional<ChannelMove> as_concat(const ir::Graph& graph, const ir::Node& node) {
  const Shape& result = graph.type(node.outputs[0]).shape;
  const auto is_part = [&](ir::ValueId id) { return has_channels(graph.type(id)); };
  if (ops::resolve_axis(node.op.as<Concat>()->axis, result.rank()) != result.rank() - 1 ||
      !std::ranges::all_of(node.inputs, is_part)) {
    return {};
  }
  ChannelMove move{node.inputs, Ints(channels_of(result))};
  for (std::int64_t i = 0; i < channels_of(result); ++i) move.channels[i] = i;
  return move;
}

std::optional<ChannelMove> as_slice(const ir::Graph& graph, const ir::Node& node) {
  const std::vector<Taken> axes = taken_by(graph, node);
  if (axes.empty() || !has_channels(graph.type(node.inputs[0])) ||
      !share_pixels(graph.type(node.inputs[0]).shape, graph.type(node.outputs[0]).shape) ||
      std::any_of(axes.begin(), axes.end() - 1,
                  [](const Taken& axis) { return axis.start != 0; })) {
    return {};
  }
  const auto [start, step, count] = axes.back();
  ChannelMove move{{node.inputs[0]}, Ints(count)};
  for (std::int64_t i = 0; i < count; ++i) move.channels[i] = start + i * step;
  return move;
}

/// A Reshape that splits the channels into two axes, a Transpose of those, and a Reshape back.
std::optional<ChannelMove> as_shuffle(const ir::Editor& editor, const ir::Node& node) {
  const ir::Graph& graph = editor.graph();
  const Shape& result = graph.type(node.outputs[0]).shape;
  const ir::Node* transpose = editor.private_producer(node.inputs[0]);
  if (transpose == nullptr) return {};
  Order swapped = identity_order(result.rank() + 1);
  std::swap(swapped[result.rank() - 1], swapped[result.rank()]);
  if (order_of_transpose(graph, *transpose) != swapped) return {};
  const ir::Node* split = editor.private_producer(transpose->inputs[0]);
  if (split == nullptr || split->op.as<Reshape>() == nullptr) return {};

  const ir::ValueId input = split->inputs[0];
  const Shape& grouped = graph.type(split->outputs[0]).shape;
  if (graph.type(input).shape != result || !grouped.is_static() ||
      !std::equal(result.begin(), result.end() - 1, grouped.begin())) {
    return {};
  }
  const std::int64_t groups = grouped[result.rank() - 1];
  ChannelMove move{{input}, Ints(channels_of(result)), {split->outputs[0], transpose->outputs[0]}};
  for (std::int64_t i = 0; i < channels_of(result); ++i) {
    move.channels[i] = i % groups * channels_of(grouped) + i / groups;
  }
  return move;
}

}  // namespace

ChannelMoves find_channel_moves(const ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  ChannelMoves moves;
  editor.for_each_node([&](const ir::Node& node) {
    if (node.outputs.size() != 1 || !has_channels(graph.type(node.outputs[0]))) return;
    std::optional<ChannelMove> move = node.op.as<Concat>()    ? as_concat(graph, node)
                                      : node.op.as<Reshape>() ? as_shuffle(editor, node)
                                                              : as_slice(graph, node);
    if (move) moves.emplace(node.outputs[0], std::move(*move));
  });
  return moves;
}

}  // namespace junco::passes
