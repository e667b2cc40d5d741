#include "formats/emitter.hpp"

#include "core/check.hpp"
#include "formats/entries.hpp"
#include "graph/halves.hpp"
#include "graph/propagate.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats {
namespace {

List<ir::ValueId> up_to_the_last_given(List<ir::ValueId> operands) {
  std::size_t given = operands.size();
  while (given > 0 && operands[given - 1] == ir::no_value) --given;
  return operands.first(given);
}

}  // namespace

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

TensorType Emitter::type_of(ir::ValueId value) const { return graph.type(value); }

const Tensor* Emitter::constant_of(ir::ValueId value) const { return graph.constant(value); }

ir::ValueId Emitter::add_constant(Tensor tensor) const {
  return graph.add_constant(std::move(tensor));
}

ir::ValueId Emitter::add_scalar(DType dtype, double number) const {
  const Tensor tensor(TensorType{dtype});
  ops::store(std::vector{number}, tensor);
  if (ir::is_half(dtype) && ops::load<double>(tensor)[0] != number) {
    return compute(cast_to(dtype), {add_scalar(DType::f32, number)});
  }
  return add_constant(tensor);
}

Op Emitter::cast_to(DType dtype) const {
  return ir::is_half(dtype) ? ir::nominal_cast(dtype) : Cast{dtype};
}

ir::ValueId Emitter::add(const Op& op, List<ir::ValueId> operands) const {
  return graph.add_node(op, up_to_the_last_given(operands), name);
}

Results Emitter::add_named(const Op& op, List<ir::ValueId> operands,
                           const std::string& node_name) const {
  graph.add_node(op, up_to_the_last_given(operands), node_name);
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
