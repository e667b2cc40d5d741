#pragma once

#include <span>

#include "junco/ops/attributes.hpp"
#include "junco/tensor.hpp"

// Float constants whose effect a shortcut would lose, though it changes others only by rounding.
// Rewrites and backends leave these where the model has them.

namespace junco::ops {

/// Whether they are whole numbers, or small ones times a power of two, such as 0.25, 0.5, 0.25. A
/// model may count on the exact sums that such weights give. Zeros alone are not coarse.
bool are_coarse(std::span<const float> weights);

/// Whether it is one tiny or huge float32, perhaps repeated: the `+ 1e-6` before a logarithm, or
/// the `+ 0x1.8p23` that rounds. It has that effect only if it is added to a finished sum.
bool is_guard(const Tensor& addend);

/// Whether it is a clamp with a bound that a product's own kernel would take for zero.
bool has_subnormal_bound(const Activation& activation);

}  // namespace junco::ops
