#include "passes/layout/channel_moves.hpp"

#include <algorithm>

#include "ops/arguments.hpp"
#include "passes/layout/permuted.hpp"
#include "passes/slices.hpp"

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
std::optional<ChannelMove> as_shuffle(const ir::Graph& graph, const ir::Node& node,
                                      const std::vector<int>& producers,
                                      const std::vector<int>& uses) {
  const auto only_for = [&](const ir::Node& user) {
    return uses[user.inputs[0]] == 1 ? producers[user.inputs[0]] : -1;
  };
  const Shape& result = graph.type(node.outputs[0]).shape;
  const int transpose = only_for(node);
  if (transpose < 0) return {};
  Order swapped = identity_order(result.rank() + 1);
  std::swap(swapped[result.rank() - 1], swapped[result.rank()]);
  if (order_of_transpose(graph, graph.nodes[transpose]) != swapped) return {};
  const int split = only_for(graph.nodes[transpose]);
  if (split < 0 || graph.nodes[split].op.as<Reshape>() == nullptr) return {};

  const ir::ValueId input = graph.nodes[split].inputs[0];
  const Shape& grouped = graph.type(graph.nodes[split].outputs[0]).shape;
  if (graph.type(input).shape != result || !grouped.is_static() ||
      !std::equal(result.begin(), result.end() - 1, grouped.begin())) {
    return {};
  }
  const std::int64_t groups = grouped[result.rank() - 1];
  ChannelMove move{{input}, Ints(channels_of(result)), {split, transpose}};
  for (std::int64_t i = 0; i < channels_of(result); ++i) {
    move.channels[i] = i % groups * channels_of(grouped) + i / groups;
  }
  return move;
}

}  // namespace

std::vector<std::optional<ChannelMove>> find_channel_moves(const ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  const std::vector<int> uses = ir::count_uses(graph);
  std::vector<std::optional<ChannelMove>> moves(graph.nodes.size());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const ir::Node& node = graph.nodes[i];
    if (node.outputs.size() != 1) continue;
    const TensorType& result = graph.type(node.outputs[0]);
    if (!has_channels(result)) continue;
    if (node.op.as<Concat>() != nullptr) {
      moves[i] = as_concat(graph, node);
    } else if (node.op.as<Reshape>() != nullptr) {
      moves[i] = as_shuffle(graph, node, producers, uses);
    } else {
      moves[i] = as_slice(graph, node);
    }
  }
  return moves;
}

}  // namespace junco::passes
