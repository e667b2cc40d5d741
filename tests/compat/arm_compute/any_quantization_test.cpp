#include "compat/arm_compute/values.hpp"

// Zero points that a type does not hold, and scales that are not positive.

namespace arm_compute::test {
namespace {

/// Each has real values of either sign, or of one, within about 25 of zero.
const std::vector<Type>& odd_types() {
  static const std::vector<Type> types = {
      {DataType::QASYMM8, {0.1F, -10}},         {DataType::QASYMM8, {0.05F, 300}},
      {DataType::QASYMM8_SIGNED, {0.05F, 200}}, {DataType::QASYMM8, {0.0005F, -40000}},
      {DataType::QASYMM8, {-0.1F, 100}},        {DataType::QASYMM8_SIGNED, {-0.05F, -140}}};
  return types;
}

const Type wide_bytes(DataType::QASYMM8_SIGNED, {0.5F, 3});

TEST(AnyQuantization, IsReadAndWritten) {
  for (const Type& type : odd_types()) {
    Tensor a = scattered({5U, 3U}, type), b = scattered({5U, 3U}, type);
    Tensor difference = output_for(wide_bytes), greater = described({5U, 3U}, type);
    NEArithmeticSubtraction subtract;
    subtract.configure(&a, &b, &difference, ConvertPolicy::SATURATE);
    expect_formula(subtract, difference, {5U, 3U},
                   [&](const Coordinates& at) { return real_at(a, at) - real_at(b, at); });
    NEElementwiseMax max;
    max.configure(&a, &b, &greater);
    expect_formula(max, greater, {5U, 3U},
                   [&](const Coordinates& at) { return std::max(real_at(a, at), real_at(b, at)); });
  }
}

TEST(AnyQuantization, Saturates) {
  const auto quantized = [](const Type& type) {
    Tensor input = filled({4U}, {-1e9, 0, 6, 1e9}), output = described({4U}, type);
    NEQuantizationLayer quantize;
    quantize.configure(&input, &output);
    return run(quantize, output);
  };
  EXPECT_EQ(quantized({DataType::QASYMM8, {0.5F, -10}}), (Values{0, 0, 2, 255}));
  EXPECT_EQ(quantized({DataType::QASYMM16, {0.5F, -10}}), (Values{0, 0, 2, 65535}));
  EXPECT_EQ(quantized({DataType::QASYMM8, {-0.5F, 260}}), (Values{255, 255, 248, 0}));
}

TEST(AnyQuantization, MovesWithTheElements) {
  for (const Type& type : odd_types()) {
    Tensor input = filled({1U, 1U, 4U}, {0, 7, 100, 127}, type), output;
    NEDepthToSpaceLayer spread;
    spread.configure(&input, &output, 2);
    expect_result(spread, output, {2U, 2U}, {0, 7, 100, 127});
    EXPECT_EQ(output.info()->quantization_info(), type.quantization);
  }
}

TEST(AnyQuantization, ConvolvesWithPaddingOfRealZero) {
  Tensor input = filled({2U}, {0, 2}, {DataType::QASYMM8, {0.5F, -10}});     // 5, 6
  Tensor weights = filled({2U}, {255, 254}, {DataType::QASYMM8, {1, 256}});  // -1, -2
  Tensor biases = filled({1U}, {4}, DataType::S32);                          // 2
  Tensor output = described({3U}, {DataType::QASYMM8_SIGNED, {0.25F, 130}});
  NEConvolutionLayer convolve;
  convolve.configure(&input, &weights, &biases, &output, PadStrideInfo(1, 1, 1, 0));
  EXPECT_EQ(run(convolve, output), (Values{130 - 32, 130 - 60, 130 - 16}));
}

TEST(AnyQuantization, MayComeAndGoBetweenRuns) {
  Tensor input = filled({1U}, {10}, {DataType::QASYMM8, {1, 0, true}});
  Tensor weights = filled({1U}, {2}, {DataType::QASYMM8, {1, 0}});
  Tensor biases = filled({1U}, {4}, DataType::S32);
  Tensor output = described({1U}, {DataType::QASYMM8, {1, 100}});
  NEFullyConnectedLayer dense;
  dense.configure(&input, &weights, &biases, &output);
  for (const auto& [scale, offset] : {std::pair{1.0F, 0}, {0.5F, -4}, {2, -4}, {-2, 1}, {2, 1}}) {
    input.info()->set_quantization_info({scale, offset, true});
    EXPECT_EQ(run(dense, output), Values{((10 - offset) * 2 + 4) * scale + 100}) << scale;
  }
}

TEST(AnyQuantization, APrunedChannelHasAScaleOfZero) {
  Tensor input = filled({1U}, {6}, {DataType::QASYMM8, {0.5F, 0}});
  Tensor weights = filled({1U, 1U, 1U, 2U}, {127, 4},
                          {DataType::QSYMM8_PER_CHANNEL, std::vector<float>{0, 0.5F}});
  Tensor biases = filled({2U}, {1e9, 4}, DataType::S32);
  Tensor output = described({1U, 1U, 2U}, {DataType::QASYMM8, {1, 100}});
  NEConvolutionLayer convolve;
  convolve.configure(&input, &weights, &biases, &output, {});
  EXPECT_EQ(run(convolve, output), (Values{100, 107}));
}

TEST(AnyQuantization, AnUpdatedOutputSaturatesAboveItsZeroPoint) {
  const Type bytes(DataType::QASYMM8, {1, 0, true});
  Tensor a = filled({1U, 3U}, {5, 20, 100}, bytes), b = filled({1U}, {4}, bytes);
  Tensor output = described({1U, 3U}, bytes);
  GEMMInfo info;
  info.set_gemmlowp_output_stage({GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT, 0, 1 << 30});
  info.set_activation_info({ActivationFunction::RELU});
  NEGEMMLowpMatrixMultiplyCore product;
  product.configure(&a, &b, nullptr, &output, info);
  output.info()->set_quantization_info({1, -50, true});
  product.update_quantization_parameters();
  EXPECT_EQ(run(product, output), (Values{0, 30, 255}));
}

}  // namespace
}  // namespace arm_compute::test
