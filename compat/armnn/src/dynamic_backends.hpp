#pragma once

#include <string>

// Arm NN's dynamic backends are Junco's plug-ins.

namespace armnn::detail {

/// Loads a file, or each file of a folder that is named as Arm NN names a backend. Like Arm NN, it
/// passes over what it cannot load with a warning in the log. An empty path loads nothing.
void load_dynamic_backends(const std::string& path);

/// What the last call with a path passed over, each after "; ". Few programs turn the log on, so
/// this goes into the error for a missing backend.
std::string dynamic_backend_refusals();

}  // namespace armnn::detail
