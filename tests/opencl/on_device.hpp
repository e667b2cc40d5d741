#pragma once

#include <algorithm>

#include "kernels/simd/control.hpp"
#include "runtime/executor.hpp"
#include "support/differential.hpp"
#include "support/guarded.hpp"
#include "support/interpret.hpp"

namespace junco::test {

inline Options on_device() { return {.backends = {"opencl"}, .strict = true}; }

/// Runs the case twice in one arena, between guard pages.
inline testing::AssertionResult matches_on_device(const Case& test,
                                                  const Options& options = on_device()) {
  const kernels::FloatModeGuard float_mode;
  const std::vector<Tensor> expected = interpret(test.graph, test.inputs);
  runtime::Executor executor(std::make_shared<const runtime::Engine>(test.graph, options));
  for (const Guard guard : {Guard::after, Guard::before}) {
    std::vector<Tensor> inputs(test.inputs.size());
    std::vector<Tensor> outputs(expected.size());
    std::ranges::transform(test.inputs, inputs.begin(),
                           [&](const Tensor& x) { return guarded_copy(x, guard); });
    std::ranges::transform(expected, outputs.begin(),
                           [&](const Tensor& y) { return guarded_junk(y.type(), guard); });
    executor.run(inputs, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      testing::AssertionResult result = same(outputs[i], expected[i], test.tolerance);
      if (!result) return result << ", in output " << i << " of\n" << describe(test);
    }
  }
  return testing::AssertionSuccess();
}

/// Of the steps, with "host" for the host's.
inline std::vector<std::string> device_kernels(const Case& test, const Options& options) {
  std::vector<std::string> names;
  for (const runtime::BoundStep& bound : schedule_of(test, options).steps) {
    names.push_back(bound.step.place == backends::Place::host ? "host" : bound.step.kernel);
  }
  return names;
}

}  // namespace junco::test
