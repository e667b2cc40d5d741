#include "cases/choices.hpp"

namespace junco::test {
namespace {

struct ExpectedAlgorithm {
  const char* kernel;
  Shape input;
  Shape weights;
  std::int64_t stride = 1;
};

TEST(Algorithms, FollowTheShapeAndNotTheThreads) {
  const ExpectedAlgorithm cases[] = {
      {"gemm", {1, 28, 28, 64}, {64, 1, 1, 64}},
      {"gemm", {1, 28, 28, 64}, {64, 3, 3, 64}, 2},
      {"gemm", {1, 28, 28, 3}, {16, 3, 3, 3}},
      {"gemm", {1, 28, 28, 64}, {64, 3, 3, 16}},
      {"winograd", {1, 28, 28, 64}, {64, 3, 3, 64}},
      {"depthwise", {1, 28, 28, 64}, {64, 3, 3, 1}},
      {"depthwise", {1, 1, 1, 64}, {64, 5, 5, 1}, 2},
      {"depthwise", {1, 28, 28, 4}, {128, 3, 3, 1}, 4},
  };
  Random random(0);
  for (const auto& [kernel, input, weights, stride] : cases) {
    Case test;
    const Conv conv{
        .strides = {stride, stride}, .padding = Padding::same, .groups = input[3] / weights[3]};
    test.output(test.add(conv, {test.input(pick_tensor(random, {}, input)),
                                test.constant(pick_tensor(random, {}, weights))}));
    for (const std::string& isa : tested_isas()) {
      const auto kernels_with = [&](int threads) {
        return outline_of(test, {.threads = threads, .isa = isa}).steps.back().kernel;
      };
      EXPECT_THAT(kernels_with(1), testing::StartsWith(kernel));
      EXPECT_EQ(kernels_with(7), kernels_with(1));
    }
  }
}

}  // namespace
}  // namespace junco::test
