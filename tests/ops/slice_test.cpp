#include <algorithm>
#include <numeric>
#include <utility>

#include "ops/support/elements.hpp"
#include "support/expect.hpp"

// The expected elements are NumPy's, for the subscript beside each.

namespace junco::test {
namespace {

using enum DType;

constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();

/// Each element is its own offset.
Tensor counting(const Shape& shape, const Encoding& encoding = {i32}) {
  std::vector<double> values(shape.elements());
  std::iota(values.begin(), values.end(), 0);
  return tensor(encoding, shape, values);
}

void expect_taken(const Op& op, const Shape& from, const Shape& shape, List<double> offsets,
                  std::source_location at = std::source_location::current()) {
  expect_result(op, {counting(from)}, tensor({i32}, shape, offsets), 0, at);
}

TEST(Slice, ClampsBoundsAsNumPyDoes) {
  const auto along_five = [](std::int64_t begin, std::int64_t end, std::int64_t stride,
                             List<double> offsets) {
    expect_taken(Slice{{begin}, {end}, {stride}}, {5}, {std::ssize(offsets)}, offsets);
    expect_taken(StridedSlice{{begin}, {end}, {stride}}, {5}, {std::ssize(offsets)}, offsets);
  };
  along_five(1, 4, 1, {1, 2, 3});
  along_five(-4, -1, 2, {1, 3});
  along_five(-9, 9, 3, {0, 3});
  along_five(9, 12, 1, {});
  along_five(3, 3, 1, {});
  along_five(3, 1, 1, {});
  along_five(1, 3, -1, {});
  along_five(4, 0, -1, {4, 3, 2, 1});
  along_five(4, -1, -1, {});
  along_five(9, -6, -2, {4, 2, 0});
  along_five(-6, -9, -1, {});
  along_five(least, largest, 1, {0, 1, 2, 3, 4});
  along_five(largest, least, -1, {4, 3, 2, 1, 0});
  along_five(least, largest, largest, {0});
  along_five(largest, least, least, {4});
  along_five(least, largest, least, {});
  along_five(largest, least, largest, {});
}

TEST(Slice, TakesAnyAxesInAnyOrder) {
  expect_taken(Slice{{1}, {2}}, {3, 2}, {1, 2}, {2, 3});                        // [1:2]
  expect_taken(Slice{{-1, 1}, {0, 2}, {-2, 1}, {-1, 0}}, {2, 2, 4}, {1, 2, 2},  // [1:2,:,-1:0:-2]
               {11, 9, 15, 13});
  expect_taken(Slice{{-1, 1}, {least, 9}, {least, largest}}, {3, 4}, {1, 1}, {9});
  expect_taken(Slice{{1, 1}, {2, 2}, {}, {0, 7}}, {2, 1, 1, 1, 1, 1, 2, 2},
               {1, 1, 1, 1, 1, 1, 2, 1}, {5, 7});
  expect_taken(Slice{}, {}, {}, {0});
  expect_taken(Slice{{-1}, {least}, {-1}}, {0, 3}, {0, 3}, {});
}

TEST(StridedSlice, MasksStandForNumPysItems) {
  const Shape x = {2, 3, 2};
  // [:1, 1:] and [::-1, :0:-1, 1::-2]
  expect_taken(StridedSlice{{1, 1}, {1, 0}, {}, 0b01, 0b10}, x, {1, 2, 2}, {2, 3, 4, 5});
  expect_taken(StridedSlice{{0, 0, 1}, {0, 0, 1}, {-1, -1, -2}, 0b011, 0b101}, x, {2, 2, 1},
               {11, 9, 5, 3});
  // [1, -1, 0], whatever the ends, the strides and the weaker masks
  expect_taken(StridedSlice{{1, -1, 0}, {0, 0, 0}, {1, -1, 5}, 0b111, 0b111, 0b111}, x, {}, {10});
  // [..., 1] and [None, 1, ..., None, 0:1]
  expect_taken(
      StridedSlice{.begin = {0, 1}, .end = {0, 0}, .shrink_mask = 0b10, .ellipsis_mask = 0b01}, x,
      {2, 3}, {1, 3, 5, 7, 9, 11});
  expect_taken(
      StridedSlice{
          {9, 1, 9, 9, 0}, {9, 9, 9, 9, 1}, {0, 1, 0, 0, 1}, 0, 0, 0b00111, 0b01101, 0b00100},
      x, {1, 3, 1, 1}, {6, 8, 10});
  // [1, ..., 2, 1], whose ellipsis stands for no axis
  expect_taken(StridedSlice{{1, 0, 2, 1}, {0, 0, 0, 0}, {}, 0, 0, 0b1101, 0, 0b0010}, x, {}, {11});
  // [None, ...] of a scalar, and [:], with bits that no item has
  expect_taken(StridedSlice{{0, 0}, {0, 0}, {}, 0, 0, 0, 0b01, 0b10}, {}, {1}, {0});
  expect_taken(StridedSlice{{1}, {1}, {1}, -1, -1, -2, -2, -2}, {2}, {2}, {0, 1});
}

TEST(Slice, CopiesEveryType) {
  for (const DType dtype : {f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64, boolean}) {
    expect_result(Slice{{-1}, {0}, {-2}}, {tensor({dtype}, {4}, {1, 0, 0, 1})},
                  tensor({dtype}, {2}, {1, 0}));
  }
  expect_result(Slice{{1}, {3}}, {ints({0, largest, least + 1})}, ints({largest, least + 1}));
  expect_result(Slice{{1}, {2}}, {counting({3}, int16(2, 1))}, tensor(int16(2, 1), {1}, {1}));
}

TEST(Slice, OperandsReplaceFields) {
  const Tensor x = counting({2, 3});
  const Tensor expected = tensor({i32}, {2, 2}, {2, 0, 5, 3});
  for (const DType dtype : {i32, i64}) {
    const auto list = [&](List<double> values) {
      return tensor({dtype}, {std::ssize(values)}, values);
    };
    expect_result(Slice{{7, 7}}, {x, list({2}), list({-9}), list({-2}), list({1})}, expected);
    expect_result(Slice{.end = {-9}, .strides = {-2}},
                  {x, list({2}), Tensor(), Tensor(), list({1})}, expected);
    expect_result(StridedSlice{.end_mask = 0b11}, {x, list({0, 2}), list({0, 0}), list({1, -2})},
                  expected);
    expect_result(StridedSlice{.shrink_mask = 1}, {x, list({-1}), list({0})},
                  tensor({i32}, {3}, {3, 4, 5}));
  }
}

Encoding scaled(int axis, std::vector<float> scales) {
  std::vector<std::int32_t> zero_points(scales.begin(), scales.end());
  return {i8, Quantization::per_axis(axis, std::move(scales), std::move(zero_points))};
}

TEST(Slice, ScalesAreSlicedWithTheirAxis) {
  const Tensor x = counting({2, 3}, scaled(1, {1, 2, 3}));
  expect_result(Slice{{2}, {-9}, {-2}, {1}}, {x}, tensor(scaled(1, {3, 1}), {2, 2}, {2, 0, 5, 3}));
  expect_result(StridedSlice{{1}, {0}, {}, 0, 0, 1}, {x},
                tensor(scaled(0, {1, 2, 3}), {3}, {3, 4, 5}));
  expect_result(StridedSlice{{0}, {0}, {}, 0, 0, 0, 1}, {x},
                counting({1, 2, 3}, scaled(2, {1, 2, 3})));
  expect_result(StridedSlice{{0, 1}, {2, 0}, {}, 0, 0, 0b10}, {x}, tensor(int8(2, 2), {2}, {1, 4}));
  expect_result(Slice{{0}, {0}, {}, {1}}, {x}, tensor(int8(1, 1), {2, 0}, {}));
}

Shape shape_of(const Op& op, List<Operand> operands) {
  return result_types(op, operands).at(0).shape;
}

TEST(Slice, InferenceKeepsWhatCanBeKnown) {
  const std::int64_t n = unknown;
  const TensorType x = {f32, {4, n, 6}};
  const TensorType one = {i32, {1}};
  const TensorType three = {i64, {3}};
  const TensorType some = {i64, {n}};
  EXPECT_EQ(shape_of(Slice{{1, 1}, {3, 3}}, {x}), Shape({2, n, 6}));
  EXPECT_EQ(shape_of(Slice{}, {x, one, one}), Shape({n, n, 6}));
  EXPECT_EQ(shape_of(Slice{.axes = {2}}, {x, some, some}), Shape({4, n, n}));
  EXPECT_EQ(shape_of(Slice{}, {x, some, some}), Shape({n, n, n}));
  EXPECT_EQ(shape_of(Slice{}, {x, one, one, one, one}), Shape({n, n, n}));
  // [::1, None, i]
  EXPECT_EQ(shape_of(StridedSlice{{}, {}, {}, 1, 1, 0b100, 0b010}, {x, three, three}),
            Shape({4, 1, 6}));
  EXPECT_EQ(shape_of(StridedSlice{}, {x, some, some}), Shape::unranked());
  EXPECT_EQ(shape_of(Slice{{largest}, {least}, {-2}, {1}}, {TensorType{u8, {n, largest}}}),
            Shape({n, largest / 2 + 1}));
}

template <class E = BadInput>
void refuses_slice(const Op& op, const char* message,
                   List<Operand> operands = {TensorType{f32, {2, 3}}}) {
  EXPECT_THAT([&] { result_types(op, operands); }, throws<E>(message)) << to_string(op);
}

TEST(Slice, RefusalsNameTheValues) {
  refuses_slice(Slice{{0, 0}, {1, 1}, {1, 0}}, "stride 1 of [1,0] is zero");
  refuses_slice(StridedSlice{{0}, {1}, {0}}, "stride 0 of [0] is zero");
  refuses_slice(Slice{{0, 0}, {1, 1}, {}, {1, -1}}, "axis 1 is listed twice in [1,-1]");
  refuses_slice(Slice{{0}, {1}, {}, {-3}}, "axis -3 is out of range for rank 2");
  refuses_slice(Slice{{0, 0}, {1}}, "end has 1 entries, and the lists before it have 2");
  refuses_slice(StridedSlice{{0}, {1}, {1, 1}},
                "strides has 2 entries, and the lists before it have 1");
  refuses_slice(Slice{{0}, {1}, {1}, {0, 1}}, "axes has 2 entries, and the lists before it have 1");
  refuses_slice(Slice{Ints(3), Ints(3)}, "cannot slice 3 axes of [2,3]");
  refuses_slice(StridedSlice{Ints(4), Ints(4), {}, 0, 0, 0, 0, 1}, "cannot slice 3 axes of [2,3]");
  refuses_slice(StridedSlice{Ints(70), Ints(70)}, "a subscript has at most 17 items, not 70");
  refuses_slice(StridedSlice{Ints(3), Ints(3), {}, 0, 0, 0, 0, 0b101},
                "items 0 and 2 are both an ellipsis");
  refuses_slice(StridedSlice{{2}, {3}, {}, 0, 0, 1}, "index 2 is out of range for axis 0 of [2,3]");
  refuses_slice(StridedSlice{{0, -4}, {1, 0}, {}, 0, 0, 2},
                "index -4 is out of range for axis 1 of [2,3]");
  refuses_slice<Unsupported>(StridedSlice{Ints(7), Ints(7), {}, 0, 0, 0, -1}, "rank");

  const TensorType list = {i64, {1}};
  refuses_slice(Slice{}, "float32", {list, TensorType{f32, {1}}, list});
  refuses_slice<Unsupported>(Slice{}, "the bounds along axis 0 of [2] must be constant",
                             {counting({2}, scaled(0, {1, 2})), list, list});
  refuses_slice<Unsupported>(Slice{{0}, {1}}, "a scale for each block",
                             {TensorType{i8, {4}, Quantization::per_block(0, 2, {1, 2})}});
}

// Compute Library lists axes from the innermost, keeps whole those that its lists do not reach, and
// reports no extent of 1 at the outside. Its own clamping changes none of these bounds.

/// Along one axis, the indices `start + i * stride` for `i` below `extent`.
struct Taken {
  std::int64_t start;
  std::int64_t stride;
  std::int64_t extent;
};

Ints reversed(Ints list) {
  std::ranges::reverse(list);
  return list;
}

void expect_innermost_first(const Op& op, const Ints& extents, const std::vector<Taken>& taken,
                            std::int64_t shrunk = 0) {
  Ints offsets = {0};
  Ints shape;
  std::int64_t step = 1;
  for (std::size_t axis = 0; axis < extents.size(); step *= extents[axis++]) {
    Ints next;
    for (std::int64_t i = 0; i < taken[axis].extent; ++i) {
      const std::int64_t index = taken[axis].start + i * taken[axis].stride;
      for (const std::int64_t offset : offsets) next.push_back(offset + index * step);
    }
    offsets = next;
    if ((shrunk >> axis & 1) == 0) shape.push_back(taken[axis].extent);
  }
  Tensor x({i64, Shape(reversed(extents))});
  ops::generate(x, [](std::int64_t i) { return i; });
  expect_result(op, {x}, Tensor::of<std::int64_t>(Shape(reversed(shape)), offsets));
}

TEST(Slice, CoversComputeLibrarysDatasets) {
  const struct {
    Ints shape, starts, ends, result;
  } cases[] = {
      {{15}, {4}, {9}, {5}},
      {{15}, {0}, {-1}, {15}},
      {{15, 16}, {0, 1}, {5, -1}, {5, 15}},
      {{15, 16}, {4, 1}, {12, -1}, {8, 15}},
      {{15, 16, 4}, {0, 1, 2}, {5, -1, 4}, {5, 15, 2}},
      {{15, 16, 4, 12}, {0, 1, 2, 2}, {5, -1, 4, 5}, {5, 15, 2, 3}},
      {{1025}, {128}, {-100}, {897}},
      {{372, 68}, {128, 7}, {368, -1}, {240, 61}},
      {{372, 68, 12}, {128, 7, 2}, {368, -1, 4}, {240, 61, 2}},
      {{372, 68, 7, 4}, {128, 7, 2}, {368, 17, 5}, {240, 10, 3, 4}},
  };
  for (const auto& [shape, starts, ends, result] : cases) {
    Slice slice{.begin = starts};
    std::vector<Taken> taken;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      taken.push_back({i < starts.size() ? starts[i] : 0, 1, result[i]});
    }
    for (const std::int64_t end : ends) {
      slice.end.push_back(end < 0 ? largest : end);  // any negative end keeps the last element
      slice.axes.push_back(-std::ssize(slice.end));
    }
    expect_innermost_first(slice, shape, taken);
  }
}

/// The same subscript after an ellipsis, with its items in the opposite order.
StridedSlice outermost_first(StridedSlice op) {
  const auto count = std::ssize(op.begin);
  for (std::int64_t* mask : {&op.begin_mask, &op.end_mask, &op.shrink_mask}) {
    const std::int64_t bits = std::exchange(*mask, 0);
    for (int i = 0; i < count; ++i) *mask |= (bits >> i & 1) << (count - i);
  }
  for (Ints* list : {&op.begin, &op.end, &op.strides}) {
    list->push_back(1);
    std::ranges::reverse(*list);
  }
  op.ellipsis_mask = 1;
  return op;
}

TEST(StridedSlice, CoversComputeLibrarysDatasets) {
  const struct {
    Ints shape;
    StridedSlice op;
    Ints starts, result;
  } cases[] = {
      {{15}, {{0}, {5}, {2}}, {0}, {3}},
      {{15}, {{-1}, {-8}, {-2}}, {14}, {4}},
      {{15, 16}, {{0, 1}, {5, -1}, {2, 1}}, {0, 1}, {3, 14}},
      {{15, 16}, {{4, 1}, {12, -1}, {2, 1}, 1}, {0, 1}, {6, 14}},
      {{15, 16, 4}, {{0, 1, 2}, {5, -1, 4}, {2, 1, 2}}, {0, 1, 2}, {3, 14, 1}},
      {{15, 16, 4}, {{0, 1, 2}, {5, -1, 4}, {2, 1, 2}, 0, 1}, {0, 1, 2}, {8, 14, 1}},
      {{15, 16, 4, 12}, {{0, 1, 2, 2}, {5, -1, 4, 5}, {2, 1, 2, 3}}, {0, 1, 2, 2}, {3, 14, 1, 1}},
      {{1, 3, 2, 3},
       {{0, 1, 0, 0}, {1, 1, 1, 1}, {1, 1, 1, 1}, 0, 15, 6},
       {0, 1, 0, 0},
       {1, 1, 1, 3}},
      {{3, 2}, {{0, 0}, {3, 1}, {1, 1}, 0, 0, 2}, {0, 0}, {3, 1}},
      {{4, 7, 7}, {{0, 0, 0}, {1, 1, 1}, {1, 1, 1}, 0, 6, 1}, {0, 0, 0}, {1, 7, 7}},
      {{4, 7, 7}, {{0, 1, 0}, {1, 1, 1}, {1, 1, 1}, 0, 5, 3}, {0, 1, 0}, {1, 1, 7}},
      {{1025}, {{128}, {-100}, {20}}, {128}, {40}},
      {{372, 68}, {{128, 7}, {368, -30}, {10, 7}}, {128, 7}, {24, 5}},
      {{372, 68, 12}, {{128, 7, -1}, {368, -30, -5}, {14, 7, -2}}, {128, 7, 11}, {18, 5, 2}},
      {{372, 68, 7, 4},
       {{128, 7, 2}, {368, -30, 5}, {20, 7, 2}, 1, 1},
       {0, 7, 2, 0},
       {19, 5, 2, 4}},
      // Compute Library reports 8 elements here, having taken the stride of the shrunk axis.
      {{4, 8}, {{0, 0}, {1, 8}, {1, 2}, 0, 0, 1}, {0, 0}, {1, 4}},
  };
  for (const auto& [shape, op, starts, result] : cases) {
    std::vector<Taken> taken;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      taken.push_back({starts[i], i < op.strides.size() ? op.strides[i] : 1, result[i]});
    }
    expect_innermost_first(outermost_first(op), shape, taken, op.shrink_mask);
  }
}

}  // namespace
}  // namespace junco::test
