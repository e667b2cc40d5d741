#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// For a STABLEHLO_COMPOSITE that is ai-edge-torch's attention in its usual form, the result of one
/// Attend, however its decomposition is spelled. Converts to false for any other.
Term attention_composite(const Operation& op);

}  // namespace junco::formats::tflite
