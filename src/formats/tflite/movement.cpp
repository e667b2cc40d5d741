#include "formats/common.hpp"
#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {
namespace {

Ints ints_of(const flatbuffers::Vector<std::int32_t>* vector) {
  const auto values = items(vector);
  return {values.begin(), values.end()};
}

/// For a builtin whose operands are the node's, and which has no options.
template <class Node>
Results direct(const Operation& op) {
  return {op.add(Node{}, op.inputs)};
}

Results reshape(const Operation& op) {
  const auto* options = op.find_options<schema::ReshapeOptions>();
  // The operand wins, unless it is the placeholder of an older converter, which is not a list.
  if (op.input(1) != ir::no_value && (!options || op.declared_shapes[1].rank() == 1)) {
    return direct<Reshape>(op);
  }
  Ints shape = ints_of(op.options<schema::ReshapeOptions>().new_shape());
  if (shape == Ints{0}) shape.clear();  // how older converters wrote a scalar
  return {op.add(Reshape{shape}, {op.input(0)})};
}

Results squeeze(const Operation& op) {
  const auto* options = op.find_options<schema::SqueezeOptions>();
  return {op.add(Squeeze{options ? ints_of(options->squeeze_dims()) : Ints{}}, op.inputs)};
}

Results expand_dims(const Operation& op) {
  const std::int64_t axes = op.type(1).shape.elements();
  check(axes == 1 || axes == Shape::unknown, "expected one axis, but found {}", axes);
  return direct<Unsqueeze>(op);
}

/// TFLite copies the stored values, and pads with the zero point of the result.
Results pad(const Operation& op) {
  const auto as_result = [&](ir::ValueId id) {
    return id == ir::no_value ? id : op.with_quantization(id, op.outputs[0].quantization);
  };
  return {op.add(Pad{}, {as_result(op.input(0)), op.input(1), as_result(op.input(2))})};
}

Results concatenation(const Operation& op) {
  const auto& options = op.options<schema::ConcatenationOptions>();
  const Encoding result = op.outputs[0].encoding();
  std::vector<ir::ValueId> parts = op.inputs;
  for (ir::ValueId& part : parts) {
    check(part != ir::no_value, "an operand is left out");
    const Encoding given = op.graph.type(part).encoding();
    if (given != result && given.quantization && result.quantization) {
      part = op.add(Quantize{result}, {part});
    }
  }
  return {activate(op, activation_of(options.activation()), op.add(Concat{options.axis()}, parts))};
}

Results shape(const Operation& op) { return {op.add(ShapeOf{op.outputs[0].dtype}, op.inputs)}; }

using enum schema::Builtin;

constexpr Converter converters[] = {
    {RESHAPE, reshape, 1, 2},
    {SQUEEZE, squeeze},
    {EXPAND_DIMS, expand_dims, 2},
    {TRANSPOSE, direct<Transpose>, 2},
    {PAD, pad, 2, 3},
    {PADV2, pad, 2, 3},
    {CONCATENATION, concatenation, 1, any_number},
    {SHAPE, shape},
};

}  // namespace

std::span<const Converter> movement_converters() { return converters; }

}  // namespace junco::formats::tflite
