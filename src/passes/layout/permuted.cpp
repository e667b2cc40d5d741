#include "passes/layout/permuted.hpp"

#include <algorithm>
#include <numeric>

#include "core/dtype.hpp"
#include "ops/resize.hpp"
#include "ops/support/arguments.hpp"

namespace junco::passes {
namespace {

bool is_elementwise(const Op& op) {
  return op.as<Unary>() || op.as<Binary>() || op.as<Multiply>() || op.as<Compare>() ||
         op.as<Select>() || op.as<Cast>() || op.as<Quantize>() || op.as<Dequantize>() ||
         op.as<Reinterpret>();
}

/// One node's rule. Each function gives its operator for the stored data, or nothing.
struct Rule {
  const ir::Graph& graph;
  const ir::Node& node;
  const Order& order;
  std::vector<ops::Operand> in = ir::operands_of(graph, node);

  int rank() const { return static_cast<int>(order.size()); }
  std::int64_t stored(std::int64_t axis) const { return order[ops::resolve_axis(axis, rank())]; }

  Ints stored(Ints axes) const {
    for (std::int64_t& axis : axes) axis = stored(axis);
    return axes;
  }

  /// `taken` is an operand whose values have gone into the fields.
  Permuted as(Op op, std::size_t taken = SIZE_MAX) const {
    Permuted result{std::move(op), node.inputs, count_data(node), order, order};
    if (taken < node.inputs.size()) result.operands[taken] = ir::no_value;
    return result;
  }

  Permuted removing(const Ints& axes, Permuted result) const {
    std::vector<bool> is_removed(rank());
    for (const std::int64_t axis : axes) is_removed[ops::resolve_axis(axis, rank())] = true;
    result.output = without_axes(order, is_removed);
    return result;
  }

  /// For an operator with the field `to`, whose scales may run along an axis.
  template <class T>
  Permuted encode(T op) const {
    const Quantization old = op.to.quantization;
    if (const std::optional<int> axis = old.axis()) {
      op.to.quantization = Quantization::per_axis(
          static_cast<int>(stored(*axis)), {old.scales().begin(), old.scales().end()},
          {old.zero_points().begin(), old.zero_points().end()});
    }
    return as(op);
  }

  std::optional<Permuted> slice(Slice op) const {
    std::optional<Ints> axes = ops::list_argument(op.axes, in, 4);
    const std::int64_t count = ops::list_length(op.begin, in, 1);
    if (!axes || count == Shape::unknown) return {};
    op.axes = stored(axes->empty() ? identity_order(static_cast<int>(count)) : *axes);
    return as(op, 4);
  }

  std::optional<Permuted> pad(Pad op) const {
    const std::optional<Ints> pads = ops::list_argument(op.pads, in, 1);
    if (!pads) return {};
    op.pads = *pads;
    for (std::size_t i = 0; i < pads->size(); ++i) op.pads[2 * order[i / 2] + i % 2] = (*pads)[i];
    return as(op, 1);
  }

  /// Integers are interpolated one axis after another, and their bits depend on which comes first.
  std::optional<Permuted> resize(Resize op) const {
    if (op.interpolation != Interpolation::nearest && !is_float(in[0].type->dtype)) {
      Ints changing;
      for (const ops::ResizedAxis& axis : ops::listed_axes(op, in)) {
        const bool is_kept = axis.output != Shape::unknown && axis.input == axis.output &&
                             axis.scale == 0 && op.coordinates != Coordinates::crop;
        if (!is_kept) changing.push_back(order[axis.axis]);
      }
      if (!std::ranges::is_sorted(changing)) return {};
    }
    op.axes = stored(op.axes);
    return as(op);
  }

  std::optional<Permuted> reduce(Reduce op) const {
    const std::optional<Ints> axes = ops::list_argument(op.axes, in, 1);
    if (!axes) return {};
    op.axes = stored(*axes);
    return op.keep_axes ? as(op, 1) : removing(*axes, as(op, 1));
  }

  template <class T>
  std::optional<Permuted> find_extreme(T op) const {
    const std::optional<Ints> axis = ops::list_argument({op.axis}, in, 1);
    if (!axis) return {};
    op.axis = stored(axis->front());
    return op.keep_axis ? as(op, 1) : removing(*axis, as(op, 1));
  }

  /// It is fastest along the last axis.
  std::optional<Permuted> softmax(Softmax op) const {
    if (ops::resolve_axis(op.axis, rank()) == rank() - 1 && order.back() != rank() - 1) return {};
    op.axis = stored(op.axis);
    return as(op);
  }

