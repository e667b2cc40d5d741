#include "ops/dispatch.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;
using enum Combine;

Tensor at(const Shape& shape, List<double> values) { return tensor({i32}, shape, values); }

TEST(ScatterNd, UpdatesABaseOrZerosInEveryEncoding) {
  std::vector<Encoding> encodings = {int8(1, 0), uint8(1, 0), int16(1, 0), {u16, {1, 0}}};
  for (const DType dtype : {f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64}) {
    encodings.push_back({dtype});
  }
  const Tensor first_three = at({3, 1}, {0, 1, 2});
  const Tensor diagonal = at({3, 2}, {0, 0, 1, 1, 2, 2});
  for (const Encoding& e : encodings) {
    const Tensor updates = tensor(e, {3}, {1, 2, 3});
    const Tensor line = tensor(e, {5}, {1, 2, 3, 0, 0});
    expect_result(ScatterNd{}, {tensor(e, {5}, {0, 0, 0, 0, 0}), first_three, updates}, line);
    expect_result(ScatterNd{.onto_zeros = true}, {at({1}, {5}), first_three, updates}, line);
    expect_result(ScatterNd{}, {tensor(e, {3, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 1}), diagonal, updates},
                  tensor(e, {3, 3}, {1, 1, 1, 1, 2, 1, 1, 1, 3}));
    expect_result(ScatterNd{.onto_zeros = true}, {ints({3, 3}), diagonal, updates},
                  tensor(e, {3, 3}, {1, 0, 0, 0, 2, 0, 0, 0, 3}));
  }
}

TEST(ScatterNd, CombinesDuplicatesInOrder) {
  const struct {
    Combine combine;
    std::vector<double> onto_base;
    std::vector<double> onto_zeros;
  } cases[] = {{update, {-5, 2, 2}, {-5, 0, 2}},    {add, {-4, 2, 15}, {-5, 0, 12}},
               {subtract, {6, 2, -9}, {5, 0, -12}}, {multiply, {-5, 2, 144}, {0, 0, 0}},
               {max, {1, 2, 6}, {0, 0, 6}},         {min, {-5, 2, 2}, {-5, 0, 0}}};
  const Tensor indices = at({4, 1}, {2, 0, 2, 2});
  for (const Encoding& e : {Encoding{f32}, Encoding{f16}, Encoding{i32}, int16(1, 0)}) {
    const Tensor updates = tensor(e, {4}, {4, -5, 6, 2});
    for (const auto& [combine, onto_base, onto_zeros] : cases) {
      expect_result(ScatterNd{combine}, {tensor(e, {3}, {1, 2, 3}), indices, updates},
                    tensor(e, {3}, onto_base));
      expect_result(ScatterNd{combine, true}, {ints({3}), indices, updates},
                    tensor(e, {3}, onto_zeros));
    }
  }
}

