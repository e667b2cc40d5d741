#pragma once

#include "backends/cpu/lowering.hpp"
#include "junco/ops/names.hpp"
#include "kernels/elementwise.hpp"
#include "ops/support/activation.hpp"

namespace junco::backends::cpu {

/// An activation of float32 arrays, for a step that applies it as it runs. `y` may be `x`.
struct FloatFunction {
  Activation activation;
  kernels::Kernel<kernels::MapArgs> kernel;  ///< null if the function has none

  FloatFunction(const Activation& function, const Lowering& lowering)
      : activation(function),
        kernel(lowering.find<kernels::MapArgs>(junco::name_of(function.kind), DType::f32)) {}

  void operator()(const float* x, float* y, std::int64_t count) const {
    if (!kernel) {
      for (std::int64_t i = 0; i < count; ++i) {
        y[i] = static_cast<float>(ops::apply_real(activation, x[i]));
      }
      return;
    }
    kernels::MapArgs args{};
    args.input = reinterpret_cast<const std::byte*>(x);
    args.output = reinterpret_cast<std::byte*>(y);
    args.count = count;
    args.alpha = activation.alpha;
    args.beta = activation.beta;
    kernel(args);
  }
};

}  // namespace junco::backends::cpu
