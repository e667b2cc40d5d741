#include "support/expect.hpp"

// A quantized product's bias and the width of its sums, on every backend.

namespace junco::test {
namespace {

Tensor filled(const Encoding& encoding, const Shape& shape, double value) {
  return tensor(encoding, shape, std::vector(shape.elements(), value));
}

void expect_on_every_backend(const Op& op, List<Tensor> operands, const Tensor& expected) {
  for (const std::string& backend : usable_backends()) {
    SCOPED_TRACE(backend);
    const Options options{.backends = {backend, "cpu"}};
    EXPECT_TRUE(same(junco::apply(op, operands, options), expected));

    std::vector<Operand> types;
    for (const Tensor& operand : operands) types.emplace_back(operand.type());
    const Tensor result(expected.type());
    Function(op, types, options).run(operands, {result});
    EXPECT_TRUE(same(result, expected)) << "with operands that arrive at run time";
  }
}

TEST(QuantizedBias, CountsAsTheNumbersThatItStandsFor) {
  const Encoding y = int8(1, 0);
  const Tensor x = tensor(int8(0.5, 0), {1, 1, 1}, {4});
  const Tensor weights =
      tensor({DType::i8, Quantization::per_axis(0, {0.5, 0.25})}, {2, 1, 1}, {6, 8});
  const auto expect = [&](const Quantization& of_bias, List<double> stored, List<double> results) {
    const Tensor bias = tensor({DType::i32, of_bias}, {2}, stored);
    expect_on_every_backend(Conv{.output = y}, {x, weights, bias}, tensor(y, {1, 1, 2}, results));
    expect_on_every_backend(ConvTranspose{.output = y}, {x, weights, bias},
                            tensor(y, {1, 1, 2}, results));
  };
  expect({}, {40, 40}, {16, 9});
  expect(Quantization::per_axis(0, {0.25, 0.125}), {40, 40}, {16, 9});
  expect({1, 0}, {40, -40}, {46, -36});
  expect({2, 30}, {40, 20}, {26, -16});
  expect(Quantization::per_axis(0, {0.01, 3}), {1000, 10}, {16, 34});
}

TEST(QuantizedBias, KeepsItsStoredValuesWhereItsScaleIsOnlyRounded) {
  const Tensor x = tensor(int16(1, 0), {1, 1}, {-30000});
  const Tensor weights = tensor(int8(1, 0), {1, 1}, {100});
  const Tensor bias = tensor({DType::i64, {1.000002F, 0}}, {1}, {3000007});
  expect_on_every_backend(MatMul{}, {x, weights, bias}, tensor(int16(1, 0), {1, 1}, {7}));
}

TEST(QuantizedBias, MayNeedMoreThanInt32OnceItIsRescaled) {
  const Encoding y = int8(1, 0);
  const Tensor factor = tensor(int8(1e-6F, 0), {1, 1}, {1});
  expect_on_every_backend(MatMul{.output = y},
                          {factor, factor, tensor({DType::i32, {1, 0}}, {1}, {77})},
                          tensor(y, {1, 1}, {77}));
  const Tensor tiny = tensor(int8(1e-14F, 0), {1, 1}, {1});
  EXPECT_THAT(
      [&] {
        junco::apply(MatMul{.output = y}, {tiny, tiny, tensor({DType::i32, {1, 0}}, {1}, {77})});
      },
      throws<Unsupported>("too far from the input's"));
}

TEST(ByteSums, DoNotWrapForALargeBias) {
  const Tensor x = tensor(int8(1, 0), {2, 1}, {100, -100});
  const Tensor weights = tensor(int8(1, 0), {1, 2}, {100, 100});
  const Tensor bias = tensor({DType::i32}, {2}, {INT32_MAX, INT32_MIN});
  const Encoding coarse = int8(0x1p25F, 0);
  expect_on_every_backend(MatMul{.output = coarse}, {x, weights, bias},
                          tensor(coarse, {2, 2}, {64, -64, 64, -64}));
  expect_on_every_backend(MatMul{}, {x, weights, bias},
                          tensor(int8(1, 0), {2, 2}, {127, -128, 127, -128}));
}

TEST(ByteSums, StayOnTheKernelsBesideADeadChannel) {
  Graph graph;
  const Value x = graph.input("x", {DType::i8, {1, 1}, {1, 0}});
  const Tensor weights =
      tensor({DType::i8, Quantization::per_axis(1, {1, 1e-9F})}, {1, 2}, {3, 100});
  const Tensor bias = tensor({DType::i32}, {2}, {1, INT32_MIN});
  graph.output("y", graph.add(MatMul{}, {x, graph.constant(weights), graph.constant(bias)}));
  Session session{Model(graph)};
  const Tensor input = tensor(int8(1, 0), {1, 1}, {-5});
  EXPECT_TRUE(same(session.run({input})[0], tensor(int8(1, 0), {1, 2}, {-14, -2})));
  EXPECT_EQ(session.profile({input}).steps.size(), 1);
}

TEST(ByteSums, DoNotWrapForAGreatDepthUnlessTheyAreTheResult) {
  constexpr std::int64_t depth = 40000;  // times 255 * 255 is 2,601,000,000
  const Encoding y = uint8(2e7, 0);
  const Tensor row = filled(uint8(1, 0), {1, depth}, 255);
  expect_on_every_backend(MatMul{.transpose_b = true, .output = y}, {row, row},
                          tensor(y, {1, 1}, {130}));
  const Tensor line = filled(uint8(1, 0), {1, 2, depth / 2}, 255);
  expect_on_every_backend(Conv{.output = y}, {line, line}, tensor(y, {1, 1, 1}, {130}));
  const Tensor plain = filled({DType::u8}, {1, depth}, 255);
  expect_on_every_backend(MatMul{.transpose_b = true}, {plain, plain},
                          tensor({DType::i32}, {1, 1}, {2601000000 - 0x1p32}));
}

TEST(ByteSums, StayOnTheKernelsWhereTheWeightsProveThatTheyFit) {
  constexpr std::int64_t depth = 40000;
  const TensorType x{DType::u8, {1, depth}, {1, 0}};
  for (const bool is_transposed : {false, true}) {
    const MatMul product{.transpose_b = is_transposed, .output = uint8(2e7, 0)};
    const Tensor weights =
        filled(uint8(1, 0), is_transposed ? Shape{2, depth} : Shape{depth, 2}, 200);
    EXPECT_FALSE(why_unsupported("cpu", product, {x, weights}));
    for (std::int64_t k = 0; k < depth; ++k) {
      weights.mutable_values<std::uint8_t>()[is_transposed ? depth + k : 2 * k + 1] = 255;
    }
    EXPECT_TRUE(why_unsupported("cpu", product, {x, weights}));
  }
}

}  // namespace
}  // namespace junco::test
