#pragma once

#include <cstddef>
#include <string>

#include "armnn/BackendId.hpp"

namespace armnn {

/// The backends that this machine can run. Only loading a plug-in adds to them.
class BackendRegistry {
 public:
  bool IsBackendRegistered(const BackendId& id) const;
  std::size_t Size() const;
  BackendIdSet GetBackendIds() const;
  std::string GetBackendIdsAsString() const;
};

BackendRegistry& BackendRegistryInstance();

}  // namespace armnn
