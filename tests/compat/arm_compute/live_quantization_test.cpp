#include <random>

#include "arm_compute/runtime/CL/CLFunctions.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

using Act = ActivationLayerInfo;

/// A scale within a factor of two of `usual`, and any offset near the middle of the type.
QuantizationInfo drawn_quantization(DataType type, float usual) {
  static std::mt19937 random;
  const auto [low, high] = range_of(type);
  const float scale = usual * (0.5F + static_cast<float>(random() % 1500) / 1000);
  return {scale, static_cast<int>((low + high) / 2) + static_cast<int>(random() % 100) - 50};
}

enum class Cost { nothing, a_new_model };

/// Gives the tensors new quantizations between runs. Each result must be that of a function which
/// is configured with them. Only the first change may allocate, so no other plans or packs.
template <class Function, class... Arguments>
void expect_follows(Cost cost, const std::vector<Tensor*>& changing, Tensor& output,
                    const Arguments&... arguments) {
  Function function;
  function.configure(arguments...);
  run(function, output);
  std::vector<float> usual(changing.size());
  for (size_t i = 0; i < usual.size(); ++i) {
    usual[i] = changing[i]->info()->quantization_info().uniform().scale;
  }
  for (int turn = 0; turn < 4; ++turn) {
    for (size_t i = 0; i < usual.size(); ++i) {
      ITensorInfo& info = *changing[i]->info();
      // The first change is to one tensor, and the last gives the others its quantization.
      if (turn == 0 && i > 0) break;
      const ITensorInfo& first = *changing[0]->info();
      const bool copies = turn == 3 && i > 0 && first.data_type() == info.data_type();
      info.set_quantization_info(copies ? first.quantization_info()
                                        : drawn_quantization(info.data_type(), usual[i]));
    }
    const int before = allocations();
    function.run();
    const int made = allocations() - before;
    EXPECT_EQ(made > 0, turn == 0 || cost == Cost::a_new_model) << "turn " << turn;
    const Values result = stored_values(output);
    Function fresh;
    fresh.configure(arguments...);
    ASSERT_EQ(result, run(fresh, output)) << "turn " << turn;
  }
}

template <class Function, class... Arguments>
void expect_live(const std::vector<Tensor*>& changing, Tensor& output,
                 const Arguments&... arguments) {
  expect_follows<Function>(Cost::nothing, changing, output, arguments...);
}

void for_bytes(const std::function<void(const Type&)>& test) {
  test({DataType::QASYMM8, {0.02F, 120}});
  test({DataType::QASYMM8_SIGNED, {0.02F, -5}});
}

void for_bytes_and_words(const std::function<void(const Type&)>& test) {
  for_bytes(test);
  test({DataType::QSYMM16, {0.02F, 0}});
}

Tensor output_at(float scale) {
  Tensor tensor;
  tensor.info()->set_quantization_info({scale, 3});
  return tensor;
}

Type per_channel(size_t channels) {
  std::vector<float> scales(channels);
  for (size_t i = 0; i < channels; ++i) scales[i] = 0.01F + 0.001F * static_cast<float>(i);
  return {DataType::QSYMM8_PER_CHANNEL, scales};
}

TEST(LiveQuantization, Convolutions) {
  for_layouts([](DataLayout layout) {
    for_bytes([&](const Type& type) {
      Tensor input = image({2, 5, 9, 8}, layout, type);
      Tensor biases = scattered({6U}, DataType::S32);
      for (const Type& of_weights : {type, per_channel(6)}) {
        Tensor weights = image({6, 5, 3, 3}, layout, of_weights);
        for (const Act& activation : {Act(), Act(ActivationFunction::BOUNDED_RELU, 6),
                                      Act(ActivationFunction::HARD_SWISH)}) {
          Tensor output = output_at(0.2F);
          expect_live<NEConvolutionLayer>({&input, &output}, output, &input, &weights, &biases,
                                          &output, PadStrideInfo(1, 1, 1, 1), WeightsInfo(),
                                          Size2D(1, 1), activation);
        }
      }
      Tensor planes = image({1, 10, 3, 3}, layout, per_channel(10));
      Tensor output = output_at(0.1F);
      expect_live<NEDepthwiseConvolutionLayer>({&input, &output}, output, &input, &planes, nullptr,
                                               &output, PadStrideInfo(2, 2, 1, 1), 2U);
    });
  });
}

TEST(LiveQuantization, Deconvolution) {
  for_bytes([](const Type& type) {
    Tensor input = image({2, 3, 4, 5}, DataLayout::NHWC, type);
    Tensor biases = scattered({4U}, DataType::S32);
    for (const Type& of_weights : {type, per_channel(4)}) {
      Tensor weights = image({4, 3, 3, 4}, DataLayout::NHWC, of_weights);
      for (const PadStrideInfo& window :
           {PadStrideInfo(1, 1, 0, 0), PadStrideInfo(3, 2, 2, 1), PadStrideInfo(2, 4, 0, 0)}) {
        Tensor output = output_at(0.1F);
        expect_live<NEDeconvolutionLayer>({&input, &output}, output, &input, &weights, &biases,
                                          &output, window);
      }
    }
  });
}