  std::optional<Permuted> gather(Gather op) const {
    const int places = in[1].type->shape.rank();
    if (op.batch_axes != 0 || (places != 0 && places != 1)) return {};
    const std::int64_t axis = std::exchange(op.axis, stored(op.axis));
    return places == 1 ? as(op) : removing({axis}, as(op));
  }
};

/// Whether a Transpose can carry the scales of every value that the node touches.
bool has_movable_scales(const ir::Graph& graph, const ir::Node& node) {
  const auto is_movable = [&](ir::ValueId id) {
    if (id == ir::no_value) return true;
    const Quantization& quantization = graph.type(id).quantization;
    return !quantization.axis() || (quantization.block_size() == 0 && is_elementwise(node.op));
  };
  return std::ranges::all_of(node.inputs, is_movable) && is_movable(node.outputs[0]);
}

/// Whether a Concat lengthens an input of unknown length, as a decoder's cache is. That may be far
/// longer than the rows that join it, so it is no tensor to transpose in their place.
bool extends_a_cache(const ir::Graph& graph, const ir::Node& concat) {
  return std::ranges::any_of(concat.inputs, [&](ir::ValueId part) {
    const Shape& shape = graph.type(part).shape;
    return shape.has_rank() &&
           shape[ops::resolve_axis(concat.op.as<Concat>()->axis, shape.rank())] == Shape::unknown &&
           std::ranges::count(graph.inputs, part, &ir::Port::value) > 0;
  });
}

}  // namespace

Order identity_order(int rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order inverse(const Order& order) {
  Order result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[order[i]] = static_cast<std::int64_t>(i);
  return result;
}

bool is_identity(const Order& order) { return std::ranges::is_sorted(order); }

bool has_transpose(const ir::Editor& editor) {
  bool has = false;
  editor.for_each_node([&](const ir::Node& node) { has = has || node.op.as<Transpose>(); });
  return has;
}

Order order_of_transpose(const ir::Graph& graph, const ir::Node& node) {
  const auto* transpose = node.op.as<Transpose>();
  if (!transpose || !graph.type(node.inputs[0]).shape.has_rank()) return {};
  const std::optional<Ints> order =
      ops::list_argument(transpose->order, ir::operands_of(graph, node), 1);
  if (!order) return {};
  const std::vector<int> axes = ops::transposed_axes(*transpose, ir::operands_of(graph, node));
  return {axes.begin(), axes.end()};
}

Order without_axes(const Order& order, const std::vector<bool>& is_removed) {
  Order kept;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (is_removed[i]) continue;
    std::int64_t place = order[i];
    for (std::size_t j = 0; j < order.size(); ++j) place -= is_removed[j] && order[j] < order[i];
    kept.push_back(place);
  }
  return kept;
}

std::size_t count_data(const ir::Node& node) {
  const Op& op = node.op;
  if (is_elementwise(op) || op.as<Concat>()) return node.inputs.size();
  return op.as<Slice>() || op.as<Pad>() || op.as<Resize>() || op.as<Reduce>() || op.as<ArgMax>() ||
         op.as<ArgMin>() || op.as<Softmax>() || op.as<Gather>() || op.as<Reshape>() ||
         op.as<Squeeze>() || op.as<Unsqueeze>();
}

std::optional<Permuted> permuted(const ir::Graph& graph, const ir::Node& node, const Order& order) {
  const Op& op = node.op;
  const Shape& result = graph.type(node.outputs[0]).shape;
  if (!result.has_rank() || !has_movable_scales(graph, node)) return {};
  const Rule rule{graph, node, order};
  if (is_elementwise(op)) {
    if (result.rank() != rule.rank()) return {};
    if (const auto* quantize = op.as<Quantize>()) return rule.encode(*quantize);
    if (const auto* reinterpret = op.as<Reinterpret>()) return rule.encode(*reinterpret);
    return rule.as(op);
  }
  if (const auto* concat = op.as<Concat>()) {
    if (extends_a_cache(graph, node)) return {};
    return rule.as(Concat{rule.stored(concat->axis)});
  }
  if (const auto* slice = op.as<Slice>()) return rule.slice(*slice);
  if (const auto* pad = op.as<Pad>()) return rule.pad(*pad);
  if (const auto* resize = op.as<Resize>()) return rule.resize(*resize);
  if (const auto* reduce = op.as<Reduce>()) return rule.reduce(*reduce);
  if (const auto* search = op.as<ArgMax>()) return rule.find_extreme(*search);
  if (const auto* search = op.as<ArgMin>()) return rule.find_extreme(*search);
  if (const auto* softmax = op.as<Softmax>()) return rule.softmax(*softmax);
  if (const auto* gather = op.as<Gather>()) return rule.gather(*gather);
  return permuted_reshape(graph, node, order);
}

}  // namespace junco::passes
