#pragma once

#include <functional>
#include <vector>

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// Adds the step that converts `input` to the dtype of `output`, as Cast does.
void lower_cast(ir::ValueId input, ir::ValueId output, Lowering& lowering);

constexpr bool computes_in_float32(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16;
}

/// Lets `body(inputs, output)` add the node's steps, with float32 copies in the place of any 16-bit
/// floats. It invalidates references to types.
void lower_in_float32(
    Lowering& lowering,
    const std::function<void(const std::vector<ir::ValueId>&, ir::ValueId)>& body);

}  // namespace junco::backends::cpu
