#include "formats/tflite/operation.hpp"

#include <algorithm>
#include <limits>

#include "core/dtype.hpp"
#include "formats/integer_division.hpp"
#include "formats/tflite/scope.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::tflite {

std::int64_t Operation::extent(std::size_t index, int axis) const {
  for (const Shape& shape : {type(index).shape, declared_shapes[index]}) {
    if (axis < shape.rank() && shape[axis] != Shape::unknown) return shape[axis];
  }
  return Shape::unknown;
}

const schema::Tensor& Operation::input_tensor(std::size_t index) const {
  return table_at(subgraph.tensors(), items(source.inputs())[index], "tensor");
}

const schema::Tensor& Operation::output_tensor() const {
  return table_at(subgraph.tensors(), items(source.outputs())[0], "tensor");
}

ir::ValueId Operation::quantized_input(std::size_t index) const {
  const TensorType given = (*this)[index].type();
  if (given.quantization || !is_integer(given.dtype)) return input(index);
  const Tensor* constant = graph.constant(input(index));
  const auto is_zero = [](std::int64_t stored) { return stored == 0; };
  check(constant != nullptr && std::ranges::all_of(ops::load<std::int64_t>(*constant), is_zero),
        "operand {} must be quantized, but has no scale or a scale of 0", index);
  return with_quantization(input(index), {std::numeric_limits<float>::min(), 0});
}

bool Operation::has_quantized_input() const {
  return std::ranges::any_of(
      inputs, [&](ir::ValueId id) { return id != ir::no_value && graph.type(id).quantization; });
}

std::vector<ir::ValueId> Operation::real_inputs() const {
  if (!outputs[0].quantization && !has_quantized_input()) return inputs;
  std::vector<ir::ValueId> operands(inputs.size());
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = quantized_input(i);
  return operands;
}

std::vector<ir::ValueId> Operation::binary_inputs(BinaryKind kind) const {
  const std::vector<ir::ValueId> operands = real_inputs();
  return {operands[0], checked_operand(kind, {*this, operands[0]}, {*this, operands[1]})};
}

std::optional<Encoding> Operation::output_encoding() const {
  Encoding encoding = outputs[0].encoding();
  if (encoding == type(0).encoding()) return {};
  check(!type(0).quantization || encoding.quantization || encoding.dtype != type(0).dtype,
        "the result must be quantized like the input, but has no scale or a scale of 0");
  return encoding;
}

const void* Operation::empty_table() {
  // A vtable that lists no field, and then the table, which is the distance back to that.
  alignas(4) static constexpr std::uint8_t bytes[] = {4, 0, 4, 0, 4, 0, 0, 0};
  return bytes + 4;
}

const void* Operation::options_table(schema::Options kind, bool is_required) const {
  const schema::Options found = source.options() ? source.options_type() : schema::Options::NONE;
  if (found == schema::Options::NONE && !is_required) return nullptr;
  check<InvalidModel>(found == kind, "expected {}, but found options {}",
                      schema::EnumNameOptions(kind), name_of(found, schema::EnumNameOptions));
  return source.options();
}

const void* Operation::options_table(schema::Options2 kind, bool is_required) const {
  const schema::Options2 found =
      source.options2() ? source.options2_type() : schema::Options2::NONE;
  if (found == schema::Options2::NONE && !is_required) return nullptr;
  check<InvalidModel>(found == kind, "expected {}, but found options {}",
                      schema::EnumNameOptions2(kind), name_of(found, schema::EnumNameOptions2));
  return source.options2();
}

std::span<const Converter> all_converters() {
  static const std::vector<Converter> all = [] {
    std::vector<Converter> list;
    for (const auto family :
         {elementwise_converters(), reduction_converters(), indexing_converters(),
          gather_converters(), movement_converters(), ordering_converters(), neural_converters(),
          sampling_converters(), recurrent_converters(), signal_converters(),
          stablehlo_converters()}) {
      list.insert(list.end(), family.begin(), family.end());
    }
    for (const ScopedConverter& converter : control_converters()) list.push_back(converter.form);
    return list;
  }();
  return all;
}

const Converter& converter_for(const schema::OperatorCode& code) {
  const schema::Builtin builtin = builtin_of(code);
  for (const Converter& converter : all_converters()) {
    if (converter.builtin != builtin) continue;
    const bool is_custom = builtin == schema::Builtin::CUSTOM;
    if (!is_custom || converter.custom_name == flatbuffers::GetString(code.custom_name()))
      return converter;
  }
  check<Unsupported>(builtin == schema::Builtin::CUSTOM, "the operator is not implemented");
  check<Unsupported>(!flatbuffers::GetString(code.custom_name()).starts_with("Flex"),
                     "a Flex operator needs TensorFlow; convert the model with builtins only");
  fail<Unsupported>("the custom operator is not known");
}

Activation activation_of(schema::Activation activation) {
  using enum schema::Activation;
  switch (activation) {
    case NONE: return {};
    case RELU: return Activation::relu();
    case RELU_N1_TO_1: return Activation::clamp(-1, 1);
    case RELU6: return Activation::relu6();
    case TANH: return {UnaryKind::tanh};
    default:
      fail<Unsupported>("fused activation {} is not supported",
                        name_of(activation, schema::EnumNameActivation));
  }
}

ir::ValueId activate(const Operation& op, const Activation& activation, ir::ValueId value) {
  if (activation.kind == UnaryKind::identity) return value;
  const TensorType type = op.graph.type(value);
  check<Unsupported>(
      activation.kind == UnaryKind::clamp || is_float(type.dtype) || type.quantization,
      "this activation of plain {} is not supported", type.dtype);
  return op.add(Unary{activation.kind, activation.alpha, activation.beta}, {value});
}

}  // namespace junco::formats::tflite
