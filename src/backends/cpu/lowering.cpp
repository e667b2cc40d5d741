#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

std::span<const ir::Node> Lowering::post_ops() const {
  const auto* product = ir::as<ir::Product>(node_.op);
  return std::span(node_.body).last(product != nullptr ? product->post_ops : 0);
}

void Lowering::emit(Step step, const Split& split, List<const kernels::Entry*> kernels) {
  step.kernels.assign(kernels.begin(), kernels.end());
  std::erase(step.kernels, nullptr);
  if (step.outputs.empty()) step.outputs = {output()};
  step.tasks = split.tasks;
  step.is_parallel = split.is_parallel;
  context_.steps.push_back(std::move(step));
}

}  // namespace junco::backends::cpu
