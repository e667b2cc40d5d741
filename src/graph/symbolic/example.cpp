#include "graph/symbolic/rules.hpp"

namespace junco::ir {

Example::Example(const Graph& of_graph, const Node& of_node, Symbols& with_symbols)
    : graph(of_graph), node(of_node), symbols(with_symbols), operands_(operands_of(graph, node)) {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    if (node.inputs[i] == no_value || !graph.values[node.inputs[i]].symbolic) continue;
    const Value& value = graph.values[node.inputs[i]];
    types_.resize(operands_.size());
    types_[i] = type_at(value, symbols.example());
    operands_[i].type = &types_[i];
    if (!is_bound(value)) continue;
    tensors_.resize(operands_.size());
    tensors_[i] = tensor_at(types_[i], value.symbolic->elements, symbols.example());
    operands_[i].value = &tensors_[i];
  }
}

Dims Example::dims(std::size_t i) const {
  return symbols.simplified(dims_of(graph, node.inputs[i]));
}

Dims Example::elements(std::size_t i) const {
  const Value& value = graph.values[node.inputs[i]];
  if (is_bound(value)) return symbols.simplified(value.symbolic->elements);
  Dims numbers;
  for (std::int64_t index = 0; index < value.constant.elements(); ++index) {
    numbers.emplace_back(read_element(value.constant, index));
  }
  return numbers;
}

Dims Example::list(const Ints& field, std::size_t i) const {
  if (!has(i)) return {field.begin(), field.end()};
  Dims numbers = elements(i);
  for (Dim& number : numbers) number = symbols.as_number(number);
  return numbers;
}

void Example::fix_elements(std::size_t i) const {
  if (!has(i) || !is_bound(graph.values[node.inputs[i]])) return;
  for (const Dim& element : elements(i)) symbols.fix(element);
}

}  // namespace junco::ir