TEST(LiveQuantization, MatricesAndBiasesBeyondInt32) {
  for_bytes([](const Type& type) {
    Tensor input = scattered({40U, 3U}, type);
    Tensor weights = scattered({40U, 4U}, type);
    for (const bool is_constant : {true, false}) {
      Tensor biases = filled({4U}, {INT32_MAX, INT32_MIN, 5, -700}, DataType::S32);
      biases.info()->set_are_values_constant(is_constant);
      Tensor output = output_at(0.3F);
      expect_live<NEFullyConnectedLayer>({&output, &input}, output, &input, &weights, &biases,
                                         &output);
    }
    Tensor output = output_at(0.3F);
    expect_live<NEMatMul>({&weights, &input, &output}, output, &input, &weights, &output,
                          MatMulInfo().adj_rhs(true), CpuMatMulSettings());
  });
}

TEST(LiveQuantization, GEMMLowp) {
  // The offsets of an unsigned `a` are then no zero points, which takes another formula.
  for_bytes([](const Type& type) {
    Tensor a = scattered({20U, 3U}, type);
    for (const Type& of_b : {type, per_channel(7)}) {
      Tensor b = scattered({7U, 20U}, of_b);
      for (const DataType result : {DataType::S32, DataType::F32}) {
        Tensor c = scattered({7U}, result);
        Tensor output = described({7U, 3U}, result);
        expect_live<NEGEMMLowpMatrixMultiplyCore>({&a}, output, &a, &b, &c, &output);
      }
    }
  });
}

TEST(LiveQuantization, AnOffsetMayLeaveTheRangeOfZeroPoints) {
  Tensor a = filled({1U}, {10}, {DataType::QASYMM8, {1, -2, true}});
  Tensor b = filled({1U}, {3}, {DataType::QASYMM8, {1, 0}});
  Tensor output;
  NEGEMMLowpMatrixMultiplyCore product;
  product.configure(&a, &b, nullptr, &output);
  for (const int offset : {-2, -255, 1000, -4}) {
    a.info()->set_quantization_info({1, offset});
    EXPECT_EQ(run(product, output), Values{(10.0 + offset) * 3});
  }
}

TEST(LiveQuantization, Activations) {
  using enum ActivationFunction;
  for_bytes_and_words([](const Type& type) {
    Tensor input = scattered({40U, 20U}, type);
    for (const ActivationFunction kind :
         {LOGISTIC, TANH, RELU, LU_BOUNDED_RELU, LEAKY_RELU, SOFT_RELU, ELU, ABS, SQUARE, SQRT,
          LINEAR, IDENTITY, HARD_SWISH, SWISH, GELU}) {
      if (type.data_type == DataType::QSYMM16 && kind != LOGISTIC && kind != RELU) continue;
      SCOPED_TRACE(static_cast<int>(kind));
      Tensor output = output_at(0.015F);
      expect_live<NEActivationLayer>({&input, &output}, output, &input, &output,
                                     Act(kind, 0.7F, -0.3F));
    }
  });
}

TEST(LiveQuantization, ALargeElementwiseFunctionKeepsItsOwnKernel) {
  Tensor input = scattered({100U, 50U}, {DataType::QASYMM8, {0.02F, 120}});
  Tensor output = output_at(0.015F);
  expect_follows<NEActivationLayer>(Cost::a_new_model, {&input, &output}, output, &input, &output,
                                    Act(ActivationFunction::TANH, 1, 1));
}

TEST(LiveQuantization, Arithmetic) {
  for_bytes_and_words([](const Type& type) {
    Tensor a = scattered({50U, 30U}, type);
    Tensor b = scattered({50U}, type);
    Tensor y = output_at(0.03F);
    const std::vector<Tensor*> all = {&a, &b, &y};
    expect_live<NEArithmeticAddition>(all, y, &a, &b, &y, ConvertPolicy::SATURATE,
                                      Act(ActivationFunction::RELU));
    expect_live<NEArithmeticSubtraction>(all, y, &a, &b, &y, ConvertPolicy::SATURATE);
    expect_live<NEPixelWiseMultiplication>(all, y, &a, &b, &y, 0.3F, ConvertPolicy::SATURATE,
                                           RoundingPolicy::TO_ZERO);
    expect_live<NEElementwiseDivision>(all, y, &a, &b, &y);
    expect_live<NEElementwiseSquaredDiff>(all, y, &a, &b, &y);
    expect_live<NEPReluLayer>(all, y, &a, &b, &y);
    expect_live<NEAddMulAdd>(all, y, &a, &a, &b, &b, nullptr, &y, ConvertPolicy::SATURATE, Act());
    expect_follows<NEElementwisePower>(Cost::a_new_model, all, y, &a, &b, &y);
    Tensor truth;
    expect_live<NELess>({&a, &b}, truth, &a, &b, &truth);
  });
}

