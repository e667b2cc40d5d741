#include <algorithm>
#include <cmath>

#include "core/budget.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

/// By Gaussian elimination with partial pivoting, in place.
double eliminate(double* matrix, std::int64_t size) {
  const auto row = [&](std::int64_t i) { return matrix + i * size; };
  double product = 1;
  for (std::int64_t k = 0; k < size; ++k) {
    spend((size - k) * (size - k));
    std::int64_t pivot = k;
    for (std::int64_t i = k + 1; i < size; ++i) {
      if (std::abs(row(i)[k]) > std::abs(row(pivot)[k]) || std::isnan(row(i)[k])) pivot = i;
    }
    if (pivot != k) std::swap_ranges(row(k), row(k + 1), row(pivot));
    product *= pivot == k ? row(k)[k] : -row(k)[k];
    if (row(k)[k] == 0) continue;
    for (std::int64_t i = k + 1; i < size; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (std::int64_t j = k + 1; j < size; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return product;
}

}  // namespace

template <>
Types infer(const Determinant&, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::floats});
  if (!x.shape.has_rank()) return {x};
  const int batch = x.shape.rank() - 2;
  check(batch >= 0 && may_match(x.shape[batch], x.shape[batch + 1]),
        "input must hold square matrices, not be {}", x.shape);
  return {{x.dtype, extents_between(x.shape, 0, batch)}};
}

template <>
void reference(const Determinant&, Tensors in, Tensors out) {
  const std::int64_t size = in[0].shape()[in[0].shape().rank() - 1];
  std::vector<double> values = load<double>(in[0]);
  generate(out[0],
           [&](std::int64_t i) { return eliminate(values.data() + i * size * size, size); });
}

}  // namespace junco::ops::rules
