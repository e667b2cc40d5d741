#include "graph/halves.hpp"

#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

constexpr std::string_view nominal_cast_name = "nominal cast";

template <class... Ts>
bool is_any(const Op& op) {
  return ((op.as<Ts>() != nullptr) || ...);
}

template <class Scatter>
bool overwrites(const Op& op) {
  return op.as<Scatter>() != nullptr && op.as<Scatter>()->combine == Combine::update;
}

}  // namespace

Op nominal_cast(DType to) {
  const auto infer = [to](List<TensorType> operands, List<Attribute>) {
    const ops::Operand operand[] = {{operands.data(), nullptr}};
    return ops::infer(Cast{to}, operand);
  };
  const auto run = [to](List<Tensor> operands, List<Tensor> results, List<Attribute>) {
    ops::reference(Cast{to}, operands, results);
  };
  return Custom{std::string(nominal_cast_name), infer, run};
}

bool is_nominal_cast(const Op& op) {
  return op.as<Custom>() != nullptr && op.as<Custom>()->op_name == nominal_cast_name;
}

bool copies_elements(const Op& op) {
  return is_any<Reshape, Squeeze, Unsqueeze, Transpose, Concat, Pad, Broadcast, Slice, StridedSlice,
                Gather, GatherNd, GatherElements, Select, ExtendCache>(op) ||
         overwrites<ScatterNd>(op) || overwrites<ScatterElements>(op);
}

}  // namespace junco::ir