TEST(ScatterNd, TakesAnyRankOfBatchAndSlice) {
  const ScatterNd op{add};
  const Tensor base = floats({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  const auto cube = [](List<double> values) { return floats({2, 2, 2}, values); };
  expect_result(op, {base, ints({1, 0, 1}), floats({}, {10})}, cube({1, 2, 3, 4, 5, 16, 7, 8}));
  expect_result(op, {base, ints({1}), floats({2, 2}, {10, 20, 30, 40})},
                cube({1, 2, 3, 4, 15, 26, 37, 48}));
  expect_result(op, {base, at({2, 1, 2}, {1, 1, 0, 1}), floats({2, 1, 2}, {10, 20, 30, 40})},
                cube({1, 2, 33, 44, 5, 6, 17, 28}));
  expect_result(op, {base, ints({}), base}, cube({2, 4, 6, 8, 10, 12, 14, 16}));
  expect_result(op, {base, at({0, 2}, {}), floats({0, 2}, {})}, base);
  expect_result(op, {floats({}, {1}), at({2, 0}, {}), floats({2}, {10, 20})}, floats({}, {31}));
  expect_result(ScatterNd{add, true}, {ints({}), ints({}), floats({}, {4})}, floats({}, {4}));
  expect_result(op, {floats({2, 0}, {}), ints({1}), floats({0}, {})}, floats({2, 0}, {}));
  const Shape eight = {1, 2, 1, 1, 1, 1, 1, 2};
  expect_result(op, {floats(eight, {1, 2, 3, 4}), ints({0, 1, 0, 0, 0, 0, 0, 0}), floats({}, {5})},
                floats(eight, {1, 2, 8, 4}));
}

TEST(ScatterNd, SkipsOrWrapsWhatIsOutOfRange) {
  const std::vector<Tensor> in = {
      floats({3}, {0, 0, 0}),
      Tensor::of<std::int64_t>({6, 1}, {-1, 3, -4, 1, largest, -largest - 1}),
      floats({6}, {1, 2, 4, 8, 16, 32})};
  expect_result(ScatterNd{add, false, OutOfRange::skip}, in, floats({3}, {0, 8, 0}));
  expect_result(ScatterNd{add, false, OutOfRange::skip, true}, in, floats({3}, {0, 8, 1}));
  expect_result(ScatterNd{add, false, OutOfRange::wrap}, in, floats({3}, {2, 56, 5}));
  // Each index is judged alone, though [0,2] would be a valid offset.
  expect_result(ScatterNd{add, false, OutOfRange::skip},
                {floats({2, 2}, {1, 2, 3, 4}), ints({0, 2}), floats({}, {9})},
                floats({2, 2}, {1, 2, 3, 4}));
}

/// Combines each of `updates` with one element.
void expect_combined(Combine combine, DType dtype, double base, List<double> updates,
                     double result) {
  const auto count = std::ssize(updates);
  expect_result(
      ScatterNd{combine},
      {tensor({dtype}, {}, {base}), at({count, 0}, {}), tensor({dtype}, {count}, updates)},
      tensor({dtype}, {}, {result}));
}

TEST(ScatterNd, ComputesInTheElementsOwnType) {
  expect_combined(add, f16, 2048, {1, 1}, 2048);
  expect_combined(add, bf16, 256, {1, 1}, 256);
  expect_combined(add, f32, 0x1p24, {1, 1}, 0x1p24);
  expect_combined(add, f64, 0x1p24, {1, 1}, 0x1p24 + 2);
  expect_combined(add, i32, 0x1p24, {1}, 0x1p24 + 1);
  expect_combined(add, i8, 100, {100}, -56);
  expect_combined(subtract, u8, 1, {2}, 255);
  expect_combined(multiply, u16, 65535, {65535}, 1);
  expect_combined(max, u64, 1, {0x1p63}, 0x1p63);
  for (const Combine extreme : {max, min}) {
    expect_combined(extreme, f32, not_a_number, {1}, not_a_number);
    expect_combined(extreme, f16, 1, {not_a_number, 2}, not_a_number);
  }
  expect_result(ScatterNd{add}, {ints({largest - 1, largest}), ints({}), ints({1, 1})},
                ints({largest, -largest - 1}));

  const auto bools = [](List<double> values) { return tensor({boolean}, {4}, values); };
  const std::vector<Tensor> in = {bools({0, 0, 1, 1}), ints({}), bools({0, 1, 0, 1})};
  expect_result(ScatterNd{}, in, bools({0, 1, 0, 1}));
  for (const Combine either : {add, max}) expect_result(ScatterNd{either}, in, bools({0, 1, 1, 1}));
  for (const Combine both : {multiply, min})
    expect_result(ScatterNd{both}, in, bools({0, 0, 0, 1}));
}

TEST(ScatterNd, RoundsQuantizedResultsOnce) {
  // The base is {1, 2.5, 60}, and the updates are {0.25, 0.25, 0.25, 100}.
  const Tensor base = tensor(int8(0.5F, -2), {3}, {0, 3, 118});
  const Tensor indices = at({4, 1}, {0, 0, 0, 2});
  const Tensor updates = tensor(int16(0.25F, 0), {4}, {1, 1, 1, 400});
  const Encoding whole = uint8(1, 10);
  expect_result(ScatterNd{add}, {base, indices, updates}, tensor(int8(0.5F, -2), {3}, {2, 3, 127}));
  expect_result(ScatterNd{.combine = add, .output = whole}, {base, indices, updates},
                tensor(whole, {3}, {12, 12, 170}));
  expect_result(ScatterNd{.combine = add, .onto_zeros = true, .output = whole},
                {ints({3}), indices, updates}, tensor(whole, {3}, {11, 10, 110}));
}

TEST(ScatterElements, ReplacesOneCoordinate) {
  const Tensor base = floats({2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor updates = floats({2, 2}, {10, 20, 30, 40});
  expect_result(ScatterElements{}, {base, at({2, 2}, {1, 0, 1, 1}), updates},
                floats({2, 3}, {1, 20, 3, 30, 40, 6}));
  expect_result(ScatterElements{-1, add}, {base, at({2, 2}, {2, 2, 1, 0}), updates},
                floats({2, 3}, {1, 2, 33, 44, 35, 6}));
  expect_result(ScatterElements{1, update, OutOfRange::skip, true},
                {base, at({2, 2}, {-1, 3, -4, -3}), updates}, floats({2, 3}, {1, 2, 10, 40, 5, 6}));
  expect_result(ScatterElements{0, multiply, OutOfRange::wrap},
                {base, at({4, 1}, {2, -1, 5, 4}), floats({4, 1}, {2, 3, 5, 7})},
                floats({2, 3}, {14, 2, 3, 60, 5, 6}));
  expect_result(ScatterElements{}, {base, at({0, 3}, {}), floats({0, 3}, {})}, base);
}

TEST(ScatterNd, KnowsTheRankBeforeTheExtentsArrive) {
  EXPECT_EQ(result_types(ScatterNd{.onto_zeros = true},
                         {TensorType{i32, {2}}, TensorType{i32, {3, 2}}, TensorType{f32, {3}}})[0],
            (TensorType{f32, {unknown, unknown}}));
}

template <class E = BadInput>
void refuses(const Op& op, List<Tensor> operands, const char* message) {
  EXPECT_THAT([&] { ops::evaluate(op, operands); }, throws<E>(message)) << to_string(op);
}

TEST(ScatterNd, RefusesBadOperands) {
  const ScatterNd op;
  const Tensor base = ramp({2, 3});
  const Tensor row = ramp({3});
  const Tensor one = ints({1});
  refuses(op, {base, one}, "operand 2 (updates) is missing");
  refuses(op, {base, ramp({1}, {i16}), row}, "indices must be int32 or int64, not int16");
  refuses(op, {base, at({}, {0}), row}, "indices must have rank 1 or more, not shape []");
  refuses(op, {base, ints({0, 0, 0}), row},
          "indices [3] address 3 axes, and the result [2,3] has 2");
  refuses(op, {base, at({2, 1}, {0, 1}), ramp({1, 3})},
          "updates must have shape [2,3] for indices [2,1] into [2,3], not [1,3]");
  refuses(op, {base, one, ramp({3}, {f16})}, "updates must be float32 like the base, not float16");
  refuses(op, {ramp({2, 3}, int8(1, 0)), one, row}, "updates must be quantized, not float32");
  refuses(ScatterNd{.output = Encoding{i32}}, {base, one, row}, "output must be float32");
  refuses(ScatterNd{subtract}, {ramp({2, 3}, {boolean}), one, ramp({3}, {boolean})},
          "bool updates cannot be subtracted");
  const Encoding per_row = {i8, Quantization::per_axis(0, {1, 2})};
  refuses<Unsupported>(op, {ramp({2, 3}, per_row), one, ramp({3}, int8(1, 0))},
                       "base must have one scale");

  refuses(op, {base, at({2, 2}, {1, 2, 0, 3}), ramp({2})},
          "indices[1,1] is 3, which is out of range for axis 1 of extent 3");
  refuses(op, {base, ints({-1}), row}, "indices[0] is -1, which is out of range for axis 0");
  refuses(ScatterNd{.negative_from_end = true}, {base, ints({-3}), row}, "indices[0] is -3");
  refuses(op, {ramp({0, 3}), one, row}, "indices [1] are all out of range for axis 0 of extent 0");

  const ScatterNd onto_zeros{.onto_zeros = true};
  refuses(onto_zeros, {floats({2}, {2, 3}), one, row}, "shape must be int32 or int64, not float32");
  refuses(onto_zeros, {at({1, 2}, {2, 3}), one, row}, "not a tensor of shape [1,2]");
  refuses(onto_zeros, {ints({-1, 3}), one, row}, "shape [-1,3] has a negative extent");
  refuses(onto_zeros, {ints({2, 4}), one, row}, "updates must have shape [4]");
}

TEST(ScatterElements, RefusesBadOperands) {
  const Tensor base = ramp({2, 3});
  const Tensor indices = at({3, 1}, {0, 1, 2});
  refuses(ScatterElements{2}, {base, indices, ramp({3, 1})}, "axis 2 is out of range for rank 2");
  refuses(ScatterElements{}, {base, indices, ramp({2, 1})},
          "updates must have shape [3,1] like the indices, not [2,1]");
  refuses(ScatterElements{}, {base, ints({0}), ramp({1})},
          "indices [1] must have the rank of the base [2,3]");
  refuses(ScatterElements{1}, {base, indices, ramp({3, 1})},
          "indices [3,1] are larger than the base [2,3] along axis 0");
  refuses(ScatterElements{}, {base, indices, ramp({3, 1})},
          "indices[2,0] is 2, which is out of range for axis 0 of extent 2");
}

}  // namespace
}  // namespace junco::test
