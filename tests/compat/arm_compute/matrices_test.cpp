#include <algorithm>

#include "compat/arm_compute/values.hpp"
#include "junco/options.hpp"

namespace arm_compute::test {
namespace {

/// Row `y` of `a` times column `x` of `b`, in that batch of each.
double dot(const ITensor& a, const ITensor& b, int x, int y, int a_batch = 0, int b_batch = 0) {
  double sum = 0;
  for (size_t k = 0; k < a.info()->dimension(0); ++k)
    sum += real_at(a, {k, y, a_batch}) * real_at(b, {x, k, b_batch});
  return sum;
}

TEST(Gemm, ScalesAddsAndActivates) {
  for (const DataType type : {DataType::F32, DataType::F16}) {
    for (const int rows_of_c : {1, 4}) {
      Tensor a = scattered({5U, 4U, 2U}, type), b = scattered({3U, 5U}, type);
      Tensor c = scattered({3, rows_of_c}, type), output;
      GEMMInfo info;
      info.set_activation_info(ActivationFunction::ABS);
      NEGEMM gemm;
      gemm.configure(&a, &b, &c, &output, 0.5F, -2, info);
      expect_formula(gemm, output, {3U, 4U, 2U}, [&](const Coordinates& at) {
        return std::abs(0.5 * dot(a, b, at[0], at[1], at[2]) -
                        2 * real_at(c, {at[0], at[1] % rows_of_c}));
      });
    }
  }
}

TEST(Gemm, TakesPlanesBatchesAndTransposedWeights) {
  Tensor planes = counting({2U, 1U, 2U}), b = filled({1U, 2U}, {1, 10}), output;
  NEGEMM gemm;
  gemm.configure(&planes, &b, nullptr, &output, 1, 0, GEMMInfo(false, false, true, 2, true));
  expect_result(gemm, output, {1U, 1U, 2U}, {10, 32});

  Tensor batches = counting({2U, 1U, 1U, 2U}), pair = filled({2U, 1U, 2U}, {1, 10, 100, 1000});
  Tensor sums = filled({1U, 1U, 1U, 2U}, {0.5, 0.25});
  GEMMInfo info;
  info.set_pretranspose_B(true);
  info.set_accumulate(true);
  gemm.configure(&batches, &pair, nullptr, &sums, 1, 0, info);
  EXPECT_EQ(run(gemm, sums), (Values{10.5, 3200.25}));
}

TEST(MatMul, MultipliesBatchesOfTransposedMatrices) {
  for_types([](const Type& type) {
    Tensor a = scattered({4U, 5U, 2U}, type), b = scattered({5U, 3U, 2U}, type);
    Tensor output = output_for(type);
    NEMatMul function;
    function.configure(&a, &b, &output, MatMulInfo().adj_lhs(true).adj_rhs(true), {},
                       ActivationFunction::RELU);
    expect_formula(function, output, {3U, 4U, 2U}, [&](const Coordinates& at) {
      double sum = 0;
      for (int k = 0; k < 5; ++k)
        sum += real_at(a, {at[1], k, at[2]}) * real_at(b, {k, at[0], at[2]});
      return std::max(sum, 0.0);
    });
  });
}

TEST(FullyConnected, TakesImagesInEitherLayout) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    for_layouts([&](DataLayout trained) {
      Tensor input = image({2, 3, 2, 4}, layout, type), weights = scattered({24U, 5U}, type);
      Tensor output = output_for(type);
      NEFullyConnectedLayer function;
      function.configure(&input, &weights, nullptr, &output,
                         FullyConnectedLayerInfo().set_weights_trained_layout(trained));
      expect_formula(function, output, {5U, 2U}, [&](const Coordinates& at) {
        double sum = 0;
        for (int i = 0; i < 24; ++i) {
          const int k = trained == DataLayout::NCHW ? i : i % 8 * 3 + i / 8;
          sum += pixel(input, {at[1], i / 8, i / 4 % 2, i % 4}) * real_at(weights, {k, at[0]});
        }
        return sum;
      });
    });
  });
}

TEST(FullyConnected, TakesRowsAndWeightsThatAreNotTransposed) {
  Tensor input = scattered({5U, 4U, 2U}), weights = scattered({3U, 5U}), biases = scattered({3U}),
         output;
  NEFullyConnectedLayer function;
  function.configure(&input, &weights, &biases, &output,
                     FullyConnectedLayerInfo().set_transpose_weights(false));
  expect_formula(function, output, {3U, 4U, 2U}, [&](const Coordinates& at) {
    return dot(input, weights, at[0], at[1], at[2]) + real_at(biases, {at[0]});
  });
  expect_refusal(
      NEFullyConnectedLayer::validate(input.info(), weights.info(), nullptr, output.info()),
      "take 3 inputs");
}

