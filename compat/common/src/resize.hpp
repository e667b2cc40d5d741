#pragma once

#include "common/src/formula.hpp"

namespace junco::compat {

/// `x.then(op)`, but nearest interpolation picks the elements that Arm's libraries do. They work a
/// position out in float32, which may land just beside a tie: from 127 to 177 with aligned corners,
/// 44 * 126 / 176 is 31.5, and they get 31.499998.
///
/// `op` has `sizes`. If it is nearest, it is `align_corners` with `half_up`, or else `asymmetric`
/// or `pixel_centre` with `floor`.
Term resized(const Term& x, const Resize& op);

}  // namespace junco::compat
