#pragma once

#include <array>

#include "ops/resize.hpp"

namespace junco::ops {

/// The elements along one axis that a grid's coordinate reads. Those that are zero are left out.
struct GridTaps {
  std::array<Weight, 4> taps;
  int count = 0;

  const Weight* begin() const { return taps.data(); }
  const Weight* end() const { return taps.data() + count; }
};

/// `T` is float or double, in which the coordinate becomes a position. `extent` is at least 1.
template <class T>
GridTaps taps_of(const GridSample& sample, T coordinate, std::int64_t extent);

}  // namespace junco::ops
