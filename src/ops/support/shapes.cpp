#include "ops/support/shapes.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/type.hpp"

namespace junco::ops {

std::int64_t add_extents(std::int64_t a, std::int64_t b) {
  return is_known(a) && is_known(b) ? checked_add(a, b) : Shape::unknown;
}

Shape unknown_shape(std::int64_t rank) {
  if (rank < 0) return Shape::unranked();
  check_rank(rank);
  Shape shape;
  while (shape.rank() < rank) shape.push_back(Shape::unknown);
  return shape;
}

Shape assume_rank(const Shape& shape, std::int64_t rank) {
  return shape.has_rank() ? shape : unknown_shape(rank);
}

Shape extents_between(const Shape& shape, int first, int end) {
  return Shape(std::span(shape.begin() + first, shape.begin() + end));
}

Shape either(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::unranked();
  Shape shape = a;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) shape[axis] = Shape::unknown;
  }
  return shape;
}

Shape broadcast(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::unranked();
  Shape result;
  for (int back = std::max(a.rank(), b.rank()); back > 0; --back) {
    const std::int64_t m = back <= a.rank() ? a[a.rank() - back] : 1;
    const std::int64_t n = back <= b.rank() ? b[b.rank() - back] : 1;
    check(m == 1 || n == 1 || may_match(m, n), "shapes {} and {} do not broadcast", a, b);
    result.push_back(m == 1 ? n : n == 1 ? m : merge(m, n));
  }
  return result;
}

}  // namespace junco::ops
