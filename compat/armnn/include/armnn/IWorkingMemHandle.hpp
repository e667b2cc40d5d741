#pragma once

#include "armnn/Types.hpp"

namespace armnn {
namespace experimental {

/// The memory that one run of a network works in. Each thread that calls Execute needs its own.
class IWorkingMemHandle {
 public:
  virtual ~IWorkingMemHandle() = default;
  virtual NetworkId GetNetworkId() = 0;
  /// Execute does this by itself.
  virtual void Allocate() = 0;
  virtual void Free() = 0;
  virtual bool IsAllocated() = 0;
};

}  // namespace experimental

using experimental::IWorkingMemHandle;

}  // namespace armnn
