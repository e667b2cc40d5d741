#include "formats/tflite/scope.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "formats/common.hpp"
#include "formats/ranks.hpp"
#include "formats/tflite/complex.hpp"
#include "formats/tflite/file/custom.hpp"
#include "formats/tflite/file/tensors.hpp"
#include "formats/tflite/results.hpp"

namespace junco::formats::tflite {
namespace {

/// The index of an optional operand that is left out.
constexpr std::int32_t no_tensor = -1;

using Indices = std::span<const std::int32_t>;

void check_counts(const Converter& converter, Indices inputs, Indices outputs) {
  check_count("operands", inputs.size(), converter.required_inputs, converter.max_inputs);
  for (int i = 0; i < converter.required_inputs; ++i) {
    check(inputs[i] != no_tensor, "operand {} is required, but is left out", i);
  }
  const int fewest = converter.convert == nullptr ? 0 : 1;
  check_count("results", outputs.size(),
              converter.outputs == any_number ? fewest : converter.outputs, converter.outputs);
}

bool is_handle(const schema::Tensor& tensor) {
  return tensor.type() == schema::TensorType::RESOURCE;
}

bool has_data(const File& file, const schema::Tensor& input) {
  return !input.is_variable() && input.buffer() < count(file.model().buffers()) &&
         !file.buffer(input.buffer()).empty();
}

const ScopedConverter& scoped_converter(schema::Builtin builtin) {
  return *std::ranges::find(control_converters(), builtin, [](const ScopedConverter& converter) {
    return converter.form.builtin;
  });
}

/// Operators take such weights only as the float32 numbers that they stand for.
ir::ValueId real_matrix(const Emitter& op, const MatrixInBlocks& matrix) {
  const Term numbers(op, matrix.numbers);
  const Term blocks = count_to(numbers.extent(1)) / matrix.block_size;
  const auto spread = [&](const Tensor& parameters) {
    return parameters ? Term(op, parameters).then(Gather{1}, {blocks}) : Term();
  };
  return numbers.then(Dequantize{}, {spread(matrix.scales), spread(matrix.zero_points)});
}

Items items_of(const Results& values) {
  Items list(values.size());
  std::ranges::transform(values, list.begin(), [](ir::ValueId id) { return Item{id}; });
  return list;
}

Results convert_plain(const Converter& converter, const Operation& op) {
  // What it assigns to variables leaves any branches as further results.
  Results results = convert_operation(op, [&](const Operation& assumed) {
    Results values = convert_with_complex(converter, assumed, op.subgraph);
    values.insert(values.end(), assumed.assigned.begin(), assumed.assigned.end());
    return values;
  });
  const auto first_assigned = results.end() - std::ssize(op.assigned);
  op.assigned.assign(first_assigned, results.end());
  results.erase(first_assigned, results.end());
  return results;
}

Items convert_scoped(const ScopedConverter& converter, const Operation& op, Items operands,
                     Scope& scope) {
  Items results;
  const Results values = convert_operation(op, [&](const Operation& assumed) {
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i].value = assumed.inputs[i];
    results = converter.convert(assumed, operands, scope);
    Results given(results.size());
    std::ranges::transform(results, given.begin(), &Item::value);
    return given;
  });
  for (std::size_t i = 0; i < results.size(); ++i) results[i].value = values[i];
  return results;
}

}  // namespace

Scope::Scope(Reading& reading, Frame& frame, std::int64_t subgraph, Results& variables)
    : reading_(reading),
      frame_(frame),
      subgraph_(table_at(reading.file.model().subgraphs(), subgraph, "subgraph")),
      variables_(variables),
      slots_(count(subgraph_.tensors())) {}

const schema::Tensor& Scope::tensor(std::int32_t index) const {
  return table_at(subgraph_.tensors(), index, "tensor");
}

std::string Scope::tensor_name(std::int32_t index) const {
  const bool exists = index >= 0 && index < std::ssize(slots_);
  const std::string name = exists ? flatbuffers::GetString(tensor(index).name()) : "";
  return name.empty() ? fmt::format("tensor_{}", index) : name;
}

template <class Body>
auto Scope::with_tensor(std::int32_t index, const Body& body) const {
  const schema::Tensor& found = tensor(index);
  return with_context([&] { return fmt::format("tensor \"{}\"", tensor_name(index)); },
                      [&] { return body(found); });
}

