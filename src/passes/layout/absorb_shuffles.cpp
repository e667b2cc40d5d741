#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/dtype.hpp"
#include "passes/layout/channel_moves.hpp"
#include "passes/layout/permuted.hpp"
#include "passes/passes.hpp"

// A value that channel moves make is known by its map: where each of its channels is stored. A
// convolution takes its channels in any order, if its weights are put in that order too. So it
// reads them as they are stored, a run of each source, and the moves before it die.

namespace junco::passes {
namespace {

struct Channel {
  ir::ValueId source;
  std::int64_t place;

  auto operator<=>(const Channel&) const = default;
};

struct Map {
  std::vector<Channel> channels;
  bool is_shuffled = false;
  /// Once a node has read it: a value whose channel `i` is the map's channel `order[i]`.
  ir::ValueId stored = ir::no_value;
  Ints order = {};
};

/// What a node that is not a move makes of the order of its first operand's channels.
enum class Reader { needs_order, keeps_order, takes_any_order };

Reader reader_of(const ir::Graph& graph, const ir::Node& node) {
  if (node.outputs.size() != 1 || graph.type(node.outputs[0]).quantization.axis()) {
    return Reader::needs_order;
  }
  if (const Conv* conv = node.op.as<Conv>()) {
    const Tensor* weights = graph.constant(node.inputs[1]);
    if (weights == nullptr) return Reader::needs_order;
    if (conv->groups == 1) return Reader::takes_any_order;
    const bool has_known_rest =
        node.inputs.size() == 2 || (node.inputs.size() == 3 && graph.constant(node.inputs[2]));
    const bool is_depthwise =
        weights->shape()[0] == conv->groups && channels_of(weights->shape()) == 1;
    return is_depthwise && has_known_rest ? Reader::keeps_order : Reader::needs_order;
  }
  const bool is_by_channel = node.op.as<Unary>() || node.op.as<Quantize>() ||
                             node.op.as<Dequantize>() || node.op.as<Pool>();
  return is_by_channel && node.inputs.size() == 1 ? Reader::keeps_order : Reader::needs_order;
}

/// For each value, whether something needs it with its channels in their order.
std::vector<bool> find_ordered(const ir::Editor& editor, const ChannelMoves& moves) {
  const ir::Graph& graph = editor.graph();
  std::vector<bool> is_ordered(graph.values.size());
  std::vector<bool> is_inner(graph.values.size());
  for (const ir::Port& output : graph.outputs) is_ordered[output.value] = true;
  editor.for_each_node_backwards([&](const ir::Node& node) {
    const ir::ValueId result = node.outputs[0];
    if (moves.contains(result) && !is_ordered[result]) {
      for (const ir::ValueId inner : moves.at(result).inner_values) is_inner[inner] = true;
    } else if (!is_inner[result]) {
      const Reader reader = reader_of(graph, node);
      const bool is_free = reader == Reader::takes_any_order ||
                           (reader == Reader::keeps_order && !is_ordered[node.outputs[0]]);
      for (std::size_t operand = is_free ? 1 : 0; operand < node.inputs.size(); ++operand) {
        if (node.inputs[operand] != ir::no_value) is_ordered[node.inputs[operand]] = true;
      }
    }
  });
  return is_ordered;
}

template <class T>
std::vector<T> picked(std::span<const T> values, const Ints& order) {
  std::vector<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = values[order[i]];
  return result;
}

/// Index `i` along `axis` of the result is the tensor's `order[i]`.
Tensor reordered(const Tensor& tensor, int axis, const Ints& order) {
  TensorType type = tensor.type();
  if (const Quantization& old = tensor.quantization(); old.axis() == axis) {
    type.quantization =
        Quantization::per_axis(axis, picked(old.scales(), order), picked(old.zero_points(), order));
  }
  Tensor result(type);
  const std::int64_t inner = std::accumulate(type.shape.begin() + axis + 1, type.shape.end(),
                                             std::int64_t{1}, std::multiplies());
  visit_dtype(type.dtype, [&]<class T>(T) {
    T* to = static_cast<T*>(result.mutable_data());
    for (std::int64_t first = 0; first < tensor.elements(); first += inner * std::ssize(order)) {
      const T* from = static_cast<const T*>(tensor.data()) + first;
      for (const std::int64_t place : order) {
        for (std::int64_t i = 0; i < inner; ++i) *to++ = from[place * inner + i];
      }
    }
  });
  return result;
}

class Absorber {
 public:
  explicit Absorber(ir::Editor& editor) : editor_(editor), graph_(editor.graph()) {}

