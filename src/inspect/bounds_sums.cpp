#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "inspect/bounds.hpp"
#include "ops/dispatch.hpp"
#include "ops/resize.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"

// An operator that adds its terms up is run on their magnitudes, in float64.

namespace junco::inspect {
namespace {

Tensor run(const Op& op, List<Tensor> operands) { return ops::evaluate(op, operands)[0]; }

Tensor tensor_of(const Shape& shape, const std::vector<double>& values) {
  return Tensor::of<double>(shape, values);
}

/// `op` on the node's operands, with `first` in place of the first.
Bounds run_on(const Op& op, const Tensor& first, const Evaluation& node) {
  if (!node.are_exact(1)) return node.unbounded();
  std::vector<Tensor> operands(node.operands.begin(), node.operands.end());
  operands[0] = first;
  Bounds bounds = ops::load<double>(run(op, operands));
  for (double& bound : bounds) bound = std::max(bound, 0.0);  // the maximum of nothing is -inf
  return bounds;
}

void add(Bounds& bounds, const Tensor& more) {
  std::ranges::transform(bounds, more.values<double>(), bounds.begin(), std::plus());
}

/// A factor's errors, with the whole of each subnormal element.
Tensor errors_of_factor(const Evaluation& node, std::size_t factor, double part) {
  Tensor errors = node.terms(factor, part);
  const std::vector<double> sizes = magnitudes_of(node.operands[factor]);
  const std::span<double> each = errors.mutable_values<double>();
  for (std::size_t i = 0; i < sizes.size(); ++i) each[i] += sizes[i] < least_normal ? sizes[i] : 0;
  return errors;
}

/// Winograd's transforms mix a window's pixels and a filter's taps, so each output's terms are the
/// largest input in its window times all of its filter.
Tensor winograd_terms(const Conv& conv, const Evaluation& node) {
  const Shape& filters = node.operands[1].shape();
  const Pool window{.window = Ints(filters.begin() + 1, filters.end() - 1),
                    .dilations = conv.dilations,
                    .padding = conv.padding,
                    .pads_before = conv.pads_before,
                    .pads_after = conv.pads_after};
  const Tensor pixels = run(Reduce{ReduceKind::max, {-1}, true}, {node.terms(0, 1)});
  const Tensor largest = run(Unary{UnaryKind::clamp, 0, INFINITY}, {run(window, {pixels})});
  const Tensor weights = run(Reshape{{filters[0], -1}}, {node.terms(1, 1)});
  return run(Multiply{static_cast<float>(node.tolerance / 2)},
             {largest, run(Reduce{ReduceKind::sum, {1}}, {weights})});
}

bool may_use_winograd(const Conv& conv, const Shape& filters) {
  const std::int64_t inputs = filters[filters.rank() - 1];
  return inputs > 1 && filters.elements() > filters[0] * inputs &&
         std::ranges::all_of(conv.strides, [](std::int64_t stride) { return stride == 1; });
}

/// A product of many factors rounds in proportion to itself.
Bounds bound_long_product(const Evaluation& node) {
  if (!node.are_exact()) return node.unbounded();
  Bounds bounds = magnitudes_of(node.result);
  for (double& bound : bounds) bound = node.tolerance * bound + least_normal;
  return bounds;
}

template <class Reduction>
Bounds bound_reduction(Reduction op, const Evaluation& node) {
  if (op.kind == ReduceKind::product) return bound_long_product(node);
  const bool sums = op.kind == ReduceKind::sum || op.kind == ReduceKind::mean;
  if (!sums) op.kind = ReduceKind::max;
  op.output = Encoding{DType::f64};
  if (node.operands[0].elements() == 0) return {};
  return run_on(op, node.terms(0, sums ? node.tolerance : 0), node);
}

/// With the weights that the terms of each output have in the operator's formula.
std::vector<ops::Filter> terms_along(const Resize& resize, const ops::ResizedAxis& axis) {
  if (ops::uses_filters(resize)) return ops::filters_of(resize, axis);
  std::vector<ops::Filter> filters;
  for (const auto& [low, high, fraction] : ops::samples_of(resize, axis)) {
    filters.push_back({{low, 1 + fraction}, {high, fraction}});
  }
  return filters;
}

Tensor filtered(const Tensor& x, int axis, const std::vector<ops::Filter>& filters) {
  Shape shape = x.shape();
  shape[axis] = std::ssize(filters);
  const ops::Lines from = ops::lines_along(x.shape(), axis);
  const ops::Lines to = ops::lines_along(shape, axis);
  const std::span<const double> values = x.values<double>();
  std::vector<double> sums(shape.elements());
  for (std::size_t line = 0; line < to.starts.size(); ++line) {
    for (std::int64_t k = 0; k < to.length; ++k) {
      for (const auto& [index, weight] : filters[k]) {
        sums[to.starts[line] + k * to.stride] +=
            std::abs(weight) * values[from.starts[line] + index * from.stride];
      }
    }
  }
  return tensor_of(shape, sums);
}

}  // namespace

Bounds bound_product(const Evaluation& node) {
  if (!node.are_exact(3)) return node.unbounded();
  const auto product = [&](const Tensor& x, const Tensor& weights, const Tensor& bias) {
    std::vector<Tensor> operands = {x, weights, bias};
    if (node.has(3)) operands.push_back(node.operands[3]);
    const auto in_float64 = [&](auto op) {
      op.output = Encoding{DType::f64};
      return run(op, operands);
    };
    if (const auto* conv = node.op.as<Conv>()) return in_float64(*conv);
    if (const auto* matmul = node.op.as<MatMul>()) return in_float64(*matmul);
    return in_float64(*node.op.as<ConvTranspose>());
  };
  const Tensor bias = node.has(2) ? node.terms(2, node.tolerance) : Tensor();
  Bounds bounds =
      ops::load<double>(product(errors_of_factor(node, 0, node.tolerance), node.terms(1, 1), bias));
  const Tensor of_weights = errors_of_factor(node, 1, 0);
  if (std::ranges::any_of(of_weights.values<double>(), [](double error) { return error > 0; })) {
    add(bounds, product(node.terms(0, 1), of_weights, {}));
  }
  const Conv* conv = node.op.as<Conv>();
  if (conv != nullptr && node.operands[0].elements() > 0 &&
      may_use_winograd(*conv, node.operands[1].shape())) {
    add(bounds, winograd_terms(*conv, node));
  }
  const Shape& result = node.result.shape();
  const std::int64_t depth = node.operands[1].elements() / result[result.rank() - 1];
  for (double& bound : bounds)
    bound += bound > 0 ? least_normal * static_cast<double>(depth + 1) : 0;
  return bounds;
}

Bounds bound_floats(const Pool& pool, const Evaluation& node) {
  Pool plain = pool;
  plain.output = Encoding{DType::f64};
  return run_on(plain, node.terms(0, pool.kind == PoolKind::max ? 0 : node.tolerance), node);
}

Bounds bound_floats(const Reduce& reduce, const Evaluation& node) {
  return bound_reduction(reduce, node);
}

Bounds bound_floats(const Accumulate& accumulate, const Evaluation& node) {
  return bound_reduction(accumulate, node);
}

Bounds bound_floats(const Resize& resize, const Evaluation& node) {
  if (!node.are_exact(1)) return node.unbounded();
  Tensor terms = node.terms(0, resize.interpolation == Interpolation::nearest ? 0 : node.tolerance);
  for (const ops::ResizedAxis& axis : ops::changed_axes(resize, ops::operands_of(node.operands))) {
    terms = filtered(terms, axis.axis, terms_along(resize, axis));
  }
  return ops::load<double>(terms);
}

/// A position is rounded too, so each of its neighbours counts in full.
Bounds bound_floats(const GridSample& sample, const Evaluation& node) {
  if (node.operands[0].elements() == 0) return {};
  const int axes = node.result.shape().rank() - 2;
  const std::int64_t taps = sample.interpolation == Interpolation::cubic ? 5 : 3;
  const Tensor neighbours = run(Pool{.window = Ints(axes, taps), .padding = Padding::same},
                                {node.terms(0, node.tolerance)});
  if (!node.is_exact(1)) return node.unbounded();
  const Border border = sample.border == Border::constant ? Border::edge : sample.border;
  return ops::load<double>(run(GridSample{Interpolation::nearest, border, sample.align_corners},
                               {neighbours, run(Cast{DType::f64}, {node.operands[1]})}));
}

Bounds bound_floats(const Dft& dft, const Evaluation& node) {
  if (!node.are_exact(1)) return node.unbounded();
  const Shape& result = node.result.shape();
  const int axis = ops::resolve_axis(dft.axis, result.rank());
  const Tensor sums =
      run(Reduce{ReduceKind::sum, {axis, -1}, true}, {node.terms(0, node.tolerance)});
  // The inverse divides by the length, and half a spectrum stands for all of it.
  const Multiply scaling{dft.inverse ? 2 / static_cast<float>(result[axis]) : 1};
  const Tensor ones = tensor_of(result, std::vector<double>(result.elements(), 1));
  return ops::load<double>(run(scaling, {sums, ones}));
}

}  // namespace junco::inspect
