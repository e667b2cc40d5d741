#pragma once

#include <vector>

#include "ops/support/window.hpp"

// Along an axis, the outputs of a transposed convolution fall into blocks of `stride`. Each place
// in a block, a *phase*, is an ordinary convolution of the input with some of the taps. With 5 taps
// and a stride of 3:
//
//   phase 0: y[3b]     = w[0] x[b] + w[3] x[b - 1]
//   phase 1: y[3b + 1] = w[1] x[b] + w[4] x[b - 1]
//   phase 2: y[3b + 2] = w[2] x[b]
//
// Phases 0 and 1 read the same inputs, so one convolution computes both. Phase 2 could join them
// with a weight of zero, but a NaN in x[b - 1] would then reach it.

namespace junco::backends::cpu {

/// Consecutive phases that read the same inputs. Block `b` reads `b - delay`, and from there back.
struct Phases {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t taps = 0;  ///< 0 for those that no tap reaches
  std::int64_t delay = 0;
  std::int64_t input_step = 1;
  std::int64_t tap_step = 1;
  Ints first_taps = {};  ///< for each phase

  /// How far back the last tap reads.
  std::int64_t reach() const { return delay + (taps - 1) * input_step; }
};

/// All the phases, in order.
std::vector<Phases> phases_of(const ops::WindowAxis& axis);

}  // namespace junco::backends::cpu
