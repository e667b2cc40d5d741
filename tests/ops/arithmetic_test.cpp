#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

TEST(Unary, WrapsPlainIntegers) {
  const auto of = [](List<double> values) { return tensor({i8}, {4}, values); };
  const Tensor x = of({-128, -3, 0, 20});
  expect_result(Unary{UnaryKind::abs}, {x}, of({-128, 3, 0, 20}));
  expect_result(Unary{UnaryKind::negate}, {x}, of({-128, 3, 0, -20}));
  expect_result(Unary{UnaryKind::square}, {x}, of({0, 9, 0, -112}));
  expect_result(Unary{UnaryKind::sign}, {x}, of({-1, -1, 0, 1}));
  expect_result(Unary{UnaryKind::bit_not}, {x}, of({127, 2, -1, -21}));
}

TEST(Binary, DividesIntegersWithoutTrapping) {
  constexpr std::int64_t least = -largest - 1;
  const Tensor a = ints({7, -7, 7, 5, least});
  const Tensor b = ints({2, 2, -2, 0, -1});
  expect_result(Binary{BinaryKind::floor_divide}, {a, b}, ints({3, -4, -4, 0, least}));
  expect_result(Binary{BinaryKind::modulo}, {a, b}, ints({1, 1, -1, 0, 0}));
  expect_result(Binary{BinaryKind::remainder}, {a, b}, ints({1, -1, 1, 0, 0}));
}

TEST(Binary, WrapsOrSaturatesPowersAndShifts) {
  const auto of = [](List<double> values) { return tensor({i8}, {6}, values); };
  const Tensor a = of({3, -2, -1, 2, 0, -3});
  const Tensor b = of({5, 127, -3, -1, 0, 3});
  expect_result(Binary{BinaryKind::power}, {a, b}, of({-13, 0, -1, 0, 1, -27}));
  expect_result(Binary{BinaryKind::power, Overflow::saturate}, {a, b},
                of({127, -128, -1, 0, 1, -27}));
  expect_result(Binary{BinaryKind::shift_left}, {a, b}, of({96, 0, 0, 0, 0, -24}));
  expect_result(Binary{BinaryKind::shift_right}, {a, b}, of({0, -1, -1, 0, 0, -1}));
}

TEST(Compare, HoldsOnlyInequalityForNaN) {
  const Tensor x = floats({3}, {1, 2, not_a_number});
  const Tensor two = floats({}, {2});
  expect_result(Compare{Comparison::not_equal}, {x, two}, tensor({boolean}, {3}, {1, 0, 1}));
  expect_result(Compare{Comparison::greater_equal}, {x, two}, tensor({boolean}, {3}, {0, 1, 0}));
}

TEST(Select, BroadcastsAllThreeOperands) {
  expect_result(Select{}, {tensor({boolean}, {2, 1}, {1, 0}), floats({2}, {1, 2}), floats({}, {9})},
                floats({2, 2}, {1, 2, 9, 9}));
}

TEST(Accumulate, StartsFromTheReductionOfNothing) {
  const Tensor x = floats({3}, {2, 5, 3});
  expect_result(Accumulate{ReduceKind::max, 0, true}, {x}, floats({3}, {-infinity, 2, 5}));
  expect_result(Accumulate{ReduceKind::product, 0, true, true}, {x, ints({-1})},
                floats({3}, {15, 3, 1}));
  expect_result(Accumulate{.output = int8(1, 10)}, {tensor(int8(0.5F, 1), {3}, {2, 3, 5})},
                tensor(int8(1, 10), {3}, {10, 12, 14}));
}

TEST(Normalize, TakesItsStatisticsFromTheAxisOn) {
  const Tensor x = floats({1, 2, 2}, {1, 7, 7, 1});
  expect_result(Normalize{1, 0}, {x, floats({2, 1}, {1, 2}), floats({2}, {10, 20})},
                floats({1, 2, 2}, {9, 21, 12, 18}));
  expect_result(Normalize{-1, 0, false}, {x}, floats({1, 2, 2}, {0.2, 1.4, 1.4, 0.2}));
}

TEST(Determinant, PivotsAndTakesEmptyMatrices) {
  expect_result(Determinant{}, {floats({2, 2, 2}, {0, 2, 3, 1, 1, 2, 2, 4})}, floats({2}, {-6, 0}));
  expect_result(Determinant{}, {floats({0, 0}, {})}, floats({}, {1}));
}

}  // namespace
}  // namespace junco::test
