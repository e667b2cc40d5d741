#include "ops/dispatch.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

const Tensor table = floats({2, 3}, {0, 1, 2, 3, 4, 5});

Encoding three_scales(int axis) { return {i8, Quantization::per_axis(axis, {1, 2, 3})}; }

template <class E = BadInput>
void expect_refusal(const Op& op, List<Tensor> operands, const std::string& text) {
  EXPECT_THAT([&] { ops::evaluate(op, operands); }, throws<E>(text));
}

TEST(Gather, TakesSlices) {
  expect_result(Gather{}, {table, tensor({i32}, {}, {1})}, floats({3}, {3, 4, 5}));
  expect_result(Gather{-1, 0, true}, {table, ints({-1, 0})}, floats({2, 2}, {2, 0, 5, 3}));
  expect_result(Gather{1, 1}, {table, ints({2, 0})}, floats({2}, {2, 3}));
  expect_result(Gather{}, {table, ints({})}, ramp({0, 3}));
}

TEST(Gather, KeepsScalesAlongAnotherAxis) {
  const Tensor x = ramp({1, 3}, three_scales(1));
  const Tensor first = tensor({i32}, {}, {0});
  const Tensor operands[] = {x, first};
  EXPECT_TRUE(same(ops::evaluate(Gather{}, operands)[0], ramp({3}, three_scales(0))));
  expect_refusal<Unsupported>(Gather{1}, operands, "scales along axis 1");
}

TEST(GatherNd, TakesSlicesAtAnyDepth) {
  expect_result(GatherNd{}, {table, tensor({i64}, {2, 2}, {1, 2, 0, 1})}, floats({2}, {5, 1}));
  expect_result(GatherNd{1, true}, {table, tensor({i32}, {2, 1}, {-1, 0})}, floats({2}, {2, 3}));
  expect_result(GatherNd{}, {table, ints({})}, table);
}

TEST(GatherElements, TakesFewerOrMoreThanThereAre) {
  expect_result(GatherElements{}, {table, tensor({i64}, {3, 2}, {1, 0, 0, 1, 1, 1})},
                floats({3, 2}, {3, 1, 0, 4, 3, 4}));
}

TEST(Gathers, RefuseWhatDoesNotFit) {
  expect_refusal(Gather{}, {table, ints({0, 2})}, "index 2, at position 1");
  expect_refusal(Gather{}, {table, ints({-1})}, "index -1");
  expect_refusal(Gather{0, 0, true}, {table, ints({-3})}, "index -3");
  expect_refusal(Gather{0, 1}, {table, ints({0, 0})}, "is one of the 1 batch axes");
  expect_refusal(Gather{}, {table, floats({}, {0})}, "int32 or int64");
  expect_refusal(GatherNd{}, {table, ints({0, 3})}, "out of range for extent 3");
  expect_refusal(GatherNd{}, {table, ints({0, 0, 0})}, "do not fit");
  expect_refusal(GatherElements{}, {table, Tensor({i32, {1, 4}})}, "along axis 1");
}

TEST(Broadcast, RepeatsInBothDirections) {
  expect_result(Broadcast{}, {floats({2, 1}, {1, 2}), ints({1, 1, 2})},
                floats({1, 2, 2}, {1, 1, 2, 2}));
  expect_result(Broadcast{{0, 1}}, {ramp({3})}, ramp({0, 3}));
  expect_refusal(Broadcast{{-1}}, {table}, "at least 0");
  expect_refusal(Broadcast{{2}}, {table}, "do not broadcast");
}

TEST(Pad, BordersGoOnWithoutEnd) {
  const auto expect_border = [](Border border, List<double> expected) {
    expect_result(Pad{{5, 4}, border}, {floats({3}, {1, 2, 3})}, floats({12}, expected));
    expect_result(Pad{{1, 1}, border}, {floats({1}, {7})}, floats({3}, {7, 7, 7}));
    expect_refusal(Pad{{0, 1}, border}, {ramp({0})}, "axis 0 is empty");
  };
  expect_border(Border::edge, {1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3});
  expect_border(Border::reflect, {2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3});
  expect_border(Border::symmetric, {2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1});
  expect_border(Border::wrap, {2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1});
}

TEST(Range, StopsShortOfTheLimit) {
  const auto real = [](double value) { return floats({}, {value}); };
  expect_result(Range{}, {ints({5}), ints({0}), ints({-2})}, ints({5, 3, 1}));
  expect_result(Range{}, {ints({5}), ints({0}), ints({2})}, ints({}));
  expect_result(Range{}, {ints({-largest}), ints({largest}), ints({largest})}, ints({-largest, 0}));
  expect_result(Range{}, {real(0), real(0.3), real(0.1)}, floats({3}, {0, 0.1, 0.2}));
  expect_refusal(Range{}, {real(0), real(1), real(0)}, "step must not be 0");
  expect_refusal(Range{}, {real(0), real(infinity), real(1)}, "cannot count");
  expect_refusal(Range{}, {real(0), real(not_a_number), real(1)}, "cannot count");
}

TEST(TopK, PutsNanFirstAndKeepsTiesInOrder) {
  const Tensor x = floats({6}, {-0.0, 2, not_a_number, 0, -infinity, 2});
  EXPECT_TRUE(same(ops::evaluate(TopK{5}, {&x, 1})[1], ints({2, 1, 5, 0, 3})));
  EXPECT_TRUE(same(ops::evaluate(TopK{6, 0, true}, {&x, 1})[1], ints({4, 0, 3, 1, 5, 2})));
  expect_result(TopK{}, {table, ints({2})}, floats({2, 2}, {2, 1, 5, 4}));
  expect_refusal(TopK{4}, {table}, "cannot take 4");
}

TEST(Unique, TakesAllNansForOne) {
  const Tensor x = floats({5}, {not_a_number, 3, -1, not_a_number, 3});
  expect_result(Unique{}, {x}, floats({3}, {-1, 3, not_a_number}));
  expect_result(Unique{false}, {x}, floats({3}, {not_a_number, 3, -1}));
  expect_result(Unique{}, {ramp({0, 2})}, ramp({0, 2}));
}

}  // namespace
}  // namespace junco::test
