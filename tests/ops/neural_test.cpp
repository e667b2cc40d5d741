#include "support/expect.hpp"

// The results for `ramp` operands come from NumPy; the others are small enough to check by eye.

namespace junco::test {
namespace {

using enum DType;

TEST(Conv, StridesDilatesAndPads) {
  expect_result(
      Conv{.strides = {2, 1}, .dilations = {1, 2}, .pads_before = {1, 0}, .pads_after = {0, 1}},
      {ramp({2, 4, 3, 2}), ramp({2, 2, 2, 2}), ramp({2})},
      floats({2, 2, 2, 2}, {-12, -10, -22, -12, -52, 9, 23, 35, -6, 8, 5, 10, 9, 39, -25, -23}));
  expect_result(Conv{.padding = Padding::same_lower},
                {ramp({1, 2, 2, 3, 1}), ramp({1, 2, 2, 2, 1})},
                floats({1, 2, 2, 3, 1}, {0, -20, 8, 15, 9, 12, -25, 36, -14, 3, 40, -23}));
}

TEST(Conv, KeepsGroupsApart) {
  expect_result(Conv{.groups = 2, .activation = Activation::relu()},
                {ramp({1, 3, 4}, {f16}), ramp({4, 2, 2}, {f16})},
                tensor({f16}, {1, 2, 4}, {12, 0, 19, 6, 12, 0, 10, 0}));
  expect_result(
      Conv{.strides = {2, 2}, .padding = Padding::same, .groups = 2},
      {ramp({1, 3, 3, 2}), ramp({4, 2, 2, 1})},
      floats({1, 2, 2, 4}, {-7, 17, -8, -3, -3, -3, 17, -31, 0, -13, 11, -6, 15, -3, -16, 8}));
}

TEST(Conv, RequantizesEachChannelAndPadsWithRealZero) {
  const Encoding weights = {i8, Quantization::per_axis(0, {0.2F, 0.7F}, {1, -1})};
  const Encoding y = uint8(0.11F, 100);
  expect_result(
      Conv{.pads_before = {1}, .output = y},
      {ramp({1, 3, 2}, int8(0.3F, 2)), ramp({2, 2, 2}, weights), tensor({i32}, {2}, {10, -20})},
      tensor(y, {1, 3, 2}, {117, 0, 141, 3, 111, 16}));
}

TEST(Conv, TakesEmptyTensors) {
  expect_result(Conv{}, {ramp({0, 3, 2}), ramp({4, 2, 2})}, floats({0, 2, 4}, {}));
  expect_result(Conv{.padding = Padding::same}, {ramp({1, 0, 2}), ramp({4, 2, 2})},
                floats({1, 0, 4}, {}));
  expect_result(Conv{}, {ramp({1, 1, 0}), ramp({2, 1, 0}), ramp({2})}, floats({1, 1, 2}, {-5, 2}));
}

TEST(MatMul, BroadcastsAndTransposes) {
  for (const DType dtype : {f32, f64, bf16, DType::i16, i64}) {
    expect_result(MatMul{},
                  {ramp({2, 1, 2, 3}, {dtype}), ramp({2, 3, 2}, {dtype}), ramp({2}, {dtype})},
                  tensor({dtype}, {2, 2, 2, 2},
                         {14, 8, -35, 26, -31, 18, 14, 20, -29, 22, -23, 18, 15, 22, 16, 24}));
  }
  expect_result(MatMul{true, true}, {ramp({2, 3, 2}), ramp({2, 3})},
                floats({2, 2, 2}, {19, -30, 6, 24, -26, 19, 16, 18}));
  expect_result(MatMul{}, {ramp({1, 0}), ramp({0, 2})}, floats({1, 2}, {0, 0}));
}

TEST(MatMul, RoundsOnceAndKeepsIntegersExact) {
  expect_result(MatMul{}, {floats({1, 3}, {1e8, 1, -1e8}), floats({3, 1}, {1, 1, 1})},
                floats({1, 1}, {1}));
  const auto one = [](std::int64_t value) { return Tensor::of<std::int64_t>({1, 1}, {value}); };
  expect_result(MatMul{}, {one(largest), one(3)}, one(largest - 2));
}

TEST(MatMul, ScalesEachColumn) {
  const Tensor a = tensor(int8(1, 0), {1, 2}, {1, 10});
  const auto b = [](int axis) {
    return tensor({i8, Quantization::per_axis(axis, {1, 2})}, {2, 2}, {1, 2, 3, 4});
  };
  expect_result(MatMul{}, {a, b(1)}, tensor(int8(1, 0), {1, 2}, {31, 84}));
  expect_result(MatMul{.transpose_b = true}, {a, b(0)}, tensor(int8(1, 0), {1, 2}, {21, 86}));
}

TEST(Pool, LeavesPaddingOutUnlessItCounts) {
  const Tensor x = floats({1, 2, 3, 1}, {-1, -2, -3, -4, -5, -9});
  Pool pool{.window = {2, 2}, .strides = {2, 2}, .padding = Padding::same};
  expect_result(pool, {x}, floats({1, 1, 2, 1}, {-1, -3}));
  pool.kind = PoolKind::average;
  expect_result(pool, {x}, floats({1, 1, 2, 1}, {-3, -6}));
  pool.count_padding = true;
  expect_result(pool, {x}, floats({1, 1, 2, 1}, {-3, -3}));
}

TEST(Pool, DilatesAndLetsNanWin) {
  expect_result(Pool{.window = {2}, .dilations = {2}, .activation = Activation::relu6()},
                {floats({1, 3, 2}, {7, not_a_number, 0, 0, 1, 2})},
                floats({1, 1, 2}, {6, not_a_number}));
}

TEST(Pool, HandlesAWindowOfOnlyPadding) {
  const Pool max{.window = {1}, .pads_before = {1}};
  const Pool average{.kind = PoolKind::average, .window = {1}, .pads_after = {1}};
  expect_result(max, {floats({1, 1, 1}, {3})}, floats({1, 2, 1}, {-infinity, 3}));
  expect_result(average, {floats({1, 1, 1}, {3})}, floats({1, 2, 1}, {3, 0}));
  const Encoding q = int8(1, 7);
  expect_result(max, {tensor(q, {1, 1, 1}, {3})}, tensor(q, {1, 2, 1}, {-128, 3}));
  expect_result(average, {tensor(q, {1, 1, 1}, {3})}, tensor(q, {1, 2, 1}, {3, 7}));
}

TEST(Pool, SpendsNoTimeOnPadding) {
  expect_result(Pool{.window = {std::int64_t{1} << 50}, .padding = Padding::same},
                {floats({1, 2, 1}, {1, 2})}, floats({1, 2, 1}, {2, 2}));
}

TEST(Pool, Requantizes) {
  const Tensor x = tensor(uint8(1, 1), {1, 3, 1}, {1, 2, 3});
  expect_result(Pool{.kind = PoolKind::average, .window = {2}}, {x},
                tensor(uint8(1, 1), {1, 2, 1}, {1, 3}));
  expect_result(Pool{.window = {2}, .output = int8(0.25, -3)}, {x},
                tensor(int8(0.25, -3), {1, 2, 1}, {1, 5}));
}

TEST(Reduce, ReducesTheListedAxes) {
  const Tensor x = floats({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  expect_result(Reduce{ReduceKind::sum, {0, -1, 2}}, {x}, floats({2}, {14, 22}));
  expect_result(Reduce{ReduceKind::mean, {}, true}, {x, ints({1})},
                floats({2, 1, 2}, {2, 3, 6, 7}));
  expect_result(Reduce{ReduceKind::min}, {x, ints({2})}, floats({2, 2}, {1, 3, 5, 7}));
  expect_result(Reduce{ReduceKind::max}, {x, ints({0, 1, 2})}, floats({}, {8}));
  expect_result(Reduce{}, {x}, x);
}

TEST(Reduce, KeepsIntegersExact) {
  expect_result(Reduce{ReduceKind::sum, {0}, true}, {ints({largest, -2})}, ints({largest - 2}));
  expect_result(Reduce{ReduceKind::mean, {0}, true}, {ints({-3, -4})}, ints({-3}));
  expect_result(Reduce{ReduceKind::mean, {0}}, {tensor({u8}, {2}, {250, 254})},
                tensor({u8}, {}, {252}));
}

TEST(Reduce, Requantizes) {
  const Tensor x = tensor(int8(0.5, -2), {4}, {0, 2, 4, 6});  // 1, 2, 3, 4
  const Encoding y = uint8(1, 10);
  using enum ReduceKind;
  for (const auto& [kind, stored] : {std::pair{sum, 20.0}, {mean, 12}, {min, 11}, {max, 14}}) {
    expect_result(Reduce{kind, {0}, false, y}, {x}, tensor(y, {}, {stored}));
  }
}

TEST(Reduce, GivesTheIdentityForNoElements) {
  const auto expect_empty = [](ReduceKind kind, const Encoding& encoding, double result) {
    expect_result(Reduce{kind, {0}}, {ramp({0}, encoding)}, tensor(encoding, {}, {result}));
  };
  expect_empty(ReduceKind::sum, {}, 0);
  expect_empty(ReduceKind::mean, {}, not_a_number);
  expect_empty(ReduceKind::mean, {i32}, 0);
  expect_empty(ReduceKind::mean, int8(1, 5), 5);
  expect_empty(ReduceKind::min, {}, infinity);
  expect_empty(ReduceKind::max, {i16}, -32768);
}

TEST(Softmax, NormalizesAlongItsAxisWithoutOverflow) {
  const double low = 0.09003057317038046;
  const double middle = 0.24472847105479767;
  const double high = 0.6652409557748219;
  expect_result(Softmax{0}, {floats({3, 2}, {1, 1003, 2, 1002, 3, 1001})},
                floats({3, 2}, {low, high, middle, middle, high, low}));
  expect_result(Softmax{-1, -0.5}, {floats({4}, {2, 4, 6, 1e4})},
                floats({4}, {high, middle, low, 0}));
  expect_result(Softmax{}, {floats({2}, {-infinity, 0})}, floats({2}, {0, 1}));
  expect_result(Softmax{}, {ramp({2, 0})}, ramp({2, 0}));
}

TEST(Softmax, WeighsQuantizedValues) {
  const Encoding y = int8(1.F / 256, -128);
  const Tensor x = tensor(uint8(0.1F, 9), {3}, {10, 20, 30});
  expect_result(Softmax{-1, 1, y}, {x}, tensor(y, {3}, {-105, -65, 42}));
  expect_result(Softmax{-1, -1, y}, {x}, tensor(y, {3}, {42, -65, -105}));
}

TEST(Resize, InterpolatesInEachCoordinateSystem) {
  const auto expect_linear = [](Coordinates coordinates, List<double> result) {
    expect_result(Resize{.axes = {0}, .coordinates = coordinates},
                  {floats({2}, {0, 12}), ints({std::ssize(result)})},
                  floats({std::ssize(result)}, result));
  };
  expect_linear(Coordinates::half_pixel, {0, 3, 9, 12});
  expect_linear(Coordinates::asymmetric, {0, 6, 12, 12});
  expect_linear(Coordinates::align_corners, {0, 4, 8, 12});
  expect_linear(Coordinates::align_corners, {0});
}

TEST(Resize, RoundsStoredValuesOnceAtTheEnd) {
  // Rounding the rows' 0.5 and 2.5 first would give 1.
  expect_result(Resize{{1, 0}, {1, 1}}, {tensor(uint8(1, 9), {2, 2, 2}, {0, 2, 1, 3, 2, 2, 3, 3})},
                tensor(uint8(1, 9), {1, 1, 2}, {2, 2}));
}

TEST(Resize, TakesTheNearestElementExactly) {
  const auto expect_nearest = [](Nearest nearest, List<std::int64_t> result) {
    // The positions are 0, 0.75, 1.5 and 2.25.
    expect_result(Resize{{0}, {4}, Interpolation::nearest, Coordinates::asymmetric, nearest},
                  {ints({0, 1, largest})}, ints(result));
  };
  expect_nearest(Nearest::half_up, {0, 1, largest, largest});
  expect_nearest(Nearest::half_down, {0, 1, 1, largest});
  expect_nearest(Nearest::floor, {0, 0, 1, largest});
  expect_nearest(Nearest::ceil, {0, 1, largest, largest});
}

}  // namespace
}  // namespace junco::test
