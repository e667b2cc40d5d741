#include <algorithm>

#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Custom& op, Operands in) {
  check(op.infer && op.run, "a custom operator needs both infer and run");
  Types operands;
  for (const Operand& operand : in) {
    check(operand.type != nullptr, "operand {} of a custom operator is left out", operands.size());
    operands.push_back(*operand.type);
  }
  Types results = op.infer(operands, op.attributes);
  check(!results.empty(), "infer gave no result");

  const auto is_static = [](const TensorType& type) { return type.shape.is_static(); };
  if (const auto open = std::ranges::find_if_not(results, is_static); open != results.end()) {
    check(!std::ranges::all_of(operands, is_static), "infer gave {} for static operands", *open);
  }
  return results;
}

template <>
void reference(const Custom& op, Tensors in, Tensors out) {
  std::vector<Tensor> read_only;
  read_only.reserve(in.size());
  for (const Tensor& operand : in)
    read_only.push_back(Tensor::view(operand.type(), operand.data()));
  op.run(read_only, out, op.attributes);
}

}  // namespace junco::ops::rules
