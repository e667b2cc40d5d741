#pragma once

#include <optional>

#include "junco/type.hpp"

namespace junco::ops {

/// The type of `x` once its elements have moved into `shape`. Scales along an axis follow it to
/// `scale_axis`; throws Unsupported if there are such scales and no such axis.
TensorType moved_type(const TensorType& x, const Shape& shape, std::optional<int> scale_axis = {});

}  // namespace junco::ops
