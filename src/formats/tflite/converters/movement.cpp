#include "formats/tflite/converters/movement.hpp"

#include "formats/common.hpp"
#include "formats/movement.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats::tflite {
namespace {

Ints ints_of(const flatbuffers::Vector<std::int32_t>* vector) {
  const auto values = items(vector);
  return {values.begin(), values.end()};
}

/// For a builtin whose operands are the node's, and which has no options.
template <class Node>
Results direct(const Operation& op) {
  return {op.compute(Node{}, op.inputs)};
}

Results reshape(const Operation& op) {
  const auto* options = op.find_options<schema::ReshapeOptions>();
  // The operand wins, unless it is the placeholder of an older converter, which is not a list.
  if (op.input(1) != ir::no_value && (!options || op.declared_shapes[1].rank() == 1)) {
    return direct<Reshape>(op);
  }
  if (!options && ops::may_match(op.type(0).shape.elements(), 1))
    return {op.compute(Reshape{}, {op.input(0)})};
  Ints shape = ints_of(op.options<schema::ReshapeOptions>().new_shape());
  if (shape == Ints{0}) shape.clear();  // how older converters wrote a scalar
  return {op.compute(Reshape{shape}, {op.input(0)})};
}

Results squeeze(const Operation& op) {
  const auto* options = op.find_options<schema::SqueezeOptions>();
  return {op.compute(Squeeze{options ? ints_of(options->squeeze_dims()) : Ints{}}, op.inputs)};
}

Results expand_dims(const Operation& op) {
  const std::int64_t axes = op.type(1).shape.elements();
  check(axes == 1 || axes == Shape::unknown, "expected one axis, but found {}", axes);
  return direct<Unsqueeze>(op);
}

/// TFLite copies the stored values, and pads with the zero point of the result.
Results pad(const Operation& op) {
  const ir::ValueId value = op.has(2) ? as_result(op, 2) : ir::no_value;
  return {op.add(Pad{}, {as_result(op, 0), op.input(1), value})};
}

Results mirror_pad(const Operation& op) {
  const int mode = op.options<schema::MirrorPadOptions>().mode();
  check<Unsupported>(mode == 0 || mode == 1, "mode {} is not supported", mode);
  return {op.add(Pad{.border = mode == 0 ? Border::reflect : Border::symmetric}, op.inputs)};
}

Results concatenation(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::ConcatenationOptions>();
  const Encoding result = op.outputs[0].encoding();
  std::vector<ir::ValueId> parts = op.has_quantized_input() ? op.real_inputs() : op.inputs;
  for (ir::ValueId& part : parts) {
    check(part != ir::no_value, "an operand is left out");
    const Encoding given = op.graph.type(part).encoding();
    if (given != result && given.quantization && result.quantization) {
      part = op.add(Quantize{result}, {part});
    }
  }
  return {
      activate(op, activation_of(options.activation()), op.compute(Concat{options.axis()}, parts))};
}

Results shape(const Operation& op) { return {op.compute(ShapeOf{op.outputs[0].dtype}, op.inputs)}; }

Results rank(const Operation& op) {
  return {op[0].shape().shape().reshape({}).cast(op.outputs[0].dtype)};
}

Results pack(const Operation& op) {
  const auto& options = op.options<schema::PackOptions>();
  check(options.values_count() == std::ssize(op.inputs), "values_count is {}, but {} are given",
        options.values_count(), op.inputs.size());
  std::vector<Term> parts;
  parts.reserve(op.inputs.size());
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    parts.push_back(as_result(op, i).unsqueeze({options.axis()}));
  }
  return {concat(parts, options.axis())};
}

/// The number of results, which the options must agree with.
std::int64_t count_parts(const Operation& op, std::int64_t stated) {
  check(stated == std::ssize(op.outputs), "the options name {} parts, but there are {} results",
        stated, op.outputs.size());
  return stated;
}

Results unpack(const Operation& op) {
  const auto& options = op.options<schema::UnpackOptions>();
  const std::int64_t parts = count_parts(op, options.num());
  Results results =
      split(op[0], Term::list(op, {options.axis()}), Term::list(op, Ints(parts, 1)), parts);
  for (ir::ValueId& part : results) part = Term(op, part).squeeze({options.axis()});
  return results;
}

