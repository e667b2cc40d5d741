#include <algorithm>

#include "armnn/BackendHelper.hpp"
#include "armnn/Utils.hpp"
#include "junco/options.hpp"

namespace armnn {
namespace {

using Capability = BackendOptions::BackendOption;

/// They are the engine's, and so the same for every backend that there is.
BackendCapabilities capabilities_of(const BackendId& backend) {
  if (!BackendRegistryInstance().IsBackendRegistered(backend)) return BackendCapabilities(backend);
  return {backend,
          {{"AllOrNothing", false},
           {"AsyncExecution", true},
           {"ConstantTensorsAsInputs", true},
           {"ExternallyManagedMemory", false},
           {"HasFp16", true},
           {"MultiAxisPacking", false},
           {"NonConstWeights", true},
           {"PreImportIOTensors", true},
           {"ProtectedContentAllocation", false},
           {"SingleAxisPacking", false}}};
}

}  // namespace

Optional<const Capability> GetCapability(const std::string& name, const BackendCapabilities& all) {
  for (std::size_t i = 0; i < all.GetOptionCount(); ++i) {
    if (all.GetOption(i).GetName() == name) return all.GetOption(i);
  }
  return {};
}

Optional<const Capability> GetCapability(const std::string& name, const BackendId& backend) {
  return GetCapability(name, capabilities_of(backend));
}

bool HasMatchingCapability(const Capability& wanted, const BackendCapabilities& all) {
  const Optional<const Capability> found = GetCapability(wanted.GetName(), all);
  return found && found.value().GetValue() == wanted.GetValue();
}

bool HasMatchingCapability(const Capability& wanted, const BackendId& backend) {
  return HasMatchingCapability(wanted, capabilities_of(backend));
}

bool NeonDetected() { return std::ranges::count(junco::available_isas(), "neon") > 0; }

}  // namespace armnn
