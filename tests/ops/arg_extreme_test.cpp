#include <vector>

#include "support/expect.hpp"

// The expected indices are NumPy's.

namespace junco::test {
namespace {

using enum DType;

struct Winners {
  double first_max;
  double last_max;
  double first_min;
  double last_min;
};

void expect_winners(const Tensor& x, const Winners& winners,
                    std::source_location at = std::source_location::current()) {
  SCOPED_TRACE(to_string(x.type()));
  const auto expect = [&](const Op& op, double index) {
    expect_result(op, {x}, tensor({i64}, {}, {index}), 0, at);
  };
  expect(ArgMax{}, winners.first_max);
  expect(ArgMax{.last = true}, winners.last_max);
  expect(ArgMin{}, winners.first_min);
  expect(ArgMin{.last = true}, winners.last_min);
}

template <class T>
Tensor line_of(List<T> values) {
  return Tensor::of<T>({std::ssize(values)}, values);
}

TEST(ArgExtreme, SearchesEachAxisOfEachSignedType) {
  struct Axis {
    Shape shape;
    std::vector<double> maxima;
    std::vector<double> minima;
  };
  const Axis axes[] = {
      {{3, 4, 2},
       {1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1},
       {0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0}},
      {{2, 4, 2},
       {2, 2, 2, 0, 2, 2, 1, 2, 2, 0, 2, 2, 1, 2, 2, 2},
       {0, 0, 0, 1, 0, 0, 2, 0, 0, 1, 0, 0, 2, 0, 0, 0}},
      {{2, 3, 2}, {3, 1, 3, 0, 2, 0, 2, 0, 2, 3, 1, 3}, {0, 2, 0, 1, 3, 1, 3, 1, 3, 0, 2, 0}},
      {{2, 3, 4},
       {1, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1},
       {0, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 0}},
  };
  const Encoding encodings[] = {{f32}, {f16}, {bf16}, {f64},          {i8},
                                {i16}, {i32}, {i64},  int8(0.5F, 20), int16(2, 0)};
  for (const Encoding& encoding : encodings) {
    const Tensor x = ramp({2, 3, 4, 2}, encoding);
    for (std::int64_t axis = 0; axis < 4; ++axis) {
      const auto& [shape, maxima, minima] = axes[axis];
      for (const DType index : {i32, u32, i64}) {
        expect_result(ArgMax{.axis = axis, .index_type = index}, {x},
                      tensor({index}, shape, maxima));
        expect_result(ArgMin{.axis = axis - 4, .index_type = index}, {x},
                      tensor({index}, shape, minima));
      }
    }
  }
}

TEST(ArgExtreme, KeepsTheAxisAndTakesItFromAnOperand) {
  const Tensor x = ramp({25, 2});
  expect_result(ArgMax{.axis = 0, .keep_axis = true}, {x}, tensor({i64}, {1, 2}, {7, 1}));
  expect_result(ArgMax{.axis = 9, .last = true}, {x, tensor({i32}, {}, {-2})}, ints({18, 23}));
  expect_result(ArgMin{.keep_axis = true, .last = true}, {x, ints({0})},
                tensor({i64}, {1, 2}, {22, 16}));
}

TEST(ArgExtreme, TakesEmptyTensorsAndTheHighestRank) {
  expect_result(ArgMax{}, {ramp({0, 3})}, ints({}));
  expect_result(ArgMin{.axis = 0, .keep_axis = true}, {ramp({3, 0})}, tensor({i64}, {1, 0}, {}));
  expect_result(ArgMax{.axis = 3}, {ramp({1, 1, 1, 25, 1, 1, 1, 2})},
                tensor({i64}, {1, 1, 1, 1, 1, 1, 2}, {7, 1}));
}

TEST(ArgExtreme, LetsNanWinAndZerosTie) {
  for (const DType dtype : {f32, f16, bf16, f64}) {
    expect_winners(tensor({dtype}, {5}, {infinity, -not_a_number, 1, not_a_number, -infinity}),
                   {1, 3, 1, 3});
    expect_winners(tensor({dtype}, {4}, {1, infinity, -infinity, infinity}), {1, 3, 2, 2});
    expect_winners(tensor({dtype}, {3}, {-0.0, 0.0, -0.0}), {0, 2, 0, 2});
  }
}

TEST(ArgExtreme, OrdersSubnormals) {
  expect_winners(line_of<float>({0, 1e-45F, 3e-45F, -1e-45F, 0}), {2, 2, 3, 3});
  expect_winners(line_of<double>({0, 5e-324, 1e-323, -5e-324, 0}), {2, 2, 3, 3});
  expect_winners(line_of<Float16>({{0}, {1}, {2}, {0x8001}, {0}}), {2, 2, 3, 3});
  expect_winners(line_of<BFloat16>({{0}, {1}, {2}, {0x8001}, {0}}), {2, 2, 3, 3});
}

TEST(ArgExtreme, ComparesIntegersExactly) {
  expect_winners(line_of<std::int32_t>({1 << 24, (1 << 24) + 1, 1 << 24}), {1, 1, 0, 2});
  expect_winners(line_of<std::int64_t>({largest - 1, largest, -largest, -largest - 1}),
                 {1, 1, 3, 3});
  expect_winners(line_of<std::uint64_t>({UINT64_MAX - 1, UINT64_MAX, 1, 0}), {1, 1, 3, 3});
  expect_winners(line_of<std::uint32_t>({1, UINT32_MAX, 0}), {1, 1, 2, 2});
  for (const Encoding& encoding : {Encoding{u8}, Encoding{u16}, uint8(5.0F / 255, 20)}) {
    expect_winners(tensor(encoding, {5}, {20, 200, 3, 200, 3}), {1, 3, 2, 4});
  }
  expect_winners(tensor({boolean}, {4}, {0, 1, 1, 0}), {1, 2, 0, 3});
}

TEST(ArgExtreme, RefusesWhatHasNoAnswer) {
  const TensorType x{f32, {2, 3}};
  const auto refuses = [](const Op& op, List<Operand> operands, const char* message) {
    EXPECT_THAT(why_invalid(op, operands), testing::Optional(testing::HasSubstr(message)));
  };
  refuses(ArgMax{.axis = 2}, {x}, "axis 2 is out of range for rank 2");
  refuses(ArgMin{}, {x, ints({-3})}, "axis -3 is out of range for rank 2");
  refuses(ArgMax{}, {TensorType{}}, "axis -1 is out of range for rank 0");
  refuses(ArgMax{}, {TensorType{}, TensorType{i32}}, "the input is a scalar");
  refuses(ArgMax{}, {x, ints({0, 1})}, "the axis operand must have 1 element, not 2");
  refuses(ArgMax{}, {x, ints({})}, "the axis operand must have 1 element, not 0");
  refuses(ArgMax{}, {x, TensorType{f32}}, "operand 1 must be plain integer, not float32");
  refuses(ArgMin{}, {TensorType{f32, {2, 0}}}, "axis 1 of [2,0] has no element to choose");
  refuses(ArgMin{.index_type = u64}, {x}, "must be int32, uint32 or int64, not uint64");
  refuses(ArgMax{}, {TensorType{i8, {2}, Quantization::per_axis(0, {1, 2})}}, "one scale");
}

TEST(ArgExtreme, RefusesAnAxisTooLongForItsIndices) {
  for (const auto& [index, most] : {std::pair(i32, 1LL << 31), std::pair(u32, 1LL << 32)}) {
    const ArgMax op{.index_type = index};
    EXPECT_EQ(why_invalid(op, {TensorType{u8, {most}}}), std::nullopt);
    EXPECT_EQ(why_invalid(ArgMax{}, {TensorType{u8, {most + 1}}}), std::nullopt);
    EXPECT_THAT(why_invalid(op, {TensorType{u8, {most + 1}}}),
                testing::Optional(testing::HasSubstr("too long for " + to_string(index))));
  }
}

}  // namespace
}  // namespace junco::test
