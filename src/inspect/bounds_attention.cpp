#include <algorithm>
#include <cmath>

#include "inspect/bounds.hpp"
#include "ops/attend.hpp"

namespace junco::inspect {
namespace {

/// Of the numbers that keys or values stand for.
double largest_in_cache(const Tensor& cache) {
  if (cache.dtype() == DType::u8) return 8;
  const std::vector<double> sizes = magnitudes_of(cache);
  return sizes.empty() ? 0 : std::ranges::max(sizes);
}

}  // namespace

/// A result is a mean of values, whose weights are off by as much as their scores are. The largest
/// key and value stand for all.
Bounds bound_floats(const Attend& attend, const Evaluation& node) {
  namespace place = ops::attend_operand;
  if (!node.are_exact()) return node.unbounded();
  const Shape& shape = node.operands[place::query].shape();
  const std::vector<double> query = magnitudes_of(node.operands[place::query]);
  const double key =
      std::abs(ops::scale_of(attend, shape[3])) * largest_in_cache(node.operands[place::keys]);
  const double value = largest_in_cache(node.operands[place::values]);
  const std::int64_t width = node.result.shape()[3];
  Bounds bounds(node.result.elements());
  for (std::int64_t row = 0; row * width < std::ssize(bounds); ++row) {
    // The result has its heads and its queries in the other order.
    const std::int64_t sequence = row / shape[1] / shape[2];
    const std::int64_t own =
        (sequence * shape[1] + row % shape[1]) * shape[2] + row / shape[1] % shape[2];
    double terms = 1;
    for (std::int64_t k = 0; k < shape[3]; ++k) terms += 2 * key * query[own * shape[3] + k];
    std::fill_n(bounds.begin() + row * width, width, node.tolerance * terms * value + least_normal);
  }
  return bounds;
}

}  // namespace junco::inspect
