#include "graph/symbolic/infer.hpp"

#include <algorithm>

#include "graph/control.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

bool is_short(const TensorType& type) {
  return type.shape.is_static() && type.shape.elements() <= most_known_elements;
}

/// Whether the values would be the same operand of `infer` for any symbols.
bool are_same_operand(const std::optional<Value>& a, const std::optional<Value>& b) {
  if (!a || !b) return !a && !b;
  if (a->type != b->type || !a->symbolic != !b->symbolic || !a->constant != !b->constant) {
    return false;
  }
  if (a->symbolic) {
    return a->symbolic->dims == b->symbolic->dims && a->symbolic->elements == b->symbolic->elements;
  }
  for (std::int64_t i = 0; i < a->constant.elements(); ++i) {
    if (read_element(a->constant, i) != read_element(b->constant, i)) return false;
  }
  return true;
}

/// Scales along an axis are part of a type, so they need its shape and any bounds to be constant.
void fix_operands(const Example& example) {
  for (std::size_t i = 0; i < example.operands().size(); ++i) {
    if (!example.has(i)) continue;
    for (const Dim& dim : example.dims(i)) example.symbols.fix(dim);
    if (ops::is_shape_operand(example.node.op, i)) example.fix_elements(i);
  }
}

/// Whether any operand's dimensions, or the elements of one that decides a shape, are open.
bool has_open_shapes(const Graph& graph, const Node& node) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == no_value) continue;
    const Value& value = graph.values[node.inputs[i]];
    if (has_open_dims(value) || (is_bound(value) && ops::is_shape_operand(node.op, i))) return true;
  }
  return false;
}

/// What `infer` can tell without the numbers that the symbols stand for.
ops::Types infer_for_any_symbols(const ShapeProgram::Call& call, const ops::Types& in_example) {
  std::vector<ops::Operand> operands;
  operands.reserve(call.operands.size());
  for (const std::optional<Value>& value : call.operands) {
    operands.push_back(
        {value ? &value->type : nullptr, value && value->constant ? &value->constant : nullptr});
  }
  const ops::Types open = ops::infer(call.op, operands);
  ops::Types types = in_example;
  for (std::size_t i = 0; i < types.size(); ++i) {
    Shape& shape = types[i].shape;
    const bool has_rank = i < open.size() && open[i].shape.rank() == shape.rank();
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!has_rank || open[i].shape[axis] != shape[axis]) shape[axis] = Shape::unknown;
    }
  }
  return types;
}

}  // namespace

Inference::Call Inference::call_for(const Example& example, Call::Gives gives) const {
  Call call{gives, example.node.op, {}, {}};
  for (std::size_t i = 0; i < example.operands().size(); ++i) {
    std::optional<Value>& operand = call.operands.emplace_back();
    if (!example.has(i)) continue;
    Value value = graph_.values[example.node.inputs[i]];
    if (gives == Call::Gives::dims && !ops::is_shape_operand(call.op, i)) {
      value.constant = {};
      set_dims(value, example.dims(i));
    }
    simplify(value, symbols_);
    operand = std::move(value);
  }
  return call;
}

Dims Inference::add_once(Call call, const ops::Types& results) {
  const std::int64_t key = results[0].shape.elements();
  for (auto [made, end] = calls_.equal_range(key); made != end; ++made) {
    const Call& other = made->second.call;
    if (ops::are_equal(other.op, call.op) &&
        std::ranges::equal(other.operands, call.operands, are_same_operand)) {
      return made->second.given;
    }
  }
  const Dims given = symbols_.add(call);
  return calls_.emplace(key, MadeCall{std::move(call), given})->second.given;
}

