#include "formats/tflite/converters/stablehlo/stablehlo_bodies.hpp"

#include <algorithm>

#include "core/type.hpp"
#include "formats/tflite/converters/stablehlo/stablehlo.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite::stablehlo {
namespace {

using enum schema::Builtin;

/// The one operator of a body.
struct Body {
  Operation op;
  const schema::OperatorCode& code;
  /// It takes the body's second input first.
  bool is_swapped;
};

const schema::Subgraph& subgraph_at(const Scope& scope, std::int32_t index, std::size_t pairs) {
  const auto& subgraph = table_at(scope.reading().file.model().subgraphs(), index, "subgraph");
  const auto inputs = items(subgraph.inputs());
  check(inputs.size() == 2 * pairs, "the body must take {} inputs, not {}", 2 * pairs,
        inputs.size());
  check(inputs[0] != inputs[1], "the body's first two inputs are one tensor");
  return subgraph;
}

Body body_of(const Operation& op, const Scope& scope, const schema::Subgraph& subgraph) {
  check<Unsupported>(count(subgraph.operators()) == 1, "the body must be one operator, but has {}",
                     count(subgraph.operators()));
  const schema::Operator& source = table_at(subgraph.operators(), 0, "operator");
  const auto pair = items(subgraph.inputs()).first(2);
  const auto operands = items(source.inputs());
  check<Unsupported>(std::ranges::is_permutation(operands, pair),
                     "the body's operator must take the body's first two inputs");
  check<Unsupported>(count(source.outputs()) == 1 &&
                         std::ranges::equal(items(source.outputs()), items(subgraph.outputs())),
                     "the body must return the result of its operator");
  const auto* codes = scope.reading().file.model().operator_codes();
  return {{{op.graph, op.name}, source, subgraph},
          table_at(codes, source.code_index(), "operator code"),
          operands[0] != pair[0]};
}

template <class Options>
void check_no_activation(const Body& body) {
  const auto* options = body.op.find_options<Options>();
  check<Unsupported>(!options || options->activation() == schema::Activation::NONE,
                     "a body with a fused activation is not supported");
}

ReduceKind reduction_of(const Body& body, DType dtype) {
  using enum ReduceKind;
  const bool is_bool = dtype == DType::boolean;
  const auto logical = [&](ReduceKind kind) {
    check<Unsupported>(is_bool, "a body of {} is supported for bool, but not for {}",
                       describe(body.code), dtype);
    return kind;
  };
  switch (builtin_of(body.code)) {
    case ADD: check_no_activation<schema::AddOptions>(body); [[fallthrough]];
    case STABLEHLO_ADD: return is_bool ? max : sum;
    case MUL: check_no_activation<schema::MulOptions>(body); [[fallthrough]];
    case STABLEHLO_MULTIPLY: return is_bool ? min : product;
    case MAXIMUM:
    case STABLEHLO_MAXIMUM: return max;
    case MINIMUM:
    case STABLEHLO_MINIMUM: return min;
    case LOGICAL_AND:
    case STABLEHLO_AND: return logical(min);
    case LOGICAL_OR:
    case STABLEHLO_OR: return logical(max);
    default: fail<Unsupported>("a body of {} is not supported", describe(body.code));
  }
}

/// The body of an operator that has this many operands when it combines one input.
const schema::Subgraph& combining_body(const Operation& op, const Scope& scope, std::int32_t index,
                                       std::size_t operands) {
  check<Unsupported>(op.inputs.size() == operands && op.outputs.size() == 1,
                     "combining several inputs at once is not supported");
  return subgraph_at(scope, index, 1);
}

ReduceKind reduction_at(const Operation& op, const Scope& scope, std::int32_t index) {
  const Body body = body_of(op, scope, combining_body(op, scope, index, 2));
  return reduction_of(body, op.outputs[0].dtype);
}

Combine combine_at(const Operation& op, const Scope& scope, std::int32_t index) {
  const schema::Subgraph& subgraph = combining_body(op, scope, index, 3);
  if (count(subgraph.operators()) == 0 &&
      std::ranges::equal(items(subgraph.outputs()), items(subgraph.inputs()).last(1))) {
    return Combine::update;
  }
  switch (reduction_of(body_of(op, scope, subgraph), op.outputs[0].dtype)) {
    case ReduceKind::sum: return Combine::add;
    case ReduceKind::product: return Combine::multiply;
    case ReduceKind::min: return Combine::min;
    default: return Combine::max;
  }
}

bool is_ascending(const Body& body) {
  const schema::Builtin builtin = builtin_of(body.code);
  if (builtin == LESS || builtin == GREATER) return (builtin == LESS) != body.is_swapped;
  check<Unsupported>(builtin == STABLEHLO_COMPARE, "a comparator of {} is not supported",
                     describe(body.code));
  const Comparison comparison = comparison_of(body.op);
  check<Unsupported>(comparison == Comparison::less || comparison == Comparison::greater,
                     "the comparator must be less-than or greater-than");
  return (comparison == Comparison::less) != body.is_swapped;
}

/// Operands are combined in the result's type, which may be wider.
Term promoted(const Operation& op, std::size_t index) {
  check<Unsupported>(!op.type(index).quantization && !op.outputs[0].quantization,
                     "quantized tensors are not supported");
  return op[index].cast(op.outputs[0].dtype);
}

void check_tensors(const Items& operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    check(operands[i].value != ir::no_value, "operand {} must be a tensor", i);
  }
}

}  // namespace