TEST(FullyConnected, MultipliesInBfloat16WithFastMath) {
  const bool can = std::ranges::count(junco::available_precisions(), "bf16") > 0;
  for (const bool is_fast : {false, true}) {
    Tensor input = counting({32U}), weights = counting({32U, 16U}), output;
    FullyConnectedLayerInfo info;
    info.enable_fast_math = is_fast;
    NEFullyConnectedLayer function;
    function.configure(&input, &weights, nullptr, &output, info);
    output.allocator()->allocate();
    function.run();
    double exact = 0;
    for (int k = 0; k < 32; ++k) exact += real_at(input, {k}) * real_at(weights, {k, 15});
    EXPECT_NEAR(real_at(output, {15}), exact, exact / 256);
    EXPECT_EQ(real_at(output, {15}) != exact, is_fast && can);
  }
}

TEST(FullyConnected, ConvertsWeights) {
  Tensor weights = counting({1U, 6U}, DataType::QASYMM8), output;
  NEConvertFullyConnectedWeights convert;
  convert.configure(&weights, &output, {2U, 3U, 1U}, DataLayout::NCHW);
  expect_result(convert, output, {1U, 6U}, {0, 3, 1, 4, 2, 5});
  convert.configure(&weights, &output, {3U, 1U, 2U}, DataLayout::NHWC);
  expect_result(convert, output, {1U, 6U}, {0, 2, 4, 1, 3, 5});
}

TEST(Reorder, InterleavesRows) {
  Tensor weights = counting({2U, 3U}), output;
  NEReorderLayer reorder;
  reorder.configure(&weights, &output, WeightFormat::OHWI, WeightFormat::OHWIo4, false);
  expect_result(reorder, output, {2U, 4U}, {0, 2, 4, 0, 1, 3, 5, 0});
  Tensor blocks;
  reorder.configure(&weights, &blocks, WeightFormat::OHWI, WeightFormat::OHWIo4i2_bf16);
  EXPECT_EQ(blocks.info()->data_type(), DataType::BFLOAT16);
  expect_result(reorder, blocks, {2U, 4U}, {0, 3, 1, 4, 2, 5, 0, 0});
}

/// The sums of an integer product, whose offsets are added.
Values offset_sums(const Tensor& a, const Tensor& b) {
  const Values left = stored_values(a), right = stored_values(b);
  const size_t depth = a.info()->dimension(0), columns = b.info()->dimension(0);
  Values sums(a.info()->dimension(1) * columns);
  for (size_t i = 0; i < sums.size() * depth; ++i) {
    const size_t k = i % depth, at = i / depth;
    sums[at] +=
        (left[at / columns * depth + k] + a.info()->quantization_info().uniform().offset) *
        (right[k * columns + at % columns] + b.info()->quantization_info().uniform().offset);
  }
  return sums;
}

TEST(GemmLowp, AddsAnyOffsets) {
  for (const DataType type : {DataType::QASYMM8, DataType::QASYMM8_SIGNED}) {
    for (const auto& [of_a, of_b] : {std::pair(-3, -120), {0, 0}, {5, -2}, {-300, 200}}) {
      Tensor a = scattered({7U, 2U}, {type, {0.5F, of_a}}),
             b = scattered({3U, 7U}, {type, {0.25F, of_b}});
      Tensor sums, reals = described({3U, 2U});
      Values expected = offset_sums(a, b);
      NEGEMMLowpMatrixMultiplyCore product;
      product.configure(&a, &b, nullptr, &sums);
      expect_result(product, sums, {3U, 2U}, expected);
      for (double& sum : expected) sum /= 8;
      product.configure(&a, &b, nullptr, &reals);
      EXPECT_EQ(run(product, reals), expected);
    }
  }
}

double fixed_point(double sum, int32_t multiplier, int shift) {
  const double high = std::floor(std::ldexp(sum * multiplier, std::max(-shift, 0) - 31) + 0.5);
  return std::round(std::ldexp(high, -std::max(shift, 0)));
}

