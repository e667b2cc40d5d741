#pragma once

#include <cstdint>

#include "junco/op.hpp"

namespace junco::ops {

/// The element of an axis that is seen at `place`, which may lie any way beyond its ends. The axis
/// has elements, and the border is not constant.
std::int64_t place_within(std::int64_t place, std::int64_t extent, Border border);

}  // namespace junco::ops
