#include <fstream>

#include "armnn/IGpuAccTunedParameters.hpp"
#include "armnn/src/types.hpp"
#include "armnnUtils/Filesystem.hpp"

namespace armnn {
namespace {

struct TunedParameters final : IGpuAccTunedParameters {
  void Load(const char* path) override {
    detail::check(path != nullptr, "the path of the tuned parameters is null");
    loaded = armnnUtils::Filesystem::ReadFileContentsIntoString(path);
  }

  void Save(const char* path) const override {
    detail::check(path != nullptr, "the path of the tuned parameters is null");
    std::ofstream file(path, std::ios::binary);
    file << loaded << std::flush;
    detail::check<RuntimeException>(file.good(), "cannot write {}", path);
  }

  std::string loaded;
};

}  // namespace

IGpuAccTunedParameters* IGpuAccTunedParameters::CreateRaw(Mode, TuningLevel) {
  return new TunedParameters;
}

IGpuAccTunedParametersPtr IGpuAccTunedParameters::Create(Mode mode, TuningLevel level) {
  return {CreateRaw(mode, level), &Destroy};
}

void IGpuAccTunedParameters::Destroy(IGpuAccTunedParameters* parameters) { delete parameters; }

}  // namespace armnn
