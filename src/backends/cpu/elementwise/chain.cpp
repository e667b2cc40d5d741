#include "backends/cpu/elementwise/chain.hpp"

#include <algorithm>
#include <utility>

#include "backends/cpu/elementwise/byte_tables.hpp"
#include "backends/cpu/formats.hpp"

namespace junco::backends::cpu {
namespace {

/// Works back from the result, so a node that a table has replaced makes no call.
class Builder {
 public:
  Builder(std::span<const ir::Node> nodes, Lowering& lowering)
      : nodes_(nodes),
        lowering_(lowering),
        graph_(lowering.graph()),
        tables_(graph_, nodes),
        results_(nodes.size(), no_array),
        chain_{long_axes(graph_.type(nodes.back().outputs[0]).shape)} {}

  Chain build() && {
    result_of(nodes_.size() - 1);
    return std::move(chain_);
  }

 private:
  ArrayId result_of(std::size_t node) {
    if (results_[node] == no_array) results_[node] = compute(node);
    return results_[node];
  }

  ArrayId array_of(const Use& use) {
    const ir::Node& node = nodes_[use.node];
    const ir::ValueId value = node.inputs[use.operand];
    if (value == ir::no_value) return no_array;
    if (const std::optional<std::size_t> writer = writer_of(nodes_, use)) return result_of(*writer);
    const auto known = std::ranges::find(chain_.sources, value, &Source::value);
    const TensorType& type = graph_.type(value);
    const Shape& result = node.is_view ? type.shape : graph_.type(node.outputs[0]).shape;
    const AxisSet axes = varying_axes(type.shape, result);
    if (known != chain_.sources.end() && known->axes == axes) {
      return static_cast<ArrayId>(known - chain_.sources.begin());
    }
    chain_.sources.push_back({value, static_cast<std::ptrdiff_t>(size_of(type.dtype)), axes});
    return static_cast<ArrayId>(chain_.sources.size() - 1);
  }

  ArrayId compute(std::size_t index) {
    const ir::Node& node = nodes_[index];
    if (node.is_view) return array_of({index, 0});
    if (const std::optional<Use> origin = tables_.origin_of(index)) {
      return append_look_up(tables_.table_of(index), array_of(*origin), lowering_, chain_);
    }
    ArrayIds operands = {no_array, no_array, no_array};
    for (std::size_t i = 0; i < node.inputs.size(); ++i) operands[i] = array_of({index, i});

    const Lowering alone = lowering_.for_node(node);
    ArrayId result = no_array;
    ir::visit(node.op, ir::ElementwiseOperators(),
              [&](const auto& op) { result = append(op, operands, alone, chain_); });
    return result;
  }

  std::span<const ir::Node> nodes_;
  Lowering& lowering_;
  const ir::Graph& graph_;
  ByteTables tables_;
  std::vector<ArrayId> results_;
  Chain chain_;
};

}  // namespace

Ints long_axes(const Shape& result) {
  Ints extents;
  for (const std::int64_t extent : result) {
    if (extent != 1) extents.push_back(extent);
  }
  return extents;
}

AxisSet varying_axes(const Shape& operand, const Shape& result) {
  AxisSet axes = 0;
  AxisSet bit = 1;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (result[axis] == 1) continue;
    const int own = axis - (result.rank() - operand.rank());
    if (own >= 0 && operand[own] != 1) axes |= bit;
    bit <<= 1;
  }
  return axes;
}

ArrayId Chain::add(Call call, ArrayId a, ArrayId b, ArrayId c) {
  call.inputs = {a, b, c};
  calls.push_back(std::move(call));
  return most_sources + static_cast<ArrayId>(calls.size() - 1);
}

double Chain::cycles_per_element() const {
  double cycles = 0;
  for (const Call& call : calls) cycles += call.cycles;
  return cycles;
}

Chain make_chain(std::span<const ir::Node> nodes, Lowering& lowering) {
  return Builder(nodes, lowering).build();
}

}  // namespace junco::backends::cpu
