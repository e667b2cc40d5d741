#include "cases/choices.hpp"
#include "opencl/on_device.hpp"

// The smallest cases in which a GPU's items share memory. test_oclgrind.py looks for races in them.

namespace junco::test {
namespace {

class Teams : public testing::TestWithParam<Encoding> {
 protected:
  Tensor tensor(const Shape& shape) { return pick_tensor(random_, GetParam(), shape); }

  /// Up to `extent`, with many repeats.
  Tensor indices(const Shape& shape, std::int64_t extent) {
    Tensor tensor({DType::i32, shape});
    for (std::int32_t& index : tensor.mutable_values<std::int32_t>()) {
      index = static_cast<std::int32_t>(pick(random_, 0, extent - 1));
    }
    return tensor;
  }

  static void expect_match(const Op& op, List<Tensor> operands) {
    EXPECT_TRUE(matches_on_device(case_of(op, operands, 1e-5)));
  }

 private:
  Random random_{1};
};

TEST_P(Teams, ShareWeights) {
  const Encoding result = GetParam().quantization ? Encoding{DType::i8, {1, 0}} : Encoding{};
  expect_match(MatMul{.output = result}, {tensor({35, 70}), tensor({70, 67})});
  expect_match(Conv{.padding = Padding::same, .output = result},
               {tensor({1, 6, 6, 3}), tensor({64, 2, 2, 3})});
}

TEST_P(Teams, ReduceRows) {
  const Tensor x = tensor({2, 150});
  expect_match(Reduce{.kind = ReduceKind::mean, .axes = {1}}, {x});
  expect_match(Reduce{.kind = ReduceKind::max, .axes = {0, 1}}, {x});
  expect_match(ArgMax{.last = true}, {x});
  expect_match(ArgMin{}, {x});
  expect_match(Softmax{}, {x});
  if (!x.quantization()) expect_match(Normalize{}, {x});
}

TEST_P(Teams, ScatterDuplicatesInOrder) {
  for (const Combine combine : {Combine::update, Combine::subtract}) {
    expect_match(ScatterNd{.combine = combine},
                 {tensor({5, 3}), indices({40, 1}, 5), tensor({40, 3})});
    expect_match(ScatterElements{.axis = 1, .combine = combine},
                 {tensor({2, 4, 3}), indices({2, 20, 2}, 4), tensor({2, 20, 2})});
  }
}

INSTANTIATE_TEST_SUITE_P(FloatsOrBytes, Teams,
                         testing::Values(Encoding{}, Encoding{DType::i8, {0.03F, 5}}));

}  // namespace
}  // namespace junco::test
