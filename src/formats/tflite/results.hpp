#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// Holds a converter's result to the type that the file declares for it, and returns the value
/// that later operators are to read. Throws BadInput if the two disagree.
ir::ValueId conform(const Operation& op, ir::ValueId result, const TensorType& declared);

}  // namespace junco::formats::tflite