TEST(GemmLowp, FusesAStageForEachChannel) {
  Tensor a = scattered({9U, 20U}, {DataType::QASYMM8, {1, -128}});
  Tensor b = scattered({3U, 9U}, {DataType::QSYMM8_PER_CHANNEL, std::vector<float>{1, 2, 3}});
  Tensor biases = filled({3U}, {100, -2000, 0}, DataType::S32), output;
  const GEMMLowpOutputStageInfo stage = {.type = GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT,
                                         .gemmlowp_offset = 120,
                                         .gemmlowp_min_bound = 10,
                                         .gemmlowp_multipliers = {1 << 30, 1234567890, 3000000},
                                         .gemmlowp_shifts = {7, 9, -1},
                                         .is_quantized_per_channel = true,
                                         .output_data_type = DataType::QASYMM8};
  GEMMInfo info;
  info.set_gemmlowp_output_stage(stage);
  NEGEMMLowpMatrixMultiplyCore product;
  product.configure(&a, &b, &biases, &output, info);
  Values expected = offset_sums(a, b);
  for (size_t i = 0; i < expected.size(); ++i) {
    const double sum = expected[i] + real_at(biases, {i % 3});
    expected[i] = std::clamp(
        fixed_point(sum, stage.gemmlowp_multipliers[i % 3], stage.gemmlowp_shifts[i % 3]) + 120,
        10.0, 255.0);
  }
  expect_result(product, output, {3U, 20U}, expected);
}

Values through_stage(const GEMMLowpOutputStageInfo& stage, DataType type) {
  Tensor sums = filled({6U}, {-13, -5, -4, 3, 11, 99999}, DataType::S32);
  Tensor biases = filled({6U}, Values(6, 1), DataType::S32), output = described({6U}, type);
  NEGEMMLowpOutputStage function;
  function.configure(&sums, &biases, &output, stage);
  return run(function, output);
}

TEST(GemmLowp, HasThreeKindsOfStage) {
  GEMMLowpOutputStageInfo stage = {GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT, 0, 1 << 30,
                                   2};
  EXPECT_EQ(through_stage(stage, DataType::QASYMM8_SIGNED), (Values{-2, -1, 0, 1, 2, 127}));
  EXPECT_EQ(through_stage(stage, DataType::QSYMM16), (Values{-2, -1, 0, 1, 2, 12500}));
  stage = {GEMMLowpOutputStageType::QUANTIZE_DOWN, 2, 3, 1, -10, 100};
  EXPECT_EQ(through_stage(stage, DataType::QASYMM8_SIGNED), (Values{-10, -3, -2, 9, 21, 100}));
  stage = {.type = GEMMLowpOutputStageType::QUANTIZE_DOWN_FLOAT,
           .gemmlowp_offset = 2,
           .gemmlowp_real_multiplier = 0.3F};
  EXPECT_EQ(through_stage(stage, DataType::QASYMM8), (Values{0, 1, 1, 3, 6, 255}));

  expect_error([] { through_stage({}, DataType::QASYMM8); }, "has no type");
  stage = {.type = GEMMLowpOutputStageType::QUANTIZE_DOWN, .gemmlowp_shift = 32};
  expect_error([&] { through_stage(stage, DataType::QASYMM8); }, "a shift cannot be 32");
  stage.is_quantized_per_channel = true;
  expect_error([&] { through_stage(stage, DataType::QASYMM8); }, "6 columns need");
}

TEST(GemmLowp, ReadsABiasAsAFlatList) {
  const Type bytes(DataType::QASYMM8_SIGNED, {1, 0});
  Tensor a = filled({2U, 2U}, {2, 4, 6, 8}, bytes), b = filled({2U, 2U}, {1, 0, 0, 1}, bytes);
  NEGEMMLowpMatrixMultiplyCore product;
  for (const DataType type : {DataType::F32, DataType::F16}) {
    Tensor bias = filled({1U, 2U}, {100, 200}, type), output = described({2U, 2U}, type);
    product.configure(&a, &b, &bias, &output);
    EXPECT_EQ(run(product, output), (Values{102, 204, 106, 208}));
  }
  Tensor bias = filled({1U, 2U}, {10, 20}, DataType::S32), output = described({2U, 2U}, bytes);
  GEMMInfo info;
  info.set_gemmlowp_output_stage({GEMMLowpOutputStageType::QUANTIZE_DOWN_FIXEDPOINT, 0, 1 << 30});
  product.configure(&a, &b, &bias, &output, info);
  EXPECT_EQ(run(product, output), (Values{6, 12, 8, 14}));
  Tensor tall = filled({2U, 3U}, {2, 4, 6, 8, 10, 12}, bytes), rows = described({2U, 3U}, bytes);
  product.configure(&tall, &b, &bias, &rows, info);
  EXPECT_EQ(run(product, rows), (Values{6, 12, 8, 14, 10, 16}));
}

TEST(Gemm, TakesTheDepthFromAnOutputThatHasOne) {
  Tensor a = counting({1U, 3U}), b = filled({1U}, {2}), output = described({1U, 3U});
  NEGEMM product;
  product.configure(&a, &b, nullptr, &output, 1, 0, GEMMInfo(false, false, true, 2));
  EXPECT_EQ(run(product, output), (Values{0, 2, 4}));
}

}  // namespace
}  // namespace arm_compute::test
