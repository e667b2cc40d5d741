#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

Encoding three_zero_points(int axis) {
  return {i8, Quantization::per_axis(axis, {1, 2, 3}, {4, 5, 6})};
}

TEST(Reshape, KeepsTheElements) {
  expect_result(Reshape{{3, -1}}, {ramp({2, 3})}, ramp({3, 2}));
  expect_result(Reshape{{9}}, {ramp({2, 3}), tensor({i32}, {1}, {6})}, ramp({6}));
  expect_result(Reshape{}, {ramp({1, 1})}, ramp({}));
  expect_result(Reshape{{-1, 5}}, {ramp({2, 0})}, ramp({0, 5}));
  expect_result(Squeeze{}, {ramp({1, 3, 1})}, ramp({3}));
  expect_result(Squeeze{}, {ramp({1, 3, 1}), ints({-1})}, ramp({1, 3}));
  expect_result(Unsqueeze{}, {ramp({2, 3}), ints({-1, 1})}, ramp({2, 1, 3, 1}));
}

TEST(Transpose, MovesElementsOfEachSize) {
  for (const DType dtype : {u8, f16, f32, i64}) {
    const Tensor x = tensor({dtype}, {2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7});
    expect_result(Transpose{}, {x, ints({-1, 0, 1})},
                  tensor({dtype}, {2, 2, 2}, {0, 2, 4, 6, 1, 3, 5, 7}));
    expect_result(Transpose{}, {x}, tensor({dtype}, {2, 2, 2}, {0, 4, 2, 6, 1, 5, 3, 7}));
  }
  expect_result(Transpose{}, {ramp({})}, ramp({}));
  expect_result(Transpose{}, {ramp({0, 3})}, ramp({3, 0}));
}

TEST(Movement, ScalesFollowTheirAxis) {
  const Tensor x = ramp({1, 3, 2}, three_zero_points(1));
  expect_result(Reshape{{-1, 1, 2}}, {x}, ramp({3, 1, 2}, three_zero_points(0)));
  expect_result(Squeeze{}, {x}, ramp({3, 2}, three_zero_points(0)));
  expect_result(Unsqueeze{{0, 4}}, {x}, ramp({1, 1, 3, 2, 1}, three_zero_points(2)));
  expect_result(Transpose{{1, 0, 2}}, {x}, ramp({3, 1, 2}, three_zero_points(0)));
}

TEST(Concat, JoinsAnyNumberOfTensors) {
  const Tensor a = floats({2, 1}, {1, 2});
  expect_result(Concat{-1}, {a, ramp({2, 0}), floats({2, 2}, {3, 4, 5, 6})},
                floats({2, 3}, {1, 3, 4, 2, 5, 6}));
  expect_result(Concat{0}, {a, a}, floats({4, 1}, {1, 2, 1, 2}));
  expect_result(Concat{0}, {a}, a);
}

TEST(Pad, FillsWithRealZeroOrTheValue) {
  const Encoding q = uint8(1, 9);
  const Tensor x = tensor(q, {1, 2}, {1, 2});
  expect_result(Pad{}, {x, tensor({i32}, {2, 2}, {1, 0, 0, 1})},
                tensor(q, {2, 3}, {9, 9, 9, 1, 2, 9}));
  expect_result(Pad{{0, 0, 1, 0}}, {x, Tensor(), tensor(q, {}, {7})}, tensor(q, {1, 3}, {7, 1, 2}));
  expect_result(Pad{{1, 1}}, {ramp({0})}, floats({2}, {0, 0}));
}

TEST(ShapeOf, ListsTheExtents) {
  expect_result(ShapeOf{}, {ramp({2, 0, 3})}, ints({2, 0, 3}));
  expect_result(ShapeOf{i32}, {ramp({})}, tensor({i32}, {0}, {}));
}

TEST(NonZero, ListsIndicesInOrder) {
  expect_result(NonZero{}, {floats({2, 2}, {-0.0, 0.5, not_a_number, 0})},
                tensor({i64}, {2, 2}, {0, 1, 1, 0}));
  expect_result(NonZero{}, {tensor(int8(1, 5), {2}, {5, 0})}, tensor({i64}, {1, 1}, {1}));
  expect_result(NonZero{}, {Tensor::of<bool>({}, {true})}, tensor({i64}, {1, 0}, {}));
  expect_result(NonZero{}, {ramp({0, 2})}, tensor({i64}, {0, 2}, {}));
}

}  // namespace
}  // namespace junco::test
