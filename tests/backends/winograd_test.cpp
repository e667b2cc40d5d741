#include <cmath>

#include "backends/cpu/weight_cache.hpp"
#include "cases/choices.hpp"
#include "core/weights.hpp"

namespace junco::test {
namespace {

Case convolution(const Tensor& x, const Tensor& weights, double tolerance) {
  Case test{.tolerance = tolerance};
  test.output(test.add(Conv{}, {test.input(x), test.constant(weights)}));
  return test;
}

std::string kernels_of(const Case& test, const std::string& isa, int threads = 1) {
  return outline_of(test, {.threads = threads, .isa = isa}).steps.at(0).kernel;
}

struct Variant {
  const char* name;
  Shape input;
  Shape weights;
  double bound;  ///< as docs/numerics.md states it
};

// The inputs and each filter's sum of magnitudes are at most 1, so the bound is absolute.
TEST(Winograd, StaysWithinItsErrorBound) {
  const Variant variants[] = {{"2x2_3x3", {24, 4, 4, 64}, {32, 3, 3, 64}, 0x1p-22},
                              {"4x4_3x3", {1, 26, 26, 64}, {32, 3, 3, 64}, 0x1p-20},
                              {"2x2_5x5", {1, 20, 20, 64}, {32, 5, 5, 64}, 0x1p-20},
                              {"1x4_1x3", {1, 400, 64}, {64, 3, 64}, 0x1p-21},
                              {"1x4_1x5", {1, 400, 64}, {64, 5, 64}, 0x1p-21},
                              {"1x2_1x7", {40, 8, 128}, {64, 7, 128}, 0x1p-21},
                              {"1x3_1x2", {1, 400, 64}, {128, 2, 64}, 0x1p-22},
                              {"1x5_1x7", {1, 400, 64}, {64, 7, 64}, 0x1p-20},
                              {"1x5_1x9", {1, 400, 64}, {64, 9, 64}, 0x1p-20},
                              {"1x5_1x11", {1, 400, 64}, {64, 11, 64}, 0x1p-20}};
  Random random(0);
  for (const auto& [name, input, shape, bound] : variants) {
    const Tensor weights = pick_tensor(random, {}, shape);
    const auto depth = static_cast<float>(shape.elements()) / static_cast<float>(shape[0]);
    for (float& weight : weights.mutable_values<float>()) weight /= depth;
    const Case test = convolution(pick_tensor(random, {}, input), weights, bound);
    EXPECT_TRUE(matches_reference(test)) << name;
    for (const std::string& isa : tested_isas()) {
      for (const int threads : {1, 4}) {
        EXPECT_THAT(kernels_of(test, isa, threads), testing::HasSubstr(name)) << isa;
      }
    }
  }
}

TEST(Winograd, TransformsALargeFilterOfASequenceInEachRun) {
  Random random(0);
  const Tensor x = pick_tensor(random, {}, {1, 200, 97});
  x.mutable_values<float>()[std::size_t{70} * 97] = NAN;
  Case test = convolution(x, pick_tensor(random, {}, {130, 11, 97}), 2 * sum_tolerance(1067));
  test.graph.values[test.graph.inputs[0].value].type.shape[1] = Shape::unknown;
  EXPECT_TRUE(matches_reference(test));
  EXPECT_THAT(kernels_of(test, "portable"), testing::StartsWith("winograd_weights.1x5_1x11"));
}

TEST(Winograd, IsRuledOutByAWeightThatIsNotFinite) {
  Random random(0);
  const Tensor weights = pick_tensor(random, {}, {32, 3, 3, 32});
  weights.mutable_values<float>()[1000] = INFINITY;
  const Case test =
      convolution(pick_tensor(random, {}, {1, 18, 18, 32}), weights, sum_tolerance(288));
  EXPECT_TRUE(matches_reference(test));
  EXPECT_THAT(kernels_of(test, "portable"), testing::Not(testing::HasSubstr("winograd")));
}

TEST(Winograd, IsRuledOutByATapThatIsMasked) {
  Random random(0);
  const Tensor x = pick_tensor(random, {}, {1, 18, 18, 32});
  const Tensor weights = pick_tensor(random, {}, {32, 3, 3, 32});
  std::ranges::fill(weights.mutable_values<float>().first(288), 0.F);  // a dead filter is harmless
  EXPECT_THAT(kernels_of(convolution(x, weights, 0), "portable"), testing::HasSubstr("winograd"));
  std::ranges::fill(weights.mutable_values<float>().last(32), 0.F);
  EXPECT_THAT(kernels_of(convolution(x, weights, 0), "portable"),
              testing::Not(testing::HasSubstr("winograd")));
}

TEST(Winograd, LearnsOnlyOnceThatWeightsRuleItOut) {
  const Tensor elements({DType::f32, {4, 3, 4}});
  const Tensor weights = Weights::defer(std::make_shared<Weights>(elements), elements.type());
  backends::cpu::WeightCache cache;
  int scans = 0;
  for (int plan = 0; plan < 3; ++plan) {
    cache.get(weights, "importances", [&] {
      ++scans;
      return backends::cpu::PackedWeights{weights, nullptr, {}};
    });
  }
  EXPECT_EQ(scans, 1);
}

TEST(Winograd, IsNotRuledOutBySubnormalWeights) {
  Random random(0);
  const Tensor weights = pick_tensor(random, {}, {32, 3, 3, 32});
  for (float& weight : weights.mutable_values<float>()) weight *= 1e-39F;
  const Case test = convolution(pick_tensor(random, {}, {1, 18, 18, 32}), weights, 1e-36);
  EXPECT_TRUE(matches_reference(test));
  EXPECT_THAT(kernels_of(test, "portable"), testing::HasSubstr("winograd"));
}

TEST(Winograd, SeesAnOutlierBesideAChannelOfLargerUnits) {
  Random random(0);
  const Tensor x = pick_tensor(random, {}, {1, 18, 18, 32});
  const Tensor weights = pick_tensor(random, {}, {32, 3, 3, 32});
  for (std::int64_t i = 0; i < x.elements(); i += 32) x.mutable_values<float>()[i] *= 1e8F;
  for (std::int64_t i = 0; i < weights.elements(); i += 32) {
    weights.mutable_values<float>()[i] *= 1e-8F;
    weights.mutable_values<float>()[i + 1] = 0.7F;
  }
  x.mutable_values<float>()[(7 * 18 + 7) * 32 + 1] = 1e7F;
  const Case test = convolution(x, weights, 2 * sum_tolerance(288));
  EXPECT_TRUE(matches_reference(test));
  EXPECT_THAT(kernels_of(test, "portable"), testing::HasSubstr("winograd"));
}

TEST(Winograd, GivesFiniteResultsWhereOnlyItsTransformsOverflow) {
  const Tensor x({DType::f32, {1, 18, 18, 32}});
  const Tensor weights({DType::f32, {32, 3, 3, 32}});
  std::ranges::fill(x.mutable_values<float>(), 0x1p127F);
  std::ranges::fill(weights.mutable_values<float>(),
                    0x1.0008p-20F);  // not coarse, yet summed exactly
  const Case test = convolution(x, weights, 0);
  EXPECT_TRUE(matches_reference(test));
  EXPECT_THAT(kernels_of(test, "portable"), testing::HasSubstr("winograd"));
}

/// Every input is 255 steps from its zero point, and every weight `weight` steps. The bias leaves a
/// result of 7 from exact sums.
Case extreme_convolution(int weight) {
  constexpr int channels = 64;
  const int zero_point = weight < 0 ? 255 : 0;
  const Tensor x({DType::u8, {1, 26, 26, channels}, {1, 0}});
  const Tensor weights({DType::u8, {32, 3, 3, channels}, {1, zero_point}});
  const Tensor bias({DType::i32, {32}});
  std::ranges::fill(x.mutable_values<std::uint8_t>(), 255);
  std::ranges::fill(weights.mutable_values<std::uint8_t>(), zero_point + weight);
  std::ranges::fill(bias.mutable_values<std::int32_t>(), 7 - 255 * weight * 9 * channels);
  Case test;
  test.output(test.add(Conv{.output = Encoding{DType::u8, {1, 0}}},
                       {test.input(x), test.constant(weights), test.constant(bias)}));
  return test;
}

// 255 * 228 * 576 is just below 2^25.
TEST(Winograd, TakesSmallerTilesOfBytesWhereLargerOnesWouldWrap) {
  for (const int weight : {228, -228, 229, -229, 255, -255}) {
    const Case test = extreme_convolution(weight);
    EXPECT_TRUE(matches_reference(test)) << weight;
    EXPECT_THAT(kernels_of(test, "portable"),
                testing::HasSubstr(std::abs(weight) <= 228 ? "4x4_3x3" : "2x2_3x3"));
  }
}

}  // namespace
}  // namespace junco::test
