#include "inspect/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/fields.hpp"

namespace junco::inspect {
namespace {

template <class T, class... Ts>
constexpr bool is_among = TypeList<Ts...>::template contains<T>;

/// Runs an operator that moves elements on its operands' errors. `is_data` tells the operands that
/// are moved from those that say where to.
template <class Predicate>
Bounds moved_errors(const Op& op, const Evaluation& node, double part, const Predicate& is_data) {
  if (part == 0 && node.are_exact()) return {};
  std::vector<Tensor> operands(node.operands.begin(), node.operands.end());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (node.has(i) && is_data(i)) {
      operands[i] = node.terms(i, part);
    } else if (!node.is_exact(i)) {
      return node.unbounded();
    }
  }
  return ops::load<double>(ops::evaluate(op, operands)[0]);
}

template <class Scatter>
Bounds bound_scatter(Scatter scatter, const Evaluation& node) {
  if (!is_float(node.result.dtype())) return node.are_exact() ? Bounds() : node.unbounded();
  if (scatter.combine == Combine::multiply) return node.unbounded();
  const bool sums = scatter.combine == Combine::add || scatter.combine == Combine::subtract;
  if (scatter.combine != Combine::update) scatter.combine = Combine::add;
  scatter.output = Encoding{DType::f64};
  // A base of zeros is given by its extents.
  return moved_errors(scatter, node, sums ? node.tolerance : 0,
                      [&](std::size_t i) { return is_float(node.operands[i].dtype()); });
}

template <class T>
Bounds bound_by_kind(const T& op, const Evaluation& node) {
  if constexpr (is_among<T, Concat>) {
    return moved_errors(op, node, 0, [](std::size_t) { return true; });
  } else if constexpr (is_among<T, Pad>) {
    return moved_errors(op, node, 0, [](std::size_t i) { return i != 1; });
  } else if constexpr (is_among<T, Reshape, Squeeze, Unsqueeze, Transpose, Broadcast, Slice,
                                StridedSlice, Gather, GatherNd, GatherElements>) {
    return moved_errors(op, node, 0, [](std::size_t i) { return i == 0; });
  } else if constexpr (is_among<T, ScatterNd, ScatterElements>) {
    return bound_scatter(op, node);
  } else if constexpr (is_among<T, ShapeOf>) {
    return {};
  } else if constexpr (is_among<T, If, Loop>) {
    return node.unbounded();
  } else {
    if (is_elementwise(node.op)) return bound_elementwise(node);
    if (op.name == Reinterpret::name && !is_float(node.operands[0].dtype()) &&
        node.operands[0].dtype() == node.result.dtype()) {
      return node.errors[0];
    }
    if (is_float(node.result.dtype())) {
      if constexpr (is_among<T, Conv, ConvTranspose, MatMul>) return bound_product(node);
      if constexpr (requires { bound_floats(op, node); }) return bound_floats(op, node);
    }
    // Integer arithmetic is exact, and the other operators have only their reference.
    return node.are_exact() ? Bounds() : node.unbounded();
  }
}

/// Takes the activation out of an operator that has one.
Activation take_activation(Op& op) {
  return ops::visit_op(Op(op), [&]<class T>([[maybe_unused]] T attributes) {
    Activation taken;
    if constexpr (requires { attributes.activation; }) {
      std::swap(taken, attributes.activation);
      op = std::move(attributes);
    }
    return taken;
  });
}

/// Each rounding to 16 bits may go either way.
void add_narrow_rounding(Bounds& bounds, const Tensor& result) {
  if (size_of(result.dtype()) != 2) return;
  const double two_steps = result.dtype() == DType::f16 ? 0x1p-9 : 0x1p-6;
  const double least_step = result.dtype() == DType::f16 ? 0x1p-24 : 0;
  const std::vector<double> sizes = magnitudes_of(result);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (bounds[i] > 0) bounds[i] += std::max(two_steps * sizes[i], least_step);
  }
}

Bounds bound_without_activation(const Evaluation& node) {
  Bounds bounds = ops::visit_op(node.op, [&](const auto& op) { return bound_by_kind(op, node); });
  // An unbounded error times 0 gives NaN.
  std::ranges::replace_if(
      bounds, [](double bound) { return std::isnan(bound); }, infinity);
  if (std::ranges::all_of(bounds, [](double bound) { return bound == 0; })) return {};
  return bounds;
}

}  // namespace

bool Evaluation::are_exact(std::size_t first) const {
  return std::ranges::all_of(errors.subspan(std::min(first, errors.size())), &Bounds::empty);
}

Tensor Evaluation::terms(std::size_t operand, double part) const {
  std::vector<double> sums = magnitudes_of(operands[operand]);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = part * sums[i] + (is_exact(operand) ? 0 : errors[operand][i]);
  }
  return Tensor::of<double>(operands[operand].shape(), sums);
}

Bounds Evaluation::unbounded() const { return Bounds(result.elements(), infinity); }

std::vector<double> magnitudes_of(const Tensor& tensor) {
  std::vector<double> values = ops::load<double>(tensor);
  for (double& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
  return values;
}

Bounds bound_result(const Evaluation& node) {
  if (node.result.elements() == 0) return {};
  if (!is_float(node.result.dtype())) return bound_without_activation(node);

  Evaluation bare = node;
  const auto [kind, alpha, beta] = take_activation(bare.op);
  // A clamp widens no error. It spares the second run of a product.
  const bool is_followed =
      kind != UnaryKind::identity && (kind != UnaryKind::clamp || is_elementwise(node.op));
  if (is_followed) bare.result = ops::evaluate(bare.op, node.operands)[0];
  Bounds bounds = bound_without_activation(bare);
  add_narrow_rounding(bounds, bare.result);
  if (!is_followed) return bounds;
  return bound_result(
      {Unary{kind, alpha, beta}, {&bare.result, 1}, {&bounds, 1}, node.result, node.tolerance});
}

}  // namespace junco::inspect
