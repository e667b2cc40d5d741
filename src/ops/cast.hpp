#pragma once

#include <cstdint>

#include "junco/type.hpp"

namespace junco::ops {

/// Converts an array by the rules of Cast.
void cast_elements(DType from, const void* input, DType to, void* output, std::int64_t count);

}  // namespace junco::ops
