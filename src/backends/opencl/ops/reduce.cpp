#include "backends/opencl/ops/primitives.hpp"
#include "ops/arg_extreme.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::opencl {
namespace {

params::Reduction reduction_of(const Operand& y, const Operand& x,
                               const std::vector<bool>& is_reduced, ReduceKind kind) {
  Shape kept = x.type.shape;
  Shape members = kept;
  for (int axis = 0; axis < kept.rank(); ++axis) (is_reduced[axis] ? kept : members)[axis] = 1;
  const ops::Strides strides = ops::strides_of(x.type.shape);
  return {layout_of(kept, {strides}, 1),
          layout_of(members, {strides}, 1),
          format_of(x.type),
          format_of(y.type),
          to_int(kind),
          0,
          1};
}

void launch(Lowering& lowering, const char* kernel, const Operand& x,
            const params::Reduction& parameters) {
  const params::Layout& members = parameters.members;
  lowering.launch_teams({"reduce", kernel}, {lowering.output(), x}, bytes_of(parameters),
                        parameters.kept.items, members.items, members.strides[members.rank - 1][0]);
}

template <class Search>
void lower_search(const Search& search, ReduceKind kind, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const std::int64_t listed = ops::searched_axis(search.axis, lowering.site().operands()).value();
  std::vector<bool> is_reduced(x.type.shape.rank());
  is_reduced[ops::resolve_axis(listed, x.type.shape.rank())] = true;
  params::Reduction parameters = reduction_of(lowering.output(), x, is_reduced, kind);
  parameters.is_last = search.last;
  launch(lowering, "find_extreme", x, parameters);
}

}  // namespace

template <>
bool supports(const Reduce& reduce, const Site& site, const Traits&) {
  const TensorType& x = site.input(0);
  // A quantized product is defined in float64.
  return x.shape.elements() > 0 && x.dtype != DType::f64 && x.dtype != DType::u64 &&
         !(x.quantization && reduce.kind == ReduceKind::product);
}

template <>
void lower(const Reduce& reduce, Lowering& lowering) {
  const Operand x = lowering.input(0);
  params::Reduction parameters = reduction_of(
      lowering.output(), x, ops::reduced_axes(reduce, lowering.site().operands()), reduce.kind);
  if (x.type.quantization) {
    const std::int64_t count = reduce.kind == ReduceKind::mean ? parameters.members.items : 1;
    parameters.factor =
        ops::mean_multiplier(parameters.input.scale, parameters.result.scale, count);
  }
  launch(lowering, is_float(x.type.dtype) ? "reduce_floats" : "reduce_integers", x, parameters);
}

template <>
bool supports(const ArgMax&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const ArgMax& search, Lowering& lowering) {
  lower_search(search, ReduceKind::max, lowering);
}

template <>
bool supports(const ArgMin&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const ArgMin& search, Lowering& lowering) {
  lower_search(search, ReduceKind::min, lowering);
}

}  // namespace junco::backends::opencl
