#include <algorithm>
#include <numeric>

#include "graph/symbolic/rules.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"

namespace junco::ir {
namespace {

bool holds_extents(const TensorType& type) {
  return (type.dtype == DType::i32 || type.dtype == DType::i64) && !type.quantization;
}

/// Runs the node on the elements' positions in a list of them all, to see where each goes. The
/// operands from `first_moved` to before `end_moved` are the ones whose elements it moves.
std::optional<Dims> moved_elements(const Example& example, std::size_t first_moved,
                                   std::size_t end_moved) {
  Dims all;
  std::vector<Tensor> operands(example.operands().size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!example.has(i)) continue;
    const Dims elements = example.elements(i);
    if (i < first_moved || i >= end_moved) {
      if (!std::ranges::all_of(elements, &Dim::is_constant)) return {};
      operands[i] = *example.operands()[i].value;
      continue;
    }
    Ints places(elements.size());
    std::iota(places.begin(), places.end(), std::ssize(all));
    operands[i] = Tensor::of<std::int64_t>(example.operands()[i].type->shape, places);
    all.insert(all.end(), elements.begin(), elements.end());
  }
  Dims moved;
  for (const auto place : ops::load<std::int64_t>(ops::evaluate(example.node.op, operands)[0])) {
    moved.push_back(all[place]);
  }
  return moved;
}

/// `combine(a, b)` for each element of the result, to which both operands broadcast.
template <class Combine>
std::optional<Dims> combined_elements(const Example& example, const TensorType& result,
                                      const Combine& combine) {
  const ops::Operands in = example.operands();
  if (!holds_extents(*in[0].type) || !holds_extents(*in[1].type)) return {};
  const Dims a = example.list({}, 0);
  const Dims b = example.list({}, 1);
  const Ints a_places = ops::broadcast_offsets(in[0].type->shape, result.shape);
  const Ints b_places = ops::broadcast_offsets(in[1].type->shape, result.shape);
  Dims elements;
  for (std::size_t i = 0; i < a_places.size(); ++i) {
    const std::optional<Dim> element = combine(a[a_places[i]], b[b_places[i]]);
    if (!element) return {};
    elements.push_back(*element);
  }
  return elements;
}

/// Whether arithmetic on it is the same in any integer type.
bool is_modest(const Dim& dim) {
  return !dim.is_constant() || (dim.value() >= -INT32_MAX && dim.value() <= INT32_MAX);
}

std::optional<Dim> binary_element(BinaryKind kind, const Dim& a, const Dim& b, Symbols& symbols) {
  if (kind == BinaryKind::minimum) return symbols.min(a, b);
  if (kind == BinaryKind::maximum) return symbols.max(a, b);
  if (!is_modest(a) || !is_modest(b)) return {};
  if (kind == BinaryKind::add) return a + b;
  if (kind == BinaryKind::subtract) return a - b;
  const bool divides = kind == BinaryKind::divide || kind == BinaryKind::floor_divide;
  const bool leaves = kind == BinaryKind::modulo || kind == BinaryKind::remainder;
  // Where the roundings agree.
  if ((!divides && !leaves) || symbols.less(a, 0) || !symbols.less(0, b)) return {};
  return divides ? symbols.quotient(a, b) : a - symbols.quotient(a, b) * b;
}

bool holds(Comparison kind, const Dim& a, const Dim& b, Symbols& symbols) {
  switch (kind) {
    case Comparison::equal: return symbols.equal(a, b);
    case Comparison::not_equal: return !symbols.equal(a, b);
    case Comparison::less: return symbols.less(a, b);
    case Comparison::less_equal: return !symbols.less(b, a);
    case Comparison::greater: return symbols.less(b, a);
    case Comparison::greater_equal: break;
  }
  return !symbols.less(a, b);
}

/// For operators whose result is a plain int32 or int64, and may not fit it.
std::optional<Dims> exact_elements(const Example& example, const TensorType& result) {
  const Op& op = example.node.op;
  if (op.as<ShapeOf>()) return example.dims(0);
  if (!holds_extents(*example.operands()[0].type)) return {};
  if (op.as<Cast>()) return example.list({}, 0);
  if (const auto* binary = op.as<Binary>(); binary && binary->activation == Activation{}) {
    return combined_elements(example, result, [&](const Dim& a, const Dim& b) {
      return binary_element(binary->kind, a, b, example.symbols);
    });
  }
  const auto* multiply = op.as<Multiply>();
  if (multiply && multiply->scale == 1 && multiply->activation == Activation{}) {
    return combined_elements(example, result, [](const Dim& a, const Dim& b) {
      return is_modest(a) && is_modest(b) ? std::optional(a * b) : std::nullopt;
    });
  }
  Dims elements = example.list({}, 0);
  if (!std::ranges::all_of(elements, is_modest)) return {};
  if (const auto* unary = op.as<Unary>(); unary && unary->kind == UnaryKind::negate) {
    for (Dim& element : elements) element = 0 - element;
    return elements;
  }
  const auto* reduce = op.as<Reduce>();
  if (reduce && reduce->kind == ReduceKind::product && result.shape.elements() == 1) {
    return Dims{product_of(elements)};
  }
  return {};
}

}  // namespace

std::optional<Dims> compute_elements(const Example& example, const TensorType& result) {
  const Op& op = example.node.op;
  if (ops::is_one_of<Reshape, Squeeze, Unsqueeze, Transpose, Broadcast, Slice, StridedSlice, Gather,
                     GatherElements>(op)) {
    return moved_elements(example, 0, 1);
  }
  if (op.as<Concat>()) return moved_elements(example, 0, SIZE_MAX);
  if (op.as<Select>()) return moved_elements(example, 1, 3);
  if (const auto* compare = op.as<Compare>()) {
    return combined_elements(example, result, [&](const Dim& a, const Dim& b) {
      return std::optional<Dim>(holds(compare->kind, a, b, example.symbols) ? 1 : 0);
    });
  }
  std::optional<Dims> elements =
      holds_extents(result) ? exact_elements(example, result) : std::nullopt;
  if (!elements) return {};
  for (Dim& element : *elements) {
    element = example.symbols.as_number(element);
    if (result.dtype == DType::i32 && !is_modest(element)) return {};
  }
  return elements;
}

}  // namespace junco::ir