Items reduce(const Operation& op, const Items& operands, Scope& scope) {
  check_tensors(operands);
  const auto& options = op.options<schema::StablehloReduceOptions>();
  const ReduceKind kind = reduction_at(op, scope, options.body_subgraph_index());
  const Term reduced = promoted(op, 0).reduce(kind, ints_of(options.dimensions()));
  return {{with_initial_value(reduced, kind, promoted(op, 1))}};
}

Items reduce_window_by_body(const Operation& op, const Items& operands, Scope& scope) {
  check_tensors(operands);
  const auto& options = op.options<schema::StablehloReduceWindowOptions>();
  const ReduceKind kind = reduction_at(op, scope, options.body_subgraph_index());
  const std::size_t rank = op.rank(0);
  const Ints pads = one_for_each("padding", options.padding(), 2 * rank, 0);
  const Ints spacing = one_for_each("base_dilations", options.base_dilations(), rank, 1);
  Ints low(rank), high(rank), interior(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    low[axis] = pads[2 * axis];
    high[axis] = pads[2 * axis + 1];
    check(spacing[axis] > 0, "base_dilations must be positive, not {}", ops::list_text(spacing));
    interior[axis] = spacing[axis] - 1;
  }
  const auto list = [&](std::string_view role, const flatbuffers::Vector<std::int64_t>* values) {
    return Term::list(op, one_for_each(role, values, rank, 1));
  };
  const Windows windows{list("window_dimensions", options.window_dimensions()),
                        list("window_strides", options.window_strides()),
                        list("window_dilations", options.window_dilations())};
  const Term first = promoted(op, 1);
  const Term x = padded(promoted(op, 0), first, low, high, interior);
  return {{with_initial_value(reduce_windows(x, kind, windows), kind, first)}};
}

Items scatter(const Operation& op, const Items& operands, Scope& scope) {
  check_tensors(operands);
  const auto& options = op.options<schema::StablehloScatterOptions>();
  const Combine combine = combine_at(op, scope, options.update_computation_subgraph_index());
  return {{scatter_windows(promoted(op, 0), op[1], promoted(op, 2), combine, options)}};
}

Items sort(const Operation& op, const Items& operands, Scope& scope) {
  check_tensors(operands);
  const auto& options = op.options<schema::StablehloSortOptions>();
  const auto& comparator = subgraph_at(scope, options.comparator_subgraph_index(), operands.size());
  const int axis = ops::resolve_axis(options.dimension(), op.rank(0));
  const TopK all{.axis = axis, .least = is_ascending(body_of(op, scope, comparator))};
  const Results sorted = op.add_all(all, {op[0], op[0].extent(axis)});
  Items results = {{sorted[0]}};
  results.reserve(operands.size());
  for (std::size_t i = 1; i < operands.size(); ++i) {
    check(are_compatible(op.type(i).shape, op.type(0).shape),
          "operand {} has shape {}, but the keys have {}", i, op.type(i).shape, op.type(0).shape);
    results.push_back({op[i].then(GatherElements{axis}, {sorted[1]})});
  }
  return results;
}

}  // namespace junco::formats::tflite::stablehlo