  void run(const ChannelMoves& moves) {
    const std::vector<bool> is_ordered = find_ordered(editor_, moves);
    editor_.for_each_node([&](const ir::Node& node) {
      const ir::ValueId result = node.outputs[0];
      if (moves.contains(result)) {
        if (!is_ordered[result]) maps_[result] = map_of(moves.at(result));
      } else if (const auto map = maps_.find(node.inputs.empty() ? ir::no_value : node.inputs[0]);
                 map != maps_.end() && map->second.is_shuffled) {
        read_as_stored(node, map->second);
      }
    });
  }

 private:
  Map map_of(const ChannelMove& move) const {
    Map joined{{}, !move.inner_values.empty()};
    for (const ir::ValueId input : move.inputs) {
      const auto known = maps_.find(input);
      joined.is_shuffled |= known != maps_.end() && known->second.is_shuffled;
      for (std::int64_t i = 0; i < channels_of(graph_.type(input).shape); ++i) {
        joined.channels.push_back(known != maps_.end() ? known->second.channels[i]
                                                       : Channel{input, i});
      }
    }
    joined.channels = picked<Channel>(joined.channels, move.channels);
    return joined;
  }

  /// Joins the map's runs of channels, in the order of their sources.
  void store(Map& map, const ir::Node& user) {
    map.order.resize(map.channels.size());
    std::iota(map.order.begin(), map.order.end(), 0);
    std::ranges::stable_sort(map.order, {}, [&](std::int64_t i) { return map.channels[i]; });
    const std::vector<Channel> sorted = picked<Channel>(map.channels, map.order);
    std::vector<ir::ValueId> runs;
    for (auto next = sorted.begin(); next != sorted.end();) {
      const auto [source, first] = *next;
      std::int64_t end = first;
      for (; next != sorted.end() && *next == Channel{source, end}; ++next) ++end;
      const bool is_whole = end - first == channels_of(graph_.type(source).shape);
      runs.push_back(
          is_whole ? source
                   : editor_.insert(user, Slice{{first}, {end}, {}, {-1}}, {source}, user.name));
    }
    map.stored = runs.size() == 1 ? runs[0] : editor_.insert(user, Concat{-1}, runs, user.name);
  }

  ir::ValueId reorder(ir::ValueId constant, int axis, const Ints& order) {
    return graph_.add_constant(reordered(*graph_.constant(constant), axis, order));
  }

  /// A node that keeps the order gets a copy on the stored channels, whose result is then shuffled
  /// too.
  void read_as_stored(const ir::Node& node, Map& map) {
    const Reader reader = reader_of(graph_, node);
    if (reader == Reader::needs_order) return;  // it is the start of another shuffle
    if (map.stored == ir::no_value) store(map, node);
    std::vector<ir::ValueId> operands = node.inputs;
    operands[0] = map.stored;
    if (reader == Reader::takes_any_order) {
      operands[1] = reorder(operands[1], graph_.type(operands[1]).shape.rank() - 1, map.order);
      return editor_.set_inputs(node, std::move(operands));
    }
    for (std::size_t i = 1; i < operands.size(); ++i)
      operands[i] = reorder(operands[i], 0, map.order);
    const ir::ValueId copy = editor_.insert(node, node.op, operands, node.name);
    Map result{map.channels, true};
    for (std::int64_t i = 0; i < std::ssize(map.order); ++i)
      result.channels[map.order[i]] = {copy, i};
    maps_[node.outputs[0]] = std::move(result);
  }

  ir::Editor& editor_;
  ir::Graph& graph_;
  std::unordered_map<ir::ValueId, Map> maps_;
};

}  // namespace

void absorb_shuffles(ir::Editor& editor) {
  if (!has_transpose(editor)) return;
  const ChannelMoves moves = find_channel_moves(editor);
  const auto is_shuffle = [](const auto& move) { return !move.second.inner_values.empty(); };
  if (std::ranges::any_of(moves, is_shuffle)) Absorber(editor).run(moves);
}

}  // namespace junco::passes
