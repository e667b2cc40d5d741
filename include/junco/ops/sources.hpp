#pragma once

#include "junco/ops/attributes.hpp"

// Operators that make their elements.

namespace junco {

/// (start, limit, step), one element each of one dtype -> [count]. Element i is `start + i * step`,
/// for as long as that falls short of `limit`.
struct Range {
  static constexpr std::string_view name = "range";
  JUNCO_FIELDS()
};

enum class Distribution {
  uniform,  ///< in [0, 1)
  normal,   ///< of mean 0 and deviation 1
};

/// (shape, [draw]) -> float32. Pseudo-random numbers that depend only on `seed`, on `draw`, which
/// is one int64, and on their places. They are the same on every machine.
struct Noise {
  static constexpr std::string_view name = "noise";
  Distribution distribution = Distribution::uniform;
  std::int64_t seed = 0;
  JUNCO_FIELDS(distribution, seed)
};

}  // namespace junco
