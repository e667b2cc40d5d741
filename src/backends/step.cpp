#include "backends/step.hpp"

#include <algorithm>

namespace junco::backends {

std::string name_kernels(const Step& step) {
  std::string names = step.kernel;
  const char* separator = names.empty() ? "" : " + ";
  auto layer = step.kernels.begin();
  for (auto entry = layer; entry != step.kernels.end(); ++entry) {
    if (*entry == nullptr) {
      separator = " > ";
      layer = entry;
    } else if (std::find(layer, entry, *entry) == entry) {
      names += separator + kernels::name_of(**entry);
      separator = " + ";
    }
  }
  return names;
}

}  // namespace junco::backends
