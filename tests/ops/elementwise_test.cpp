#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

TEST(Unary, AppliesEachFunctionToEachFloatType) {
  for (const auto& [dtype, error] : {std::pair{f64, 1e-15}, {f32, 0}, {f16, 0}, {bf16, 0}}) {
    const auto of = [type = dtype](List<double> values) { return tensor({type}, {4}, values); };
    const Tensor x = of({-4, -1, 2, not_a_number});
    expect_result(Unary{}, {x}, x);
    expect_result(Unary{UnaryKind::clamp, -2, 1}, {x}, of({-2, -1, 1, not_a_number}));
    expect_result(Unary{UnaryKind::leaky_relu, 0.25}, {x}, of({-1, -0.25, 2, not_a_number}));
    expect_result(Unary{UnaryKind::hard_swish}, {x}, of({0, -1.0 / 3, 5.0 / 3, not_a_number}));
    expect_result(Unary{UnaryKind::sigmoid}, {x},
                  of({0.01798620996209156, 0.2689414213699951, 0.8807970779778823, not_a_number}),
                  error);
    expect_result(Unary{UnaryKind::tanh}, {x},
                  of({-0.999329299739067, -0.7615941559557649, 0.9640275800758169, not_a_number}),
                  error);
  }
}

TEST(Unary, RequantizesItsResult) {
  const Encoding unit = int8(1.F / 256, -128);
  expect_result(Unary{.kind = UnaryKind::sigmoid, .output = unit},
                {tensor(int8(0.1F, 0), {5}, {-128, -10, 0, 10, 127})},
                tensor(unit, {5}, {-128, -59, 0, 59, 127}));
}

TEST(Unary, ClampsIntegersExactly) {
  expect_result(Unary{UnaryKind::clamp, -1.5, infinity}, {ints({-5, 0, largest - 1})},
                ints({-1, 0, largest - 1}));
}

TEST(Binary, BroadcastsBothOperands) {
  const Tensor a = floats({2, 1}, {-2, 3});
  const Tensor b = floats({3}, {1, 4, not_a_number});
  const double no = not_a_number;
  expect_result(Binary{}, {a, b}, floats({2, 3}, {-1, 2, no, 4, 7, no}));
  expect_result(Binary{BinaryKind::subtract}, {a, b}, floats({2, 3}, {-3, -6, no, 2, -1, no}));
  expect_result(Binary{BinaryKind::minimum}, {a, b}, floats({2, 3}, {-2, -2, no, 1, 3, no}));
  expect_result(Binary{BinaryKind::maximum}, {b, a}, floats({2, 3}, {1, 4, no, 3, 4, no}));
  expect_result(Binary{BinaryKind::prelu}, {a, b}, floats({2, 3}, {-2, -8, no, 3, 3, 3}));
  expect_result(Multiply{.activation = Activation::relu6()}, {a, b},
                floats({2, 3}, {0, 0, no, 3, 6, no}));
  expect_result(Binary{}, {a, floats({0}, {})}, floats({2, 0}, {}));
  expect_result(Binary{}, {floats({}, {1}), floats({}, {2})}, floats({}, {3}));
}

TEST(Binary, KeepsIntegersExactAndWraps) {
  expect_result(Binary{}, {ints({largest, largest - 2}), ints({1})},
                ints({-largest - 1, largest - 1}));
  expect_result(Multiply{}, {ints({largest}), ints({2})}, ints({-2}));
  const Tensor bytes = tensor({i8}, {2}, {100, 3});
  expect_result(Binary{.activation = Activation::relu()}, {bytes, bytes},
                tensor({i8}, {2}, {0, 6}));
  const Tensor top = Tensor::of<std::uint64_t>({1}, {~std::uint64_t{0}});
  expect_result(Binary{BinaryKind::maximum}, {top, tensor({u64}, {1}, {1})}, top);
}

TEST(Binary, GivesEachQuantizedOperandItsOwnEncoding) {
  const Tensor a = tensor(uint8(0.5, 10), {4}, {11, 13, 4, 255});  // 0.5, 1.5, -3, 122.5
  const Tensor b = tensor(int16(0.25, -4), {1}, {4});              // 2
  const Encoding y = int8(1, 5);
  expect_result(Binary{.output = y}, {a, b}, tensor(y, {4}, {7, 9, 4, 127}));
  expect_result(Binary{.kind = BinaryKind::subtract, .output = y}, {a, b},
                tensor(y, {4}, {3, 5, 0, 125}));
  expect_result(Binary{.kind = BinaryKind::minimum, .output = y}, {a, b},
                tensor(y, {4}, {5, 7, 2, 7}));
  expect_result(Multiply{.output = y}, {a, b}, tensor(y, {4}, {6, 8, -1, 127}));
  expect_result(Multiply{.activation = Activation::relu6(), .output = y}, {a, b},
                tensor(y, {4}, {6, 8, 5, 11}));
}