Item Scope::find(std::int32_t index) {
  if (index == no_tensor) return {};
  return with_tensor(index, [&](const schema::Tensor& found) {
    Slot& slot = slots_[index];
    if (slot.item.value != ir::no_value || slot.item.variable) return slot.item;
    if (found.is_variable() && !slot.is_written) {
      const ir::ValueId current = variables_[reading_.variables.of_tensor(found)];
      if (current != ir::no_value) return Item{current};
    } else if (!slot.is_written && is_constant(reading_.file, found)) {
      if (const auto matrix = read_matrix_in_blocks(reading_.file, subgraph_, found)) {
        slot.is_dequantized = true;
        return slot.item = {real_matrix({frame_.graph, tensor_name(index)}, *matrix)};
      }
      return slot.item = {
                 frame_.graph.add_constant(read_constant(reading_.file, subgraph_, found))};
    }
    TensorType type = declared_type(found);
    check(slot.is_written, "it has no data, and is read before it is written");
    return slot.item = {frame_.graph.add_value(std::move(type))};  // stands in for a blocked result
  });
}

void Scope::mark_written(std::int32_t index) {
  with_tensor(index, [&](const schema::Tensor&) {
    Slot& slot = slots_[index];
    check(!slot.is_written && slot.item.value == ir::no_value, "it is written twice");
    slot.is_written = true;
  });
}

void Scope::add_inputs() {
  std::set<std::string> names;
  for (const std::int32_t index : items(subgraph_.inputs())) {
    const auto where = [] { return "input"; };
    reading_.blockers.attempt(where, [&] {
      mark_written(index);
      const std::string name = unique_name(tensor_name(index), names);
      const ir::ValueId given = frame_.graph.add_input(name, with_tensor(index, port_type));
      slots_[index].item = {with_tensor(index, [&](const schema::Tensor& found) {
        // As in LiteRT, one that has data stays among the inputs, but is a constant.
        if (has_data(reading_.file, found))
          return frame_.graph.add_constant(read_constant(reading_.file, subgraph_, found));
        return Emitter{frame_.graph, name}.with_quantization(given,
                                                             declared_type(found).quantization);
      })};
      frame_.graph.inputs.back().default_shape = with_tensor(index, default_shape);
    });
  }
}

void Scope::add_outputs() {
  check<InvalidModel>(count(subgraph_.outputs()) > 0, "the model has no outputs");
  std::set<std::string> names;
  for (const std::int32_t index : items(subgraph_.outputs())) {
    const auto where = [] { return "output"; };
    reading_.blockers.attempt(where, [&] {
      check<Unsupported>(!is_handle(tensor(index)), "a resource is not supported");
      const std::string name = unique_name(tensor_name(index), names);
      ir::ValueId value = find(index).value;
      if (slots_[index].is_written) with_tensor(index, check_whole_bytes);
      if (const Quantization scales = with_tensor(index, wide_quantization)) {
        value = Emitter{frame_.graph, name}.with_quantization(value, scales);
      }
      frame_.graph.outputs.push_back({name, value});
    });
  }
}

Items Scope::call(const Items& inputs) && {
  const Indices ports = items(subgraph_.inputs());
  check(ports.size() == inputs.size(), "a subgraph takes {} inputs, but is given {}", ports.size(),
        inputs.size());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    mark_written(ports[i]);
    Item& item = slots_[ports[i]].item = inputs[i];
    if (item.variable) continue;
    check(item.value != ir::no_value, "a subgraph's input {} is left out", i);
    item.value = Emitter{frame_.graph, tensor_name(ports[i])}.with_quantization(
        item.value, with_tensor(ports[i], declared_type).quantization);
  }
  const NestingLevel level(reading_.depth);
  read_operators();
  Items outputs;
  for (const std::int32_t index : items(subgraph_.outputs())) {
    check(index != no_tensor, "a subgraph's output is left out");
    outputs.push_back(find(index));
  }
  return outputs;
}

void Scope::read_operators() {
  for (std::int64_t index = 0; index < count(subgraph_.operators()); ++index) read_operator(index);
}

