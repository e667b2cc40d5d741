#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// Calls the converter. Few converters know that complex tensors have an extra last axis, so this
/// gives the others the real and imaginary parts apart, or throws Unsupported if that would be
/// wrong.
Results convert_with_complex(const Converter& converter, const Operation& op,
                             const schema::Subgraph& subgraph);

}  // namespace junco::formats::tflite
