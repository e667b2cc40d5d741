#pragma once

#include <string>

#include <gmock/gmock.h>

#include "harness.hpp"

namespace armnn::test {

/// Expects these stored values of each output, on both backends.
inline void expect_layer(const AddLayer& add, const std::vector<Data>& inputs,
                         const std::vector<Data>& expected, double tolerance = 1e-5) {
  std::vector<TensorInfo> infos(expected.size());
  std::ranges::transform(expected, infos.begin(), &Data::info);
  for (const char* backend : {"CpuRef", "CpuAcc"}) {
    const std::vector<Data> results = run_layer(backend, add, inputs, infos);
    for (std::size_t i = 0; i < results.size(); ++i) {
      EXPECT_THAT(results[i].stored(),
                  testing::Pointwise(testing::DoubleNear(tolerance), expected[i].stored()))
          << backend << ", output " << i;
    }
  }
}

template <class Thrown>
void expect_error(const std::function<void()>& body, const std::string& words) {
  try {
    body();
    ADD_FAILURE() << "nothing was thrown; expected: " << words;
  } catch (const Thrown& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr(words));
  }
}

inline OptimizerOptionsOpaque inferring() {
  OptimizerOptionsOpaque options;
  options.SetShapeInferenceMethod(ShapeInferenceMethod::InferAndValidate);
  return options;
}

}  // namespace armnn::test
