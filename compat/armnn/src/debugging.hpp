#pragma once

#include "armnn/src/program.hpp"

namespace armnn::detail {

/// Shows each watched result to the callback. Without one, it is printed as JSON, or written to a
/// file if the network asks for that.
void show_results(const Compiled& network, junco::List<junco::Tensor> watched,
                  const DebugCallbackFunction& callback);

}  // namespace armnn::detail
