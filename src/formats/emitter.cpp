#include "formats/emitter.hpp"

#include "core/check.hpp"
#include "formats/entries.hpp"
#include "formats/term.hpp"
#include "graph/halves.hpp"
#include "graph/propagate.hpp"
#include "ops/arguments.hpp"

namespace junco::formats {

ir::ValueId Emitter::input(std::size_t index) const {
  return index < inputs.size() ? inputs[index] : ir::no_value;
}

int Emitter::rank(std::size_t index) const {
  if (!type(index).shape.has_rank()) throw UnknownRank(inputs[index]);
  return type(index).shape.rank();
}

Term Emitter::operator[](std::size_t index) const {
  check(has(index), "operand {} is required, but is left out", index);
  return {*this, input(index)};
}

std::optional<Ints> Emitter::known_list(std::size_t index) const {
  const ir::ValueId id = input(index);
  std::vector<ops::Operand> operands(index + 1);  // so that an error has the operand's number
  if (id != ir::no_value) operands[index] = {&graph.type(id), graph.constant(id)};
  return ops::list_argument({}, operands, index);
}

ir::ValueId Emitter::add(const Op& op, List<ir::ValueId> operands) const {
  std::size_t given = operands.size();
  while (given > 0 && operands[given - 1] == ir::no_value) --given;
  return graph.add_node(op, operands.first(given), name);
}

Results Emitter::add_all(const Op& op, List<ir::ValueId> operands) const {
  add(op, operands);
  return graph.nodes.back().outputs;
}

Results Emitter::add_custom(Custom custom, std::vector<Attribute> attributes) const {
  custom.attributes = std::move(attributes);
  add(std::move(custom), inputs);
  return graph.nodes.back().outputs;
}

ir::ValueId Emitter::compute(const Op& op, List<ir::ValueId> operands) const {
  const ir::ValueId result = add(op, operands);
  constexpr std::int64_t few = 1024;
  const Shape& shape = graph.type(result).shape;
  const bool is_small = shape.is_static() && shape.elements() <= few;
  const bool would_round = ir::is_half(graph.type(result).dtype) && !op.as<Cast>() &&
                           !op.as<Reinterpret>() && !ir::copies_elements(op);
  const ir::Node& node = graph.nodes.back();
  with_context([&] { return ir::describe(node); },
               [&] {
                 if (is_small && !would_round && ir::fold(graph, node))
                   return graph.nodes.pop_back();
                 use_known_entries(graph);
               });
  return result;
}

ir::ValueId Emitter::with_quantization(ir::ValueId value, const Quantization& quantization) const {
  TensorType type = graph.type(value);
  if (type.quantization == quantization) return value;
  type.quantization = quantization;
  const Tensor* constant = graph.constant(value);
  if (constant) return graph.add_constant(constant->reinterpret(type));
  return add(Reinterpret{type.encoding()}, {value});
}

}  // namespace junco::formats