std::vector<Dims> Inference::dims_by_call(const Example& example, const ops::Types& results) {
  Call call = call_for(example, Call::Gives::dims);
  const ops::Types open = call.results = infer_for_any_symbols(call, results);
  const Dims given = add_once(std::move(call), results);
  const Dims before = example.has(0) ? example.dims(0) : Dims();
  auto next = given.begin();
  std::vector<Dims> all;
  for (std::size_t i = 0; i < open.size(); ++i) {
    Dims& dims = all.emplace_back(open[i].shape.begin(), open[i].shape.end());
    for (int axis = 0; axis < std::ssize(dims); ++axis) {
      if (dims[axis] != Shape::unknown) continue;
      dims[axis] = *next++;
      // Most operators keep most axes, and a guard that says so saves a symbol.
      const bool seems_kept = axis < std::ssize(before) &&
                              before[axis].at(symbols_.example()) == results[i].shape[axis];
      if (seems_kept && !before[axis].is_constant()) symbols_.equal(dims[axis], before[axis]);
    }
  }
  return all;
}

void Inference::infer(const Node& node) {
  const Example example(graph_, node, symbols_);
  const ops::Types results = ops::infer(node.op, example.operands());
  for (std::size_t i = 0; i < results.size(); ++i) graph_.values[node.outputs[i]] = {results[i]};
  if (!has_open_shapes(graph_, node)) return;
  const auto has_axis = [](const TensorType& type) { return type.quantization.axis().has_value(); };
  if (std::ranges::any_of(results, has_axis)) return fix_operands(example);

  const std::optional<Dims> by_rule = infer_dims(example, results[0].shape);
  std::vector<Dims> all = by_rule ? std::vector<Dims>{*by_rule} : dims_by_call(example, results);
  for (std::size_t i = 0; i < results.size(); ++i) {
    for (Dim& dim : all[i]) dim = symbols_.as_extent(dim);
    if (shape_at(all[i], symbols_.example()) != results[i].shape) throw TooComplex();
    set_dims(graph_.values[node.outputs[i]], std::move(all[i]));
  }
}

bool Inference::bind_elements(const Node& node, bool decides_shape) {
  const auto is_known = [&](ValueId id) {
    return id == no_value || graph_.constant(id) || is_bound(graph_.values[id]);
  };
  const auto is_list = [&](ValueId id) { return id == no_value || is_short(graph_.type(id)); };
  const bool has_operands = node.op.as<ShapeOf>() || (std::ranges::all_of(node.inputs, is_known) &&
                                                      std::ranges::all_of(node.inputs, is_list));
  const bool is_free =
      ops::is_one_of<ShapeOf, Reshape, Squeeze, Unsqueeze, Concat, Gather, Slice, Cast>(node.op);
  if (!has_operands || !std::ranges::all_of(node.outputs, is_list) ||
      (!decides_shape && !is_free)) {
    return false;
  }

  const Example example(graph_, node, symbols_);
  std::optional<Dims> elements = compute_elements(example, graph_.type(node.outputs[0]));
  if (!elements && !decides_shape) return false;
  if (!elements) {
    Call call = call_for(example, Call::Gives::elements);
    for (const ValueId id : node.outputs) call.results.push_back(graph_.type(id));
    elements = symbols_.add(std::move(call));
  }
  auto first = elements->begin();
  for (const ValueId id : node.outputs) {
    Value& value = graph_.values[id];
    const auto end = first + value.type.shape.elements();
    if (first == end) value.constant = Tensor(value.type);
    value.symbolic = std::make_shared<const Symbolic>(
        Symbolic{dims_of(graph_, id), {std::exchange(first, end), end}});
    simplify(value, symbols_);
  }
  return true;
}

void simplify(Value& value, const Symbols& symbols) {
  if (!value.symbolic) return;
  Symbolic known{symbols.simplified(value.symbolic->dims),
                 symbols.simplified(value.symbolic->elements)};
  set_dims(value, known.dims);
  if (known.elements.empty()) return;
  if (std::ranges::all_of(known.elements, &Dim::is_constant)) {
    value.constant = tensor_at(value.type, known.elements, {});
  } else {
    value.symbolic = std::make_shared<const Symbolic>(std::move(known));
  }
}

}  // namespace junco::ir
