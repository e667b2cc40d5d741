#include "common/src/formula.hpp"

#include <algorithm>

#include "common/src/any_quantization.hpp"
#include "junco/function.hpp"

namespace junco::compat {
namespace {

Tensor evaluate(const Op& op, List<Tensor> operands) {
  return apply(op, operands, {.threads = 1, .backends = {"reference"}});
}

/// Whether it may be a shape, a list of pads, or a condition on those.
bool is_short_list(const TensorType& type) {
  return (type.dtype == DType::i64 || type.dtype == DType::boolean) && type.shape.is_static() &&
         type.shape.elements() <= 2 * Shape::max_rank;
}

}  // namespace

Term Emitter::term_of(Value value) const {
  if (!value) return {};
  values_.push_back({value, graph.elements(value)});
  return {*this, static_cast<ValueId>(values_.size() - 1)};
}

Term Emitter::term_of(Value value, const TensorType& type) const {
  const Term term = term_of(value);
  if (is_stray(type.encoding())) values_.back().stray = type.quantization;
  return term;
}

Term Emitter::input(const std::string& port, const TensorType& type) const {
  return term_of(graph.input(port, storable(type)), type);
}

bool Emitter::has_strays() const {
  return std::ranges::any_of(values_, [](const Known& known) { return bool(known.stray); });
}

TensorType Emitter::type_of(ValueId id) const {
  TensorType type = graph.type(value_of(id));
  if (values_[id].stray) type.quantization = values_[id].stray;
  return type;
}

const Tensor* Emitter::constant_of(ValueId id) const {
  return id != no_value && values_[id].constant ? &values_[id].constant : nullptr;
}

ValueId Emitter::add_constant(Tensor tensor) const { return term_of(graph.constant(tensor)); }

ValueId Emitter::add_scalar(DType dtype, double number) const {
  return add_constant(evaluate(Cast{dtype}, {Tensor::of<double>({}, {number})}));
}

compose::Results Emitter::add_named(const Op& op, List<ValueId> operands,
                                    const std::string& node_name) const {
  std::vector<Value> values;
  for (const ValueId id : operands) values.push_back(value_of(id));
  if (const auto* how = op.as<Reinterpret>()) {
    const TensorType type = {how->to.dtype, {}, how->to.quantization};
    return {term_of(graph.add(Reinterpret{storable(type).encoding()}, values, node_name), type)};
  }
  if (const auto results = add_with_strays(*this, op, operands)) return *results;
  compose::Results results;
  for (const Value result : graph.add_all(op, values, node_name))
    results.push_back(term_of(result));
  return results;
}

ValueId Emitter::compute(const Op& op, List<ValueId> operands) const {
  std::vector<Tensor> lists;
  for (const ValueId id : operands) {
    const Tensor* constant = constant_of(id);
    if (constant == nullptr || !is_short_list(constant->type())) return add_all(op, operands)[0];
    lists.push_back(*constant);
  }
  const std::vector<Operand> known(lists.begin(), lists.end());
  if (!is_short_list(result_types(op, known)[0])) return add_all(op, operands)[0];
  return add_constant(evaluate(op, lists));
}

}  // namespace junco::compat
