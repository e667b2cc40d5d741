#include <algorithm>
#include <cmath>

#include "support/differential.hpp"

namespace junco::test {
namespace {

constexpr std::int64_t depth = 1000;

Tensor product(const Tensor& x, const Tensor& weights, const std::string& precision) {
  Graph graph;
  graph.output("y", graph.add(MatMul{}, {graph.input("x", x.type()), graph.constant(weights)}));
  return Session(Model(graph, {.precision = precision})).run({x})[0];
}

Tensor scaled(Tensor tensor, float factor) {
  for (float& value : tensor.mutable_values<float>()) value *= factor;
  return tensor;
}

Tensor filled(const Shape& shape, float value) {
  Tensor tensor({DType::f32, shape});
  std::ranges::fill(tensor.mutable_values<float>(), value);
  return tensor;
}

/// The root of the mean square, over that of the expected values.
double relative_error(const Tensor& actual, const Tensor& expected) {
  double errors = 0;
  double values = 0;
  for (std::int64_t i = 0; i < expected.elements(); ++i) {
    errors += std::pow(element(actual, i) - element(expected, i), 2);
    values += std::pow(element(expected, i), 2);
  }
  return std::sqrt(errors / values);
}

class Precision : public testing::TestWithParam<std::string> {};

TEST_P(Precision, KeepsItsDigitsForWeightsOfAnySize) {
  Random random(1);
  const Tensor x = random_tensor(random, {DType::f32, {7, depth}});
  for (const float factor : {1e-20F, 1.0F, 1e20F}) {
    const Tensor weights = scaled(random_tensor(random, {DType::f32, {depth, 40}}), factor);
    const double error =
        relative_error(product(x, weights, GetParam()), product(x, weights, "f32"));
    EXPECT_LT(error, 3e-3) << factor;
    EXPECT_EQ(error > 0, GetParam() != "f32") << factor;
  }
}

TEST_P(Precision, SumsDoNotOverflow) {
  const Tensor x = filled({3, depth}, 65504);
  for (const float weight : {1.0F, 1.86F, 1.99F, -3000.0F}) {
    const Tensor y = product(x, filled({depth, 32}, weight), GetParam());
    EXPECT_TRUE(same(y, filled({3, 32}, 65504 * weight * depth), 0.03)) << weight;
  }
}

TEST_P(Precision, IsWhatTheModelReports) {
  Graph graph;
  graph.output("x", graph.input("x", {}));
  EXPECT_EQ(Model(graph, {.precision = GetParam()}).options().precision, GetParam());
}

INSTANTIATE_TEST_SUITE_P(OfThisMachine, Precision, testing::ValuesIn(available_precisions()));

TEST(MissingPrecision, IsRefusedWithThoseThatThereAre) {
  const auto load = [](const char* precision) {
    Graph graph;
    graph.output("x", graph.input("x", {}));
    return Model(graph, {.isa = "portable", .precision = precision});
  };
  EXPECT_THAT(available_precisions("portable"), testing::ElementsAre("f32"));
  for (const char* name : {"f16", "bf16", "f8"}) {
    EXPECT_THAT([&] { load(name); }, throws<Unsupported>("instruction set portable; it has f32"));
  }
}

}  // namespace
}  // namespace junco::test
