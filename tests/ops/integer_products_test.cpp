#include "support/expect.hpp"

namespace junco::test {
namespace {

const Encoding signed_bytes = {DType::i8};
const Encoding unsigned_bytes = {DType::u8};
const Encoding sums = {DType::i32};

TEST(PlainBytes, MultiplyToInt32WithAZeroPointForEachRowAndColumn) {
  const Tensor a = tensor(unsigned_bytes, {2, 2}, {255, 250, 1, 2});
  const Tensor b = tensor(signed_bytes, {2, 2}, {-128, 1, -128, 3});
  expect_result(MatMul{}, {a, b}, tensor(sums, {2, 2}, {-64640, 1005, -384, 7}));
  const Tensor rows = tensor(unsigned_bytes, {2}, {250, 0});
  const Tensor columns = tensor(signed_bytes, {2}, {-127, 2});
  expect_result(MatMul{}, {a, b, Tensor(), rows, columns}, tensor(sums, {2, 2}, {-5, -5, -3, 1}));
}

TEST(PlainBytes, ArePaddedWithTheirZeroPoint) {
  expect_result(Conv{.pads_before = {1}},
                {tensor(unsigned_bytes, {1, 2, 1}, {11, 13}),
                 tensor(unsigned_bytes, {2, 2, 1}, {5, 6, 1, 2}), tensor(sums, {2}, {100, 200}),
                 tensor(unsigned_bytes, {}, {10}), tensor(unsigned_bytes, {2}, {4, 0})},
                tensor(sums, {1, 2, 2}, {102, 202, 107, 207}));
}

TEST(ScaleOperands, BroadcastAndRoundHalfToEven) {
  const Tensor scales = floats({2, 1}, {0.5, 0});
  const Tensor zero_points = tensor(signed_bytes, {3}, {1, -1, 100});
  expect_result(Quantize{signed_bytes},
                {floats({2, 3}, {0.25, 0.75, 20, 0, -1, 1}), scales, zero_points},
                tensor(signed_bytes, {2, 3}, {1, 1, 127, 1, -128, 127}));
  expect_result(Dequantize{},
                {tensor(signed_bytes, {2, 3}, {2, 2, -128, 2, 2, 101}), scales, zero_points},
                floats({2, 3}, {0.5, 1.5, -114, 0, 0, 0}));
}

TEST(WideFactors, AreSummedInInt64) {
  const Tensor x = tensor(int16(1, 0), {1, 4}, {-32768, -32768, -32768, -32768});
  expect_result(MatMul{.transpose_b = true, .output = int16(0x1p20F, 0)}, {x, x},
                tensor(int16(0x1p20F, 0), {1, 1}, {4096}));
}

}  // namespace
}  // namespace junco::test
