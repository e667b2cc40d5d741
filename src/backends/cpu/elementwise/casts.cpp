#include "backends/cpu/elementwise/casts.hpp"

#include "backends/cpu/elementwise/chain.hpp"

namespace junco::backends::cpu {
namespace {

bool is_half(DType dtype) { return dtype == DType::f16 || dtype == DType::bf16; }

}  // namespace

void lower_cast(ir::ValueId input, ir::ValueId output, Lowering& lowering) {
  const ir::Node cast{Cast{lowering.graph().type(output).dtype}, {input}, {output}};
  lower_chain({&cast, 1}, lowering);
}

void lower_in_float32(
    Lowering& lowering,
    const std::function<void(const std::vector<ir::ValueId>&, ir::ValueId)>& body) {
  const Site site = lowering.site();
  std::vector<ir::ValueId> inputs = site.node.inputs;
  if (!is_half(site.output().dtype)) return body(inputs, lowering.output());
  for (ir::ValueId& input : inputs) {
    if (input == ir::no_value || !is_half(site.graph.type(input).dtype)) continue;
    const ir::ValueId widened = lowering.add_temporary({DType::f32, site.graph.type(input).shape});
    lower_cast(input, widened, lowering);
    input = widened;
  }
  const ir::ValueId result = lowering.add_temporary({DType::f32, site.output().shape});
  body(inputs, result);
  lower_cast(result, lowering.output(), lowering);
}

}  // namespace junco::backends::cpu
