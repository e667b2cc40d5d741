#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "junco/type.hpp"

// Most models are trained or published in 16-bit floats, and keep those values when they are
// exported as float32. Such weights can be stored in half the bytes at no loss.

namespace junco {

/// Smaller weights stay in the cache, and are not worth storing so.
constexpr std::size_t large_weight_bytes = 256 << 10;

inline constexpr DType half_types[] = {DType::bf16, DType::f16};

/// The first of `halves` that gives back every value bit for bit. It takes NaN to fit neither, and
/// infinity only bfloat16. It stops soon after a value that does not fit, so other weights cost
/// next to nothing.
std::optional<DType> exact_half_type(std::span<const float> values,
                                     std::span<const DType> halves = half_types);

}  // namespace junco