TEST(LiveQuantization, ConversionsAndMovement) {
  for_bytes_and_words([](const Type& type) {
    Tensor x = image({1, 4, 6, 6}, DataLayout::NHWC, type);
    for (const DataType real : {DataType::F32, DataType::F16}) {
      Tensor floats = described({4U, 6U, 6U}, real);
      expect_live<NEDequantizationLayer>({&x}, floats, &x, &floats);
      Tensor y = described({4U, 6U, 6U}, type);
      expect_live<NEQuantizationLayer>({&y}, y, &floats, &y);
    }
    Tensor y = described({4U, 6U, 6U}, type);
    expect_live<NEQuantizationLayer>({&x, &y}, y, &x, &y);
    expect_live<NEL2NormalizeLayer>({&x, &y}, y, &x, &y, 0);
    Tensor joined = output_at(0.03F);
    expect_live<NEConcatenateLayer>({&x, &y, &joined}, joined, std::vector<const ITensor*>{&x, &y},
                                    &joined, size_t{1});
    Tensor batches;
    expect_live<NESpaceToBatchLayer>({&x}, batches, &x, 2, 2, Size2D(1, 1), Size2D(1, 1), &batches);
    Tensor larger = image({1, 4, 11, 9}, DataLayout::NHWC, type);
    expect_follows<NEScale>(Cost::a_new_model, {&x, &larger}, larger, &x, &larger,
                            ScaleKernelInfo(InterpolationPolicy::BILINEAR, BorderMode::REPLICATE));
  });
}

TEST(LiveQuantization, PoolsAndReductions) {
  for_bytes([](const Type& type) {
    Tensor x = image({2, 8, 7, 6}, DataLayout::NHWC, type);
    for (const PoolingType kind : {PoolingType::MAX, PoolingType::AVG}) {
      for (const bool excludes_padding : {false, true}) {
        const PadStrideInfo window(2, 2, 1, 0, 1, 1, DimensionRoundingType::CEIL);
        Tensor y = output_at(0.02F);
        expect_live<NEPoolingLayer>(
            {&x, &y}, y, &x, &y,
            PoolingLayerInfo(kind, Size2D(2, 3), DataLayout::NHWC, window, excludes_padding));
      }
    }
    using enum ReductionOperation;
    for (const ReductionOperation operation : {SUM, MEAN_SUM, MIN, MAX, SUM_SQUARE}) {
      Tensor y = output_at(0.05F);
      expect_live<NEReductionOperation>({&x, &y}, y, &x, &y, 1U, operation);
    }
    Tensor y = output_at(0.004F);
    expect_follows<NESoftmaxLayer>(Cost::a_new_model, {&x, &y}, y, &x, &y);
  });
}

class LiveConvolution : public testing::Test {
 protected:
  void SetUp() override {
    convolution_.configure(&input_, &weights_, nullptr, &output_, {});
    EXPECT_EQ(run(convolution_, output_), Values{20});
  }

  Tensor input_ = filled({1U}, {10}, {DataType::QASYMM8, {1, 0, true}});
  Tensor weights_ = filled({1U}, {2}, {DataType::QASYMM8, {2, 1}});
  Tensor output_;
  NEGEMMConvolutionLayer convolution_;
};

TEST_F(LiveConvolution, ADynamicQuantizationIsLiveFromTheStart) {
  input_.info()->set_quantization_info({2, 1, true});
  const int before = allocations();
  convolution_.update_quantization_parameters();
  convolution_.run();
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(stored_values(output_), Values{36});

  weights_.info()->set_quantization_info({3, 0});
  convolution_.update_quantization_parameters();
  EXPECT_EQ(run(convolution_, output_), Values{108});
}

TEST_F(LiveConvolution, ABadQuantizationIsRefusedAndLosesNothing) {
  input_.info()->set_quantization_info({0, 0});
  expect_error([&] { convolution_.run(); }, "scale");
  input_.info()->set_quantization_info({1, 0});
  EXPECT_EQ(run(convolution_, output_), Values{20});
  input_.info()->set_quantization_info({NAN, 0});
  expect_error([&] { convolution_.run(); }, "scale");
  input_.info()->set_quantization_info({3, 0});
  EXPECT_EQ(run(convolution_, output_), Values{60});
}

TEST(LiveQuantization, OnOpenCL) {
  if (!opencl_is_available()) GTEST_SKIP() << "there is no OpenCL device";
  const Type type(DataType::QASYMM8, {0.02F, 120});
  Tensor input = scattered({40U, 3U}, type);
  Tensor weights = scattered({40U, 4U}, type);
  Tensor output = output_at(0.3F);
  CLFullyConnectedLayer layer;
  layer.configure(&input, &weights, nullptr, &output);
  for (int turn = 0; turn < 3; ++turn) {
    input.info()->set_quantization_info(drawn_quantization(type.data_type, 0.02F));
    const Values result = run(layer, output);
    NEFullyConnectedLayer fresh;
    fresh.configure(&input, &weights, nullptr, &output);
    EXPECT_EQ(result, run(fresh, output));
  }
}

}  // namespace
}  // namespace arm_compute::test