void Scope::read_operator(std::int64_t index) {
  const schema::Operator& source = table_at(subgraph_.operators(), index, "operator");
  const Indices outputs = items(source.outputs());
  const std::string name = outputs.empty() ? "" : tensor_name(outputs[0]);
  const schema::OperatorCode* code = nullptr;
  const auto where = [&] {
    const std::string kind = code ? fmt::format(" ({})", describe(*code)) : "";
    return fmt::format("operator {} \"{}\"{}", index, name, kind);
  };

  Items results;
  reading_.blockers.attempt(where, [&] {
    count_node();
    code = &table_at(reading_.file.model().operator_codes(), source.code_index(), "operator code");
    results = convert(*code, {{frame_.graph, name}, source, subgraph_});
  });
  reading_.blockers.attempt(where, [&] {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      mark_written(outputs[i]);
      if (!results.empty()) slots_[outputs[i]].item = results[i];
    }
  });
}

Items Scope::convert(const schema::OperatorCode& code, Operation op) {
  const bool is_custom = builtin_of(code) == schema::Builtin::CUSTOM;
  const Custom* custom =
      is_custom ? find_operator(reading_.operators, flatbuffers::GetString(code.custom_name()))
                : nullptr;
  const Converter* converter = custom ? nullptr : &converter_for(code);
  if (converter) check_counts(*converter, items(op.source.inputs()), items(op.source.outputs()));
  const Items operands = read_tensors(op, builtin_of(code));

  Items results;
  if (converter && !converter->convert) {
    results = convert_scoped(scoped_converter(converter->builtin), op, operands, *this);
  } else {
    check(
        std::ranges::none_of(operands, [](const Item& item) { return item.variable.has_value(); }),
        "it cannot take a resource");
    results = items_of(custom ? op.add_custom(*custom, custom_attributes(op.custom_options))
                              : convert_plain(*converter, op));
    keep_assigned(op);
  }
  check(results.size() == op.outputs.size(),
        "the file declares {} results, but the operator gives {}", op.outputs.size(),
        results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].variable) results[i].value = conform(op, results[i].value, op.outputs[i]);
  }
  return results;
}

/// Completes `op`, and returns its operands.
Items Scope::read_tensors(Operation& op, schema::Builtin builtin) {
  Items operands;
  for (const std::int32_t index : items(op.source.inputs())) {
    const ir::ValueId value = operands.emplace_back(find(index)).value;
    Shape shape;
    if (value != ir::no_value) {
      const bool is_stored = op.graph.constant(value) || slots_[index].is_dequantized;
      shape = (is_stored ? op.graph.type(value) : widened_type(tensor(index))).shape;
    }
    op.inputs.push_back(value);
    op.declared_shapes.push_back(shape);
  }
  for (const std::int32_t index : items(op.source.outputs())) {
    op.outputs.push_back(with_tensor(index, [&](const schema::Tensor& found) {
      check(reading_.file.buffer(found.buffer()).empty(), "it is a constant, but is written");
      if (is_handle(found)) return TensorType{};
      // The rows of a table of 2 or 4 bits are widened like the table.
      return builtin == schema::Builtin::GATHER ? widened_type(found) : declared_type(found);
    }));
  }
  for (const std::int32_t index : items(op.source.intermediates()))
    op.intermediates.push_back(with_tensor(index, declared_type));
  op.custom_options = reading_.file.custom_options(op.source);
  op.assigned.assign(op.inputs.size(), ir::no_value);
  return operands;
}

void Scope::keep_assigned(const Operation& op) {
  for (std::size_t i = 0; i < op.assigned.size(); ++i) {
    if (op.assigned[i] == ir::no_value) continue;
    const schema::Tensor& target = tensor(items(op.source.inputs())[i]);
    if (!target.is_variable()) continue;  // the caller carries this state
    const TensorType type = op.type(i);
    const Term next(op, op.with_quantization(op.assigned[i], type.quantization));
    check(next.dtype() == type.dtype, "operand {} is {}, but its next value is {}", i, type.dtype,
          next.dtype());
    const bool fits = next.type().shape == type.shape;
    variables_[reading_.variables.of_tensor(target)] =
        fits ? next : next.reshape_to({op[i].shape()});
  }
}

}  // namespace junco::formats::tflite
