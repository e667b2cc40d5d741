#include "arm_compute/runtime/experimental/operators/CpuFullyConnected.h"
#include "compat/arm_compute/values.hpp"

// Weights in the fixed format that `has_opt_impl` names.

namespace arm_compute::test {
namespace {

/// Dense memory, described as programs do for a fixed format: the strides lead to the next output
/// and the next batch, and the layout is unknown.
Tensor in_fixed_format(const TensorShape& shape, size_t inputs, const std::vector<float>& values) {
  const size_t bytes = values.size() * sizeof(float);
  TensorInfo info;
  info.init(shape, 1, DataType::F32, Strides(4, inputs * 4, bytes), 0, bytes);
  Tensor weights;
  weights.allocator()->init(info.set_data_layout(DataLayout::UNKNOWN));
  weights.allocator()->allocate();
  std::ranges::copy(values, reinterpret_cast<float*>(weights.buffer()));
  return weights;
}

const std::vector<float> two_rows_of_three = {1, 2, 3, 4, 5, 6};
const WeightsInfo in_any_format(false, 1, 1, 2, false, WeightFormat::ANY);
const WeightsInfo in_ohwi(false, 1, 1, 2, false, WeightFormat::OHWI);

TEST(FixedFormat, AGemmReadsItInEachRunWithEitherShape) {
  for (const TensorShape& shape : {TensorShape(2U, 3U), TensorShape(3U, 2U)}) {
    Tensor a = filled({3U}, {1, 10, 100}), product = described({2U});
    Tensor b = in_fixed_format(shape, 3, two_rows_of_three);
    GEMMInfo info;
    info.set_fixed_format(true);
    expect_refusal(NEGEMM::validate(a.info(), b.info(), nullptr, product.info(), 1, 0, info),
                   "must be named");
    info.set_weight_format(WeightFormat::ANY);
    expect_refusal(NEGEMM::validate(a.info(), b.info(), nullptr, product.info(), 1, 0, info),
                   "has_opt_impl");
    WeightFormat format = WeightFormat::ANY;
    ASSERT_TRUE(
        NEGEMM::has_opt_impl(format, a.info(), b.info(), nullptr, product.info(), 1, 0, info));
    ASSERT_EQ(format, WeightFormat::OHWI);

    info.set_weight_format(format);
    NEGEMM gemm;
    gemm.configure(&a, &b, nullptr, &product, 1, 0, info);
    EXPECT_EQ(run(gemm, product), (Values{321, 654}));
    reinterpret_cast<float*>(b.buffer())[5] = 9;
    EXPECT_EQ(run(gemm, product), (Values{321, 954}));
  }
}

TEST(FixedFormat, AFullyConnectedOperatorTakesWhatAReorderWrites) {
  const Tensor x = filled({3U}, {1, 10, 100});
  const Tensor plain = filled({2U, 3U}, {1, 4, 2, 5, 3, 6});
  Tensor y = filled({2U}, {0, 0});
  FullyConnectedLayerInfo info;
  info.transpose_weights = false;
  WeightFormat format = WeightFormat::ANY;
  using Operator = experimental::op::CpuFullyConnected;
  ASSERT_TRUE(Operator::has_opt_impl(format, x.info(), plain.info(), nullptr, y.info(), info,
                                     in_any_format));
  Operator layer;
  layer.configure(x.info(), plain.info(), nullptr, y.info(), info, in_ohwi);

  // A transposing reorder takes its input's extents in the reverse order.
  const Tensor relabelled = filled({3U, 2U}, stored_values(plain));
  Tensor weights = in_fixed_format({3U, 2U}, 3, std::vector<float>(6));
  NEReorderLayer reorder;
  reorder.configure(&relabelled, &weights, WeightFormat::OHWI, format);
  reorder.run();
  ITensorPack pack = {{ACL_SRC_0, &x}, {ACL_SRC_1, &weights}, {ACL_DST, &y}};
  layer.run(pack);
  EXPECT_EQ(stored_values(y), (Values{321, 654}));
}

TEST(FixedFormat, AConvolutionReadsItWhateverTheStrides) {
  Tensor x = filled({1U, 4U}, {1, 10, 100, 1000}), y;
  const Tensor weights = in_fixed_format({1U, 3U, 1U, 2U}, 3, two_rows_of_three);
  WeightFormat format = WeightFormat::ANY;
  const auto ask = [&] {
    return NEGEMMConvolutionLayer::has_opt_impl(format, x.info(), weights.info(), nullptr, y.info(),
                                                {}, in_any_format);
  };
  expect_refusal(ask(), "NHWC");
  x.info()->set_data_layout(DataLayout::NHWC);
  ASSERT_TRUE(ask());
  EXPECT_EQ(format, WeightFormat::OHWI);
  NEGEMMConvolutionLayer convolution;
  convolution.configure(&x, &weights, nullptr, &y, {}, in_ohwi);
  expect_result(convolution, y, {2U, 2U}, {321, 654, 3210, 6540});
}

TEST(FixedFormat, WeightsMustLieInTheirMemory) {
  const Tensor x = counting({3U}), weights = in_fixed_format({2U, 3U}, 3, {1, 2, 3, 4, 5});
  Tensor y;
  NEFullyConnectedLayer layer;
  layer.configure(&x, &weights, nullptr, &y, {}, in_ohwi);
  expect_error([&] { run(layer, y); }, "weights reaches to byte 24, and its memory has 20");
}

}  // namespace
}  // namespace arm_compute::test
