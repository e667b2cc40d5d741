#include "formats/tflite/converters/stablehlo/stablehlo.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "formats/common.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite {
namespace stablehlo {

Ints ints_of(const flatbuffers::Vector<std::int64_t>* list) {
  // A list need not be aligned for its elements.
  Ints values(list ? list->size() : 0);
  if (!values.empty()) std::memcpy(values.data(), list->Data(), values.size() * sizeof values[0]);
  return values;
}

Ints one_for_each(std::string_view role, const flatbuffers::Vector<std::int64_t>* list,
                  std::size_t count, std::int64_t fallback) {
  Ints values = ints_of(list);
  if (values.empty()) values.assign(count, fallback);
  check(values.size() == count, "{} must have {} entries, not {}", role, count, values.size());
  return values;
}

Comparison comparison_of(const Operation& op) {
  using enum Comparison;
  constexpr Comparison directions[] = {equal, not_equal, greater_equal, greater, less_equal, less};
  constexpr std::uint32_t total_order = 2;
  const auto* options = op.find_options<schema::StablehloCompareOptions>();
  const std::uint32_t direction = options ? options->comparison_direction() : 0;
  check(direction < std::size(directions), "comparison direction {} is not known", direction);
  check<Unsupported>(!options || options->compare_type() != total_order,
                     "comparing floats in their total order is not supported");
  return directions[direction];
}

namespace {

Ints extents_of(const Shape& shape) {
  check<Unsupported>(shape.is_static(), "the shape {} must be known when loading", shape);
  return {shape.begin(), shape.end()};
}

template <UnaryKind kind>
Results unary(const Operation& op) {
  return {op.add(Unary{.kind = kind, .output = op.output_encoding()}, op.inputs)};
}

template <BinaryKind kind>
Results binary(const Operation& op) {
  return {op.add(Binary{.kind = kind, .output = op.output_encoding()}, op.binary_inputs(kind))};
}

Results multiply(const Operation& op) {
  return {op.add(Multiply{.output = op.output_encoding()}, op.inputs)};
}

Results cube_root(const Operation& op) {
  const Term x = op[0].cast(DType::f64);
  const Term root = x.then(UnaryKind::abs).with(BinaryKind::power, x.like(1.0 / 3));
  return {(root * x.then(UnaryKind::sign)).cast(op[0].dtype())};
}

/// The operands are the minimum, the input and the maximum.
Results clamp(const Operation& op) {
  const Binary maximum{.kind = BinaryKind::maximum, .output = op.outputs[0].encoding()};
  return {op[1].then(maximum, {op[0]}).with(BinaryKind::minimum, op[2])};
}

Results select(const Operation& op) { return {op.add(Select{}, op.inputs)}; }

Results convert(const Operation& op) { return {op[0].rounded_to(op.outputs[0].dtype)}; }

Results compare(const Operation& op) { return {op[0].is(comparison_of(op), op[1])}; }

Results reshape(const Operation& op) {
  const Shape& shape = op.outputs[0].shape;
  check<Unsupported>(shape.has_rank(), "the result's rank must be declared");
  return {op[0].reshape({shape.begin(), shape.end()})};
}

Results transpose(const Operation& op) {
  const auto* order = op.options<schema::StablehloTransposeOptions>().permutation();
  check(std::ssize(ints_of(order)) == op.rank(0), "the permutation must list {} axes", op.rank(0));
  return {op[0].transpose(ints_of(order))};
}

Results concatenate(const Operation& op) {
  const auto* options = op.find_options<schema::StablehloConcatenateOptions>();
  return {op.add(Concat{options ? options->dimension() : 0}, op.inputs)};
}

Results slice(const Operation& op) {
  const auto& options = op.options<schema::StablehloSliceOptions>();
  return {op[0].then(Slice{ints_of(options.start_indices()), ints_of(options.limit_indices()),
                           ints_of(options.strides())})};
}

/// Repeats x to the result's shape, in which its axes are `places`.
Term spread(const Operation& op, const Term& x, const Ints& places) {
  const Ints shape = extents_of(op.outputs[0].shape);
  const std::vector<int> axes = ops::resolve_distinct_axes(places, op.outputs[0].shape.rank());
  check(std::ssize(axes) == x.rank(), "{} places are given for the axes of {}", axes.size(),
        x.type().shape);
  Ints order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return axes[axis]; });
  Ints others;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  const Term ordered = std::ranges::is_sorted(order) ? x : x.transpose(order);
  return ordered.unsqueeze(others).then(Broadcast{shape});
}

