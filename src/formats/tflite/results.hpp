#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// Holds a converter's result to the encoding that the file declares for it, and returns the value
/// that later operators are to read. Throws BadInput if their element types differ. The declared
/// shape is only a hint: TFLite computes each anew, so a resized input leaves them stale.
ir::ValueId conform(const Operation& op, ir::ValueId result, const TensorType& declared);

}  // namespace junco::formats::tflite
