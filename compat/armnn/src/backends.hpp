#pragma once

#include <optional>
#include <string>

#include "armnn/BackendId.hpp"

namespace armnn::detail {

/// Junco's name for a backend. Empty if this machine cannot run it.
std::optional<std::string> junco_backend(const BackendId& id);
BackendId armnn_backend(const std::string& name);

}  // namespace armnn::detail