Results broadcast_in_dim(const Operation& op) {
  const auto* options = op.find_options<schema::StablehloBroadcastInDimOptions>();
  return {spread(op, op[0], ints_of(options ? options->broadcast_dimensions() : nullptr))};
}

Results iota(const Operation& op) {
  const auto* options = op.find_options<schema::StablehloIotaOptions>();
  const TensorType& type = op.outputs[0];
  check<Unsupported>(!type.quantization, "a quantized result is not supported");
  const Ints shape = extents_of(type.shape);
  const int axis = ops::resolve_axis(options ? options->iota_dimension() : 0, type.shape.rank());
  return {spread(op, count_to(Term::list(op, {shape[axis]})).cast(type.dtype), {axis})};
}

using enum schema::Builtin;

constexpr Converter stablehlo_table[] = {
    {STABLEHLO_ABS, unary<UnaryKind::abs>},
    {STABLEHLO_CBRT, cube_root},
    {STABLEHLO_COSINE, unary<UnaryKind::cos>},
    {STABLEHLO_EXPONENTIAL, unary<UnaryKind::exp>},
    {STABLEHLO_FLOOR, unary<UnaryKind::floor>},
    {STABLEHLO_LOG, unary<UnaryKind::log>},
    {STABLEHLO_LOGISTIC, unary<UnaryKind::sigmoid>},
    {STABLEHLO_NEGATE, unary<UnaryKind::negate>},
    {STABLEHLO_RSQRT, unary<UnaryKind::rsqrt>},
    {STABLEHLO_TANH, unary<UnaryKind::tanh>},
    {STABLEHLO_ADD, binary<BinaryKind::add>, 2},
    {STABLEHLO_AND, binary<BinaryKind::bit_and>, 2},
    {STABLEHLO_DIVIDE, binary<BinaryKind::divide>, 2},
    {STABLEHLO_MAXIMUM, binary<BinaryKind::maximum>, 2},
    {STABLEHLO_MINIMUM, binary<BinaryKind::minimum>, 2},
    {STABLEHLO_MULTIPLY, multiply, 2},
    {STABLEHLO_OR, binary<BinaryKind::bit_or>, 2},
    {STABLEHLO_POWER, binary<BinaryKind::power>, 2},
    {STABLEHLO_REMAINDER, binary<BinaryKind::remainder>, 2},
    {STABLEHLO_SHIFT_LEFT, binary<BinaryKind::shift_left>, 2},
    {STABLEHLO_SUBTRACT, binary<BinaryKind::subtract>, 2},
    {STABLEHLO_CLAMP, clamp, 3},
    {STABLEHLO_COMPARE, compare, 2},
    {STABLEHLO_CONVERT, convert},
    {STABLEHLO_SELECT, select, 3},
    {STABLEHLO_BROADCAST_IN_DIM, broadcast_in_dim},
    {STABLEHLO_CONCATENATE, concatenate, 1, any_number},
    {STABLEHLO_IOTA, iota, 0},
    {STABLEHLO_RESHAPE, reshape},
    {STABLEHLO_SLICE, slice},
    {STABLEHLO_TRANSPOSE, transpose},
    {STABLEHLO_DYNAMIC_SLICE, dynamic_slice, 1, any_number},
    {STABLEHLO_DYNAMIC_UPDATE_SLICE, dynamic_update_slice, 2, any_number},
    {STABLEHLO_GATHER, gather, 2},
    {STABLEHLO_PAD, pad, 2},
    {STABLEHLO_CONVOLUTION, convolution, 2},
    {STABLEHLO_DOT_GENERAL, dot_general, 2},
    {REDUCE_WINDOW, reduce_window, 5},
};

}  // namespace
}  // namespace stablehlo

std::span<const Converter> stablehlo_converters() { return stablehlo::stablehlo_table; }

}  // namespace junco::formats::tflite
