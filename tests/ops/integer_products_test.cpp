#include "support/expect.hpp"

namespace junco::test {
namespace {

const Encoding i8 = {DType::i8};
const Encoding u8 = {DType::u8};
const Encoding i32 = {DType::i32};

TEST(PlainBytes, MultiplyToInt32WithAZeroPointForEachRowAndColumn) {
  const Tensor a = tensor(u8, {2, 2}, {255, 250, 1, 2});
  const Tensor b = tensor(i8, {2, 2}, {-128, 1, -128, 3});
  expect_result(MatMul{}, {a, b}, tensor(i32, {2, 2}, {-64640, 1005, -384, 7}));
  const Tensor rows = tensor(u8, {2}, {250, 0});
  const Tensor columns = tensor(i8, {2}, {-127, 2});
  expect_result(MatMul{}, {a, b, Tensor(), rows, columns}, tensor(i32, {2, 2}, {-5, -5, -3, 1}));
}

TEST(PlainBytes, ArePaddedWithTheirZeroPoint) {
  expect_result(Conv{.pads_before = {1}},
                {tensor(u8, {1, 2, 1}, {11, 13}), tensor(u8, {2, 2, 1}, {5, 6, 1, 2}),
                 tensor(i32, {2}, {100, 200}), tensor(u8, {}, {10}), tensor(u8, {2}, {4, 0})},
                tensor(i32, {1, 2, 2}, {102, 202, 107, 207}));
}

TEST(ScaleOperands, BroadcastAndRoundHalfToEven) {
  const Tensor scales = floats({2, 1}, {0.5, 0});
  const Tensor zero_points = tensor(i8, {3}, {1, -1, 100});
  expect_result(Quantize{i8}, {floats({2, 3}, {0.25, 0.75, 20, 0, -1, 1}), scales, zero_points},
                tensor(i8, {2, 3}, {1, 1, 127, 1, -128, 127}));
  expect_result(Dequantize{}, {tensor(i8, {2, 3}, {2, 2, -128, 2, 2, 101}), scales, zero_points},
                floats({2, 3}, {0.5, 1.5, -114, 0, 0, 0}));
}

TEST(WideFactors, AreSummedInInt64) {
  const Tensor x = tensor(int16(1, 0), {1, 4}, {-32768, -32768, -32768, -32768});
  expect_result(MatMul{.transpose_b = true, .output = int16(0x1p20F, 0)}, {x, x},
                tensor(int16(0x1p20F, 0), {1, 1}, {4096}));
}

}  // namespace
}  // namespace junco::test
