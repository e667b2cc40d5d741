#include <memory>

#include "compat/arm_compute/values.hpp"

// What a function keeps from `configure` and `prepare`, and what it reads again in each run.

namespace arm_compute::test {
namespace {

TEST(BetweenRuns, ALaterLayoutLabelDoesNotCount) {
  Tensor input = filled({2U, 1U, 2U}, {1, 10, 100, 1000});
  Tensor weights = filled({4U}, {1, 2, 3, 4}), filter = filled({1U, 1U, 2U}, {1, 2}), sum, mixed;
  NEFullyConnectedLayer dense;
  dense.configure(&input, &weights, nullptr, &sum);
  NEConvolutionLayer convolution;
  convolution.configure(&input, &filter, nullptr, &mixed, {});
  for (const DataLayout label : {DataLayout::NHWC, DataLayout::NCHW, DataLayout::NHWC}) {
    for (Tensor* tensor : {&input, &filter, &mixed}) tensor->info()->set_data_layout(label);
    EXPECT_EQ(run(dense, sum), Values{4321});
    EXPECT_EQ(run(convolution, mixed), (Values{201, 2010}));
  }
}

TEST(BetweenRuns, AFloatBiasIsReadAgainUntilItIsGone) {
  for (const bool changes : {false, true}) {
    Tensor input = filled({1U}, {3}), weights = filled({1U}, {2}), output;
    auto bias = std::make_unique<Tensor>(filled({1U}, {1}));
    NEFullyConnectedLayer dense;
    dense.configure(&input, &weights, bias.get(), &output);
    EXPECT_EQ(run(dense, output), Values{7});
    EXPECT_TRUE(bias->is_used());
    fill(weights, {0});
    if (changes) {
      for (const double term : {10, 20}) {
        fill(*bias, {term});
        EXPECT_EQ(run(dense, output), Values{6 + term});
      }
    } else {
      bias->allocator()->free();
      EXPECT_EQ(run(dense, output), Values{7});
      bias.reset();
      EXPECT_EQ(run(dense, output), Values{7});
    }
  }
}

TEST(BetweenRuns, AQuantizedBiasIsPackedWithConstantWeights) {
  const Type bytes(DataType::QASYMM8, {1, 0});
  for (const bool are_constant : {true, false}) {
    Tensor input = filled({1U}, {3}, bytes), weights = filled({1U}, {2}, bytes), output;
    Tensor bias = filled({1U}, {1}, {DataType::S32, {100, 0}});  // its own scale means nothing
    weights.info()->set_are_values_constant(are_constant);
    NEFullyConnectedLayer dense;
    dense.configure(&input, &weights, &bias, &output);
    EXPECT_EQ(run(dense, output), Values{7});
    fill(bias, {10});
    EXPECT_EQ(run(dense, output), Values{are_constant ? 7.0 : 16.0});
  }
}

TEST(BetweenRuns, ADirectConvolutionReadsItsWeightsAgain) {
  Tensor input = filled({2U}, {3, 4}), weights = described({1U}), output;
  NEDirectConvolutionLayer early, late;
  early.configure(&input, &weights, nullptr, &output, {});
  late.configure(&input, &weights, nullptr, &output, {});
  early.prepare();
  weights.allocator()->allocate();
  for (const double factor : {2, 2, 5, 2}) {
    fill(weights, {factor});
    EXPECT_EQ(run(early, output), (Values{3 * factor, 4 * factor}));
    EXPECT_EQ(run(late, output), (Values{3 * factor, 4 * factor}));
    EXPECT_TRUE(weights.is_used());
  }
}

TEST(BetweenRuns, DynamicShapesMayComeAfterConfigure) {
  Tensor a, b, output;
  for (Tensor* tensor : {&a, &b, &output}) {
    tensor->allocator()->init(TensorInfo(1, DataType::F32));
    tensor->info()->set_dynamic(true);
  }
  EXPECT_TRUE(NEElementwiseDivision::validate(a.info(), b.info(), output.info()));
  NEElementwiseDivision divide;
  divide.configure(&a, &b, &output);
  divide.prepare();
  expect_error([&] { divide.run(); }, "a must have a shape");
  for (Tensor* tensor : {&a, &b, &output}) {
    tensor->info()->set_tensor_shape({tensor == &b ? 1U : 2U});
    tensor->allocator()->allocate();
  }
  fill(a, {6, 8});
  fill(b, {2});
  EXPECT_EQ(run(divide, output), (Values{3, 4}));
}

TEST(BetweenRuns, AnUpdateReplacesTheNumbersOfAnOutputStage) {
  const Type bytes(DataType::QASYMM8_SIGNED, {1, 0, true});
  Tensor a = filled({1U, 2U}, {10, -10}, bytes), b = filled({1U}, {4}, bytes);
  Tensor output = described({1U, 2U}, bytes);
  GEMMInfo info;
  info.set_gemmlowp_output_stage({GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT, 0, 1 << 30});
  info.set_activation_info({ActivationFunction::RELU});
  NEGEMMLowpMatrixMultiplyCore product;
  product.configure(&a, &b, nullptr, &output, info);
  EXPECT_EQ(run(product, output), (Values{20, 0}));
  for (const float scale : {0.5F, 2.0F}) {
    a.info()->set_quantization_info({scale, 2, true});
    output.info()->set_quantization_info({2, -7, true});
    product.update_quantization_parameters();
    EXPECT_EQ(run(product, output), (Values{12 * 4 * scale / 2 - 7, -7}));
  }
}

TEST(BetweenRuns, AScaleMayComeAfterConfigure) {
  for (const QuantizationInfo& unknown : {QuantizationInfo(), QuantizationInfo(0, 0)}) {
    Tensor reals = filled({2U}, {1, 3}), bytes = described({2U}, {DataType::QASYMM8, unknown}),
           back;
    EXPECT_TRUE(NEQuantizationLayer::validate(reals.info(), bytes.info()));
    NEQuantizationLayer quantize;
    quantize.configure(&reals, &bytes);
    NEDequantizationLayer dequantize;
    dequantize.configure(&bytes, &back);
    expect_error([&] { run(quantize, bytes); }, "scale");
    bytes.info()->set_quantization_info({0.5F, 10});
    EXPECT_EQ(run(quantize, bytes), (Values{12, 16}));
    EXPECT_EQ(run(dequantize, back), (Values{1, 3}));
  }
}

}  // namespace
}  // namespace arm_compute::test
