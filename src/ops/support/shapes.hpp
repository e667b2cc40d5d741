#pragma once

#include <cstdint>

#include "junco/shape.hpp"

// Shape arithmetic for `infer`. Any extent or rank may be unknown.

namespace junco::ops {

constexpr bool is_known(std::int64_t extent) { return extent != Shape::unknown; }

/// Whether two extents could be equal.
constexpr bool may_match(std::int64_t a, std::int64_t b) {
  return a == b || !is_known(a) || !is_known(b);
}

/// What is known of two extents that must be equal.
constexpr std::int64_t merge(std::int64_t a, std::int64_t b) { return is_known(a) ? a : b; }

/// A checked sum, which is unknown if either term is.
std::int64_t add_extents(std::int64_t a, std::int64_t b);

/// A shape of which only the rank is known, or not even that if `rank` is negative.
Shape unknown_shape(std::int64_t rank);

/// The shape itself if it has a rank, else `unknown_shape(rank)`.
Shape assume_rank(const Shape& shape, std::int64_t rank);

/// The extents of the axes in `[first, end)`.
Shape extents_between(const Shape& shape, int first, int end);

/// What is known of a shape that is one of these two.
Shape either(const Shape& a, const Shape& b);

/// The shape that NumPy's broadcasting gives. Throws BadInput if there is none.
Shape broadcast(const Shape& a, const Shape& b);

}  // namespace junco::ops