Results split_evenly(const Operation& op) {
  const std::int64_t parts = count_parts(op, op.options<schema::SplitOptions>().num_splits());
  return split(op[1], op[0], (extent_along(op[1], op[0]) / parts).then(Broadcast{{parts}}), parts);
}

/// One size may be -1, for whatever the others leave.
Results split_by_sizes(const Operation& op) {
  const std::int64_t parts = count_parts(op, op.options<schema::SplitVOptions>().num_splits());
  const Term sizes = list_of_length(op[1], parts, "the sizes");
  const Term rest = extent_along(op[0], op[2]) - (sizes.reduce(ReduceKind::sum, {0}) + 1);
  return split(op[0], op[2], (sizes == -1).select(rest, sizes), parts);
}

Results tile(const Operation& op) {
  return {compose::tile(op[0], list_of_length(op[1], op[0].rank(), "repeats"))};
}

Results fill(const Operation& op) { return {op[1].reshape({}).then(Broadcast{}, {op[0]})}; }

Results broadcast_args(const Operation& op) {
  const Term length = op[0].extent(0).with(BinaryKind::maximum, op[1].extent(0));
  const auto lengthened = [&](std::size_t index) {
    const Term pads = concat({length - op[index].extent(0), Term::list(op, {0})});
    return op[index].cast(DType::i64).then(Pad{}, {pads, length.like(1)});
  };
  const Term a = lengthened(0);
  const Term b = lengthened(1);
  const Term agree = (a == b) | (a == 1) | (b == 1);
  return {
      checked((a == 1).select(b, a), agree, "the shapes must broadcast").cast(op.type(0).dtype)};
}

Results reverse(const Operation& op) { return {compose::reverse(op[0], op[1].reshape({-1}))}; }

Results reverse_sequence(const Operation& op) {
  const auto& options = op.options<schema::ReverseSequenceOptions>();
  return {formats::reverse_sequence(op[0], op[1], options.batch_dim(), options.seq_dim())};
}

using enum schema::Builtin;

constexpr Converter movement_table[] = {
    {RESHAPE, reshape, 1, 2},
    {SQUEEZE, squeeze},
    {EXPAND_DIMS, expand_dims, 2},
    {TRANSPOSE, direct<Transpose>, 2},
    {PAD, pad, 2, 3},
    {PADV2, pad, 2, 3},
    {CONCATENATION, concatenation, 1, any_number},
    {SHAPE, shape},
    {RANK, rank},
    {MIRROR_PAD, mirror_pad, 2},
    {PACK, pack, 1, any_number},
    {UNPACK, unpack, 1, 1, any_number},
    {SPLIT, split_evenly, 2, 2, any_number},
    {SPLIT_V, split_by_sizes, 3, 3, any_number},
    {TILE, tile, 2},
    {FILL, fill, 2},
    {RANGE, direct<Range>, 3},
    {BROADCAST_TO, direct<Broadcast>, 2},
    {BROADCAST_ARGS, broadcast_args, 2},
    {REVERSE_V2, reverse, 2},
    {REVERSE_SEQUENCE, reverse_sequence, 2},
    {DEPTH_TO_SPACE, depth_to_space},
    {SPACE_TO_DEPTH, space_to_depth},
    {SPACE_TO_BATCH_ND, space_to_batch, 3},
    {BATCH_TO_SPACE_ND, batch_to_space, 3},
    {DILATE, dilate, 3},
    {MATRIX_DIAG, matrix_diag},
    {MATRIX_SET_DIAG, matrix_set_diag, 2},
};

}  // namespace

Term as_result(const Operation& op, std::size_t index) {
  return {op, op.with_quantization(op[index], op.outputs[0].quantization)};
}

Term as_stored(const Operation& op, std::size_t index) {
  return {op, op.with_quantization(op[index], {})};
}

std::span<const Converter> movement_converters() { return movement_table; }

}  // namespace junco::formats::tflite
