#pragma once

#include <iostream>
#include <string>

#include "armnn/TypesUtils.hpp"

#define ARMNN_FALLTHROUGH __attribute__((fallthrough))

namespace armnn {

enum class LogSeverity { Trace, Debug, Info, Warning, Error, Fatal };

/// Nothing is logged until this is called. There is no debugger's output, so that flag does
/// nothing.
void ConfigureLogging(bool to_standard_output, bool to_debug_output, LogSeverity least);

std::string GetVersion();

/// Whether the processor has Arm's vector instructions.
bool NeonDetected();

/// Halves go away from zero.
inline float roundf(float value) { return std::round(value); }

}  // namespace armnn
