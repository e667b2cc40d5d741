#pragma once

#include <algorithm>

#include "kernels/simd/control.hpp"
#include "runtime/executor.hpp"
#include "support/differential.hpp"
#include "support/guarded.hpp"
#include "support/interpret.hpp"

namespace junco::test {

inline Options on_device() { return {.backends = {"opencl"}, .strict = true}; }

/// The reference calls libm for these two. A device has its own, which OpenCL holds to 16 ulp.
inline double device_tolerance(const Case& test) {
  const auto calls_library = [](const ir::Node& node) {
    const auto* binary = node.op.as<Binary>();
    return binary != nullptr &&
           (binary->kind == BinaryKind::power || binary->kind == BinaryKind::atan2);
  };
  return std::max(test.tolerance,
                  std::ranges::any_of(test.graph.nodes, calls_library) ? 0x1p-19 : 0);
}

/// Runs the case twice in one arena, between guard pages.
inline testing::AssertionResult matches_on_device(const Case& test,
                                                  const Options& options = on_device()) {
  const kernels::FloatModeGuard float_mode;
  const std::vector<Tensor> expected = interpret_model(test.graph, test.inputs);
  runtime::Executor executor(runtime::Engine::for_graph(test.graph, options));
  for (const Guard guard : {Guard::after, Guard::before}) {
    std::vector<Tensor> inputs(test.inputs.size());
    std::vector<Tensor> outputs(expected.size());
    std::ranges::transform(test.inputs, inputs.begin(),
                           [&](const Tensor& x) { return guarded_copy(x, guard); });
    std::ranges::transform(expected, outputs.begin(),
                           [&](const Tensor& y) { return guarded_junk(y.type(), guard); });
    executor.run(inputs, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      testing::AssertionResult result = same(outputs[i], expected[i], device_tolerance(test));
      if (!result) return result << ", in output " << i << " of\n" << describe(test);
    }
  }
  return testing::AssertionSuccess();
}

/// Of the steps, with "host" for the host's.
inline std::vector<std::string> device_kernels(const Case& test, const Options& options) {
  std::vector<std::string> names;
  for (const Outline::Step& step : outline_of(test, options).steps) {
    names.push_back(step.place == backends::Place::host ? "host" : step.kernel);
  }
  return names;
}

}  // namespace junco::test
