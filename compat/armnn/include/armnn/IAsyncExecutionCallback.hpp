#pragma once

#include <memory>

#include "armnn/Types.hpp"

namespace armnn {
namespace experimental {

class IAsyncExecutionCallback {
 public:
  virtual ~IAsyncExecutionCallback() = default;
  /// Is called once, on the thread that ran the network. It must not throw.
  virtual void Notify(Status status, InferenceTimingPair times) = 0;
};

using IAsyncExecutionCallbackPtr = std::shared_ptr<IAsyncExecutionCallback>;

}  // namespace experimental

using experimental::IAsyncExecutionCallback;
using experimental::IAsyncExecutionCallbackPtr;

}  // namespace armnn
