#pragma once

#include <limits>
#include <span>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

// How far rounding may take each element of a result from the reference's: a part of the magnitudes
// of that element's own terms, and what becomes of its operands' errors.

namespace junco::inspect {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// A product may flush what lies below this.
constexpr double least_normal = std::numeric_limits<float>::min();

/// For each element, the most by which it may differ, in stored steps for an integer. Infinite
/// where rounding could make it anything, and empty for a tensor that is exact.
using Bounds = std::vector<double>;

/// A node that the reference has run.
struct Evaluation {
  Op op;
  ops::Tensors operands;
  std::span<const Bounds> errors;  ///< of the operands
  Tensor result;
  double tolerance;  ///< the part of its terms by which a sum may be off

  bool has(std::size_t operand) const { return ops::has(operands, operand); }
  bool is_exact(std::size_t operand) const { return !has(operand) || errors[operand].empty(); }
  /// Whether the operands from `first` on all are.
  bool are_exact(std::size_t first = 0) const;
  /// The operand's errors plus `part` of its magnitudes, as float64.
  Tensor terms(std::size_t operand, double part) const;
  Bounds unbounded() const;
};

Bounds bound_result(const Evaluation& node);

/// Of the stored values. An infinity or a NaN counts as 0, since rounding does not change it.
std::vector<double> magnitudes_of(const Tensor& tensor);

// The families of operators. None of these knows of a float result's activation.

bool is_elementwise(const Op& op);
Bounds bound_elementwise(const Evaluation& node);

/// For Conv, ConvTranspose and MatMul.
Bounds bound_product(const Evaluation& node);
Bounds bound_floats(const Pool& pool, const Evaluation& node);
Bounds bound_floats(const Reduce& reduce, const Evaluation& node);
Bounds bound_floats(const Accumulate& accumulate, const Evaluation& node);
Bounds bound_floats(const Resize& resize, const Evaluation& node);
Bounds bound_floats(const GridSample& sample, const Evaluation& node);
Bounds bound_floats(const Dft& dft, const Evaluation& node);
Bounds bound_floats(const BlockMatMul& product, const Evaluation& node);

Bounds bound_floats(const Softmax& softmax, const Evaluation& node);
Bounds bound_floats(const Normalize& normalize, const Evaluation& node);
Bounds bound_floats(const Attend& attend, const Evaluation& node);
Bounds bound_floats(const Recurrent& recurrent, const Evaluation& node);

}  // namespace junco::inspect
