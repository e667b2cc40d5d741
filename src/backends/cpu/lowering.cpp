#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

void Lowering::emit(Step step, const Split& split, List<const kernels::Entry*> kernels) {
  for (const kernels::Entry* entry : kernels) {
    if (entry == nullptr) continue;
    const std::string name = kernels::name_of(*entry);
    if (step.kernel.find(name) != std::string::npos) continue;
    step.kernel += step.kernel.empty() ? name : " + " + name;
  }
  if (step.outputs.empty()) step.outputs = {job_.output};
  step.tasks = split.tasks;
  step.is_parallel = split.is_parallel;
  step.source = job_.source;
  steps_.push_back(std::move(step));
}

}  // namespace junco::backends::cpu
