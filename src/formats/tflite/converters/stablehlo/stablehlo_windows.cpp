#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "formats/einsum.hpp"
#include "formats/tflite/converters/stablehlo/stablehlo.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite::stablehlo {
namespace {

/// Products are summed in the result's type.
Term factor(const Operation& op, std::size_t index) {
  check<Unsupported>(!op.type(index).quantization, "quantized operands are not supported");
  return op[index].cast(op.outputs[0].dtype);
}

/// Axis `i` has the label `first + i`.
Labelled labelled(const Term& x, std::int64_t first) {
  Ints labels(x.rank());
  std::iota(labels.begin(), labels.end(), first);
  return {x, labels};
}

Ints around(std::int64_t first, Ints middle, std::int64_t last) {
  middle.insert(middle.begin(), first);
  middle.push_back(last);
  return middle;
}

Term kernel_of(const Operation& op, const schema::StablehloConvolutionOptions& options) {
  Term kernel = factor(op, 1).transpose(around(options.kernel_output_feature_dimension(),
                                               ints_of(options.kernel_spatial_dimensions()),
                                               options.kernel_input_feature_dimension()));
  std::int64_t axis = 0;
  for (const std::uint8_t is_reversed : items(options.window_reversal())) {
    check(++axis < kernel.rank() - 1, "window_reversal has more entries than there are axes");
    if (is_reversed != 0) kernel = kernel.then(Slice{{-1}, {INT64_MIN}, {-1}, {axis}});
  }
  return kernel;
}

}  // namespace

Results dot_general(const Operation& op) {
  const auto& options = op.options<schema::StablehloDotGeneralOptions>();
  const Labelled a = labelled(factor(op, 0), 0);
  Labelled b = labelled(factor(op, 1), Shape::max_rank);
  Ints shared;
  const auto pair_up = [&](const auto* left, const auto* right) {
    const std::vector<int> from = ops::resolve_distinct_axes(ints_of(left), op.rank(0));
    const std::vector<int> to = ops::resolve_distinct_axes(ints_of(right), op.rank(1));
    check(from.size() == to.size(), "{} axes are paired with {}", from.size(), to.size());
    for (std::size_t i = 0; i < from.size(); ++i) shared.push_back(b.labels[to[i]] = from[i]);
  };
  pair_up(options.lhs_batching_dimensions(), options.rhs_batching_dimensions());
  Ints output = shared;
  pair_up(options.lhs_contracting_dimensions(), options.rhs_contracting_dimensions());
  for (const Ints& labels : {a.labels, b.labels}) {
    for (const std::int64_t label : labels) {
      if (std::ranges::count(shared, label) == 0) output.push_back(label);
    }
  }
  return {einsum({a, b}, output)};
}

Results convolution(const Operation& op) {
  const auto& options = op.options<schema::StablehloConvolutionOptions>();
  check<Unsupported>(options.batch_group_count() <= 1, "batch groups are not supported");
  const Ints spatial = ints_of(options.input_spatial_dimensions());
  const Term x = factor(op, 0).transpose(
      around(options.input_batch_dimension(), spatial, options.input_feature_dimension()));

  const Ints pads = one_for_each("padding", options.padding(), 2 * spatial.size(), 0);
  const Ints spacing = one_for_each("lhs_dilation", options.lhs_dilation(), spatial.size(), 1);
  Ints low(x.rank()), high(x.rank()), interior(x.rank());
  for (std::size_t i = 0; i < spatial.size(); ++i) {
    low[i + 1] = pads[2 * i];
    high[i + 1] = pads[2 * i + 1];
    interior[i + 1] = checked_add(spacing[i], -1);
  }
  const Conv conv{.strides = ints_of(options.window_strides()),
                  .dilations = ints_of(options.rhs_dilation()),
                  .groups = options.feature_group_count()};
  const Term y = padded(x, x.like(0), low, high, interior).then(conv, {kernel_of(op, options)});

  const std::vector<int> places = ops::resolve_distinct_axes(
      around(options.output_batch_dimension(), ints_of(options.output_spatial_dimensions()),
             options.output_feature_dimension()),
      y.rank());
  check(std::ssize(places) == y.rank(), "the result has {} axes, not {}", y.rank(), places.size());
  Ints order(places.size());
  for (int axis = 0; axis < y.rank(); ++axis) order[places[axis]] = axis;
  return {y.transpose(order)};
}

// The operands are the input, the initial value, and the window's sizes, strides and dilations.
Results reduce_window(const Operation& op) {
  using enum ReduceKind;
  // After 0, for none: ADD, MUL, MINIMUM, MAXIMUM, ALL and ANY.
  constexpr ReduceKind kinds[] = {sum, product, min, max, min, max};
  const int function = op.options<schema::ReduceWindowOptions>().reduce_function();
  check<Unsupported>(function >= 1 && function <= std::ssize(kinds),
                     "reduce function {} is not supported", function);
  const ReduceKind kind = kinds[function - 1];
  return {with_initial_value(reduce_windows(op[0], kind, {op[2], op[3], op[4]}), kind, op[1])};
}

// Every kind can be applied along one axis after another.
Term reduce_windows(Term x, ReduceKind kind, const Windows& windows) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Term extent = x.extent(axis);
    const auto entry = [&](std::string_view role, const Term& list) {
      const Term value = list.cast(DType::i64).reshape({x.rank()}).slice(0, axis, axis + 1);
      const std::int64_t known = value.known().value_or(Ints{1})[0];
      check(known > 0, "the window's {} must be positive, not {}", role, known);
      // All values beyond the extent act alike, and this one cannot overflow or fill the memory.
      return extent.constant() ? value.with(BinaryKind::minimum, extent + 1) : value;
    };
    const Term size = entry("sizes", windows.sizes);
    const Term stride = entry("strides", windows.strides);
    const Term dilation = entry("dilations", windows.dilations);
    if (size.known() == Ints{1} && stride.known() == Ints{1}) continue;
    const Term starts = size.like(0).then(Range{}, {extent - (size - 1) * dilation, stride});
    const Term places = starts.unsqueeze({1}) + count_to(size) * dilation;
    x = x.then(Gather{axis}, {places}).reduce(kind, {axis + 1});
  }
  return x;
}

Term with_initial_value(const Term& reduced, ReduceKind kind, const Term& first) {
  const Term value = first.reshape({});
  if (kind == ReduceKind::sum) return reduced + value;
  if (kind == ReduceKind::product) return reduced * value;
  const bool is_min = kind == ReduceKind::min;
  if (reduced.dtype() == DType::boolean) return is_min ? reduced & value : reduced | value;
  return reduced.with(is_min ? BinaryKind::minimum : BinaryKind::maximum, value);
}

}  // namespace junco::formats::tflite::stablehlo
