#include "formats/entries.hpp"

#include <algorithm>
#include <numeric>

#include "core/dtype.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats {
namespace {

using Entries = std::vector<Entry>;

/// A Pad's list is the longest that decides a shape.
constexpr std::int64_t most_entries = std::int64_t{2} * Shape::max_rank;
/// How many nodes one search may visit.
constexpr int most_visits = 128;

bool is_short_list(const TensorType& type) {
  return (type.dtype == DType::i32 || type.dtype == DType::i64) && !type.quantization &&
         type.shape.is_static() && type.shape.elements() <= most_entries;
}

/// While a graph is being read, later nodes have greater results.
const ir::Node* find_producer(const ir::Graph& graph, ir::ValueId value) {
  const auto found = std::ranges::partition_point(
      graph.nodes, [&](const ir::Node& node) { return node.outputs[0] < value; });
  return found != graph.nodes.end() && found->outputs[0] == value ? &*found : nullptr;
}

bool only_moves(const Op& op) {
  return op.as<Concat>() || op.as<Gather>() || op.as<Slice>() || op.as<StridedSlice>() ||
         op.as<Reshape>() || op.as<Squeeze>() || op.as<Unsqueeze>();
}

class Search {
 public:
  explicit Search(const ir::Graph& graph) : graph_(graph) {}

  /// For a short list.
  Entries entries(ir::ValueId value) {
    Entries found(graph_.type(value).shape.elements());
    if (const Tensor* constant = graph_.constant(value)) {
      const Ints numbers = ops::load<std::int64_t>(*constant);
      for (std::size_t i = 0; i < found.size(); ++i) found[i].number = numbers[i];
      return found;
    }
    const ir::Node* node = find_producer(graph_, value);
    if (node == nullptr || ++visits_ > most_visits) return found;
    if (node->op.as<ShapeOf>()) {
      for (int axis = 0; axis < std::ssize(found); ++axis) {
        found[axis] = entry_for_extent(graph_, node->inputs[0], axis);
      }
    } else if (node->op.as<Cast>() && is_short_list(graph_.type(node->inputs[0]))) {
      found = entries(node->inputs[0]);
      for (Entry& entry : found) {
        const bool narrows = entry.number && graph_.type(value).dtype == DType::i32;
        if (narrows) entry.number = static_cast<std::int32_t>(*entry.number);
      }
    } else if (only_moves(node->op)) {
      return moved(*node).value_or(found);
    }
    return found;
  }

 private:
  /// Runs the node on the entries' numbers in a list of them all, to see where each goes.
  std::optional<Entries> moved(const ir::Node& node) {
    Entries all;
    std::vector<Tensor> operands(node.inputs.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const ir::ValueId id = node.inputs[i];
      if (id == ir::no_value) continue;
      if (i > 0 && !node.op.as<Concat>()) {
        if (graph_.constant(id) == nullptr) return {};
        operands[i] = *graph_.constant(id);
        continue;
      }
      if (!is_short_list(graph_.type(id))) return {};
      const Entries part = entries(id);
      Ints places(part.size());
      std::iota(places.begin(), places.end(), std::ssize(all));
      operands[i] = Tensor::of<std::int64_t>(graph_.type(id).shape, places);
      all.insert(all.end(), part.begin(), part.end());
    }
    const Ints places = ops::load<std::int64_t>(ops::evaluate(node.op, operands)[0]);
    Entries found(places.size());
    std::ranges::transform(places, found.begin(), [&](std::int64_t place) { return all[place]; });
    return found;
  }

  const ir::Graph& graph_;
  int visits_ = 0;
};

}  // namespace

Entry entry_for_extent(const ir::Graph& graph, ir::ValueId tensor, int axis) {
  const std::int64_t extent = graph.type(tensor).shape[axis];
  return ops::is_known(extent) ? Entry{extent} : Entry{{}, tensor, axis};
}

std::optional<Entries> entries_of(const ir::Graph& graph, ir::ValueId value) {
  if (!is_short_list(graph.type(value))) return {};
  return Search(graph).entries(value);
}

bool take_known_extents(ir::Graph& graph) {
  const ir::Node& node = graph.nodes.back();
  const bool takes_shape = node.op.as<Reshape>() || node.op.as<Broadcast>();
  if (!takes_shape || node.inputs.size() != 2 || node.inputs[1] == ir::no_value) return false;
  if (graph.constant(node.inputs[1]) != nullptr) return false;
  const std::optional<Entries> entries = entries_of(graph, node.inputs[1]);
  if (!entries) return false;
  Shape shape;
  for (const Entry& entry : *entries) {
    shape.push_back(entry.number >= 0 ? *entry.number : Shape::unknown);
  }
  if (node.op.as<Broadcast>()) shape = ops::broadcast(graph.type(node.inputs[0]).shape, shape);
  graph.values[node.outputs[0]].type.shape = shape;
  return true;
}

void use_known_entries(ir::Graph& graph) {
  if (take_known_extents(graph)) return;
  const ir::Node& node = graph.nodes.back();
  const std::optional<Entries> entries = entries_of(graph, node.outputs[0]);
  const auto has_number = [](const Entry& entry) { return entry.number.has_value(); };
  if (!only_moves(node.op) || !entries || !std::ranges::all_of(*entries, has_number)) return;
  ir::Value& result = graph.values[node.outputs[0]];
  result.constant = Tensor(result.type);
  ops::generate(result.constant, [&](std::int64_t i) { return *(*entries)[i].number; });
  graph.nodes.pop_back();
}

}  // namespace junco::formats
