#include "junco/shape.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/type.hpp"

namespace junco {

void check_rank(std::int64_t rank) {
  check<Unsupported>(rank <= Shape::max_rank, "rank {} is above the limit of {}, which is fixed",
                     rank, Shape::max_rank);
}

Shape::Shape(std::initializer_list<std::int64_t> extents)
    : Shape(std::span(extents.begin(), extents.size())) {}

Shape::Shape(std::span<const std::int64_t> extents) {
  check_rank(std::ssize(extents));
  for (const std::int64_t extent : extents) push_back(extent);
}

Shape Shape::unranked() {
  Shape shape;
  shape.rank_ = -1;
  return shape;
}

bool Shape::is_static() const {
  return has_rank() && std::all_of(begin(), end(), [](std::int64_t n) { return n >= 0; });
}

std::int64_t Shape::elements() const {
  if (!is_static()) return unknown;
  // Zeros are left out of the checked product, so that no product of some extents can overflow.
  std::int64_t product = 1;
  for (const std::int64_t extent : *this) {
    check(!__builtin_mul_overflow(product, std::max<std::int64_t>(extent, 1), &product),
          "shape {} has too many elements", *this);
  }
  return std::find(begin(), end(), 0) == end() ? product : 0;
}

void Shape::push_back(std::int64_t extent) {
  check(has_rank(), "cannot add an axis to a shape of unknown rank");
  check(extent >= unknown, "extent {} is negative", extent);
  check_rank(rank_ + 1);
  (*this)[rank_++] = extent;
}

std::string to_string(const Shape& shape) {
  if (!shape.has_rank()) return "[...]";
  std::string text = "[";
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis > 0) text += ',';
    text += shape[axis] == Shape::unknown ? "?" : std::to_string(shape[axis]);
  }
  return text + ']';
}

}  // namespace junco
