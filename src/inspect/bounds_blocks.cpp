#include <algorithm>
#include <cmath>
#include <numeric>

#include "inspect/bounds.hpp"
#include "kernels/block_gemm.hpp"
#include "ops/block_matmul.hpp"
#include "ops/support/elements.hpp"

namespace junco::inspect {
namespace {

/// How far each element of the input may be off when it is multiplied.
std::vector<double> errors_of_rows(const BlockMatMul& product, const Evaluation& node) {
  std::vector<double> errors = ops::load<double>(node.terms(0, node.tolerance));
  if (!product.may_round_input) return errors;
  const std::vector<double> sizes = ops::load<double>(node.terms(0, 1));
  for (std::int64_t start = 0, end = 0; start < std::ssize(errors); start = end) {
    const std::int64_t left = product.depth - start % product.depth;
    end = start + std::min<std::int64_t>(left, kernels::RoundedRun::depth);
    const double half_step = *std::max_element(sizes.begin() + start, sizes.begin() + end) / 254;
    for (std::int64_t i = start; i < end; ++i) errors[i] += half_step;
  }
  return errors;
}

}  // namespace

Bounds bound_floats(const BlockMatMul& product, const Evaluation& node) {
  namespace place = ops::block_operand;
  if (!node.are_exact(1)) return node.unbounded();
  const std::vector<double> errors = errors_of_rows(product, node);
  const std::int64_t rows = std::ssize(errors) / product.depth;
  const std::int64_t columns = node.result.elements() / rows;
  const Ints experts = node.has(place::experts)
                           ? ops::load<std::int64_t>(node.operands[place::experts])
                           : Ints(rows);
  const std::vector<double> bias =
      node.has(place::bias) ? magnitudes_of(node.operands[place::bias]) : std::vector<double>();
  const ops::BlockWeights matrix(product, node.operands);
  std::vector<float> weights(product.depth);
  const auto term = [](float weight, double error) {
    return (std::abs(weight) + least_normal) * (error + least_normal) + least_normal;
  };
  Bounds bounds(node.result.elements());
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t own = experts[row] * columns + column;
      if (row == 0 || experts[row] != experts[row - 1]) matrix.read_row(own, weights);
      bounds[row * columns + column] =
          std::inner_product(weights.begin(), weights.end(), errors.begin() + row * product.depth,
                             bias.empty() ? 0 : node.tolerance * bias[own], std::plus(), term);
    }
  }
  return bounds;
}

}  // namespace junco::inspect