TEST(Binary, TakesASlopeForEachChannel) {
  const Tensor slope = tensor({i8, Quantization::per_axis(0, {0.25, 0.5}, {0, 1})}, {2}, {2, 5});
  expect_result(Binary{BinaryKind::prelu}, {tensor(int8(1, 0), {2, 2}, {-8, -8, 8, -1}), slope},
                tensor(int8(1, 0), {2, 2}, {-4, -16, 8, -2}));
}

TEST(Cast, TruncatesSaturatesAndWraps) {
  const Tensor x = floats({6}, {-1.9, 2.9, 300, -infinity, not_a_number, 0});
  expect_result(Cast{i8}, {x}, Tensor::of<std::int8_t>({6}, {-1, 2, 127, -128, 0, 0}));
  expect_result(Cast{u8}, {x}, Tensor::of<std::uint8_t>({6}, {0, 2, 255, 0, 0, 0}));
  expect_result(Cast{boolean}, {x}, Tensor::of<bool>({6}, {true, true, true, true, true, false}));
  expect_result(Cast{i64}, {floats({2}, {0x1p63, -0x1p63})}, ints({largest, -largest - 1}));
  expect_result(Cast{u8}, {ints({257, -1})}, Tensor::of<std::uint8_t>({2}, {1, 255}));
  expect_result(Cast{f32}, {Tensor::of<Float16>({2}, {{0xc100}, {0x0001}})},
                Tensor::of<float>({2}, {-2.5F, 0x1p-24F}));
}

TEST(Cast, RoundsALargeIntegerOnce) {
  constexpr std::int64_t tie = (std::int64_t{1} << 60) + (std::int64_t{1} << 52);
  expect_result(Cast{bf16}, {ints({tie, tie + 1, -tie - 1})},
                Tensor::of<BFloat16>({3}, {{0x5d80}, {0x5d81}, {0xdd81}}));
}

TEST(Quantize, RoundsHalfToEvenAndSaturates) {
  expect_result(Quantize{int8(2, 1)}, {floats({6}, {1, 3, -5, 1e30, -infinity, not_a_number})},
                tensor(int8(2, 1), {6}, {1, 3, -1, 127, -128, 1}));
  const Encoding wide = {i32, {1, 0}};
  expect_result(Quantize{wide}, {floats({2}, {3e9, -1e6})}, tensor(wide, {2}, {2147483647, -1e6}));
}

TEST(Quantize, DividesByTheScale) {
  // Multiplying by the reciprocal gives 8 and 13.
  expect_result(Quantize{int8(0.3F, 0)}, {floats({2}, {2.25, 3.7500002})},
                tensor(int8(0.3F, 0), {2}, {7, 12}));
}

TEST(Quantize, Requantizes) {
  expect_result(Quantize{int8(1, -1)}, {tensor(uint8(0.5, 128), {3}, {0, 129, 131})},
                tensor(int8(1, -1), {3}, {-65, -1, 1}));
  // The ratio of these scales overflows float32.
  expect_result(Quantize{int8(1e-30F, 0)}, {tensor(int8(1e30F, 0), {3}, {-1, 0, 1})},
                tensor(int8(1e-30F, 0), {3}, {-128, 0, 127}));
}

TEST(Quantize, AndDequantizeFollowAxesAndBlocks) {
  const auto expect_pair = [](const Quantization& quantization, List<double> stored) {
    const Tensor reals = floats({2, 3}, {8, 8, 8, 16, 16, 16});
    const Tensor quantized = tensor({i8, quantization}, {2, 3}, stored);
    expect_result(Quantize{quantized.type().encoding()}, {reals}, quantized);
    expect_result(Dequantize{}, {quantized}, reals);
  };
  expect_pair({4, -1}, {1, 1, 1, 3, 3, 3});
  expect_pair(Quantization::per_axis(0, {1, 2}, {0, 1}), {8, 8, 8, 9, 9, 9});
  expect_pair(Quantization::per_axis(1, {1, 2, 4}), {8, 4, 2, 16, 8, 4});
  expect_pair(Quantization::per_block(1, 2, {1, 2, 4, 8}, {0, 0, 0, 1}), {8, 8, 4, 4, 4, 3});
  expect_pair(Quantization::per_block(0, 2, {1, 2, 4}), {8, 4, 2, 16, 8, 4});
}

}  // namespace
}  // namespace junco::test
