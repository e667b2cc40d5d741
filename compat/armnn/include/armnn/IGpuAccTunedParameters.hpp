#pragma once

#include <memory>

namespace armnn {

class IGpuAccTunedParameters;
using IGpuAccTunedParametersPtr = std::shared_ptr<IGpuAccTunedParameters>;

/// Junco tunes its own kernels, and keeps the results in its own cache. So this changes no run:
/// Save writes back what Load has read, and a file that Arm NN also uses stays good.
class IGpuAccTunedParameters {
 public:
  enum class Mode { UseTunedParameters, UpdateTunedParameters };
  enum class TuningLevel { Rapid = 1, Normal, Exhaustive };

  static IGpuAccTunedParameters* CreateRaw(Mode mode, TuningLevel level);
  static IGpuAccTunedParametersPtr Create(Mode mode, TuningLevel level);
  static void Destroy(IGpuAccTunedParameters* parameters);

  // Both throw RuntimeException if the file cannot be used.
  virtual void Load(const char* path) = 0;
  virtual void Save(const char* path) const = 0;

 protected:
  virtual ~IGpuAccTunedParameters() = default;
};

}  // namespace armnn
