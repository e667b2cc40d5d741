// The layers and calling forms that came after Arm NN 20.08. programs.cpp has the others.

#include <bit>

#include <half/half.hpp>

#include "expectations.hpp"

namespace armnn::test {
namespace {

Data booleans(const TensorShape& shape, const Numbers& values) {
  return {{shape, DataType::Boolean}, values};
}

/// The sum of `term` over all indices below `limits`.
double sum_over(const std::vector<int>& limits,
                const std::function<double(const std::vector<int>&)>& term) {
  std::vector<int> index(limits.size());
  for (double sum = 0;;) {
    sum += term(index);
    std::size_t axis = 0;
    while (axis < limits.size() && ++index[axis] == limits[axis]) index[axis++] = 0;
    if (axis == limits.size()) return sum;
  }
}

TEST(Layers, ElementwiseBinaryBroadcastsAcrossRanks) {
  using enum BinaryOperation;
  const std::pair<BinaryOperation, Numbers> cases[] = {
      {Add, {9, -1, 3, -4}},     {Div, {3.5, -2, 0.5, -5.0}}, {Maximum, {7, 1, 2, 1}},
      {Minimum, {2, -2, 1, -5}}, {Mul, {14, -2, 2, -5}},      {Sub, {5, -3, -1, -6}},
      {SqDiff, {25, 9, 1, 36}},  {Power, {49, -2, 1, -5}},    {FloorDiv, {3, -2, 0, -5}}};
  for (const auto& item : cases) {
    expect_layer(ADD(ElementwiseBinary, item.first),
                 {floats({2, 2}, {7, -2, 1, -5}), floats({2}, {2, 1})},
                 {floats({2, 2}, item.second)});
  }
}

TEST(Layers, IntegersKeepEveryBit) {
  const double large = (1 << 30) + 1;
  expect_layer(ADD(ElementwiseBinary, BinaryOperation::Add),
               {ints({2}, {large, -7}), ints({1}, {2})}, {ints({2}, {large + 2, -5})}, 0);
  expect_layer(ADD(ElementwiseBinary, BinaryOperation::Div), {ints({2}, {7, -7}), ints({1}, {2})},
               {ints({2}, {3, -3})});
  expect_layer(ADD(ElementwiseBinary, BinaryOperation::FloorDiv),
               {ints({2}, {7, -7}), ints({1}, {2})}, {ints({2}, {3, -4})});
  expect_layer(ADD(ElementwiseUnary, UnaryOperation::Neg), {ints({1}, {large})},
               {ints({1}, {-large})}, 0);
}

TEST(Layers, NewerFunctionsOfOneNumber) {
  const Data x = floats({2}, {0.5, 2});
  expect_layer(ADD(ElementwiseUnary, UnaryOperation::Log), {x},
               {floats({2}, {std::log(0.5), std::log(2)})});
  expect_layer(ADD(ElementwiseUnary, UnaryOperation::Sin), {x},
               {floats({2}, {std::sin(0.5), std::sin(2)})});
  expect_layer(ADD(ElementwiseUnary, UnaryOperation::Ceil), {x}, {floats({2}, {1, 2})});
  const auto gelu = [](double value) { return value * (1 + std::erf(value / std::sqrt(2))) / 2; };
  expect_layer(ADD(Activation, ActivationFunction::Gelu), {x}, {floats({2}, {gelu(0.5), gelu(2)})});
}

TEST(Layers, AnyByteButZeroIsTrue) {
  const std::vector<Data> inputs = {booleans({4}, {0, 255, 0, 2}), booleans({4}, {0, 0, 1, 1})};
  expect_layer(ADD(LogicalBinary, LogicalBinaryOperation::LogicalAnd), inputs,
               {booleans({4}, {0, 0, 0, 1})});
  expect_layer(ADD(LogicalBinary, LogicalBinaryOperation::LogicalOr), inputs,
               {booleans({4}, {0, 1, 1, 1})});
  expect_layer(ADD(ElementwiseUnary, UnaryOperation::LogicalNot), {inputs[0]},
               {booleans({4}, {1, 0, 1, 0})});
}

TEST(Layers, CastConvertsStoredValues) {
  const TensorInfo bytes({3}, DataType::QAsymmS8, 0.5F, 9);
  expect_layer(ADD(Cast), {{bytes, {-3, 0, 100}}}, {floats({3}, {-3, 0, 100})});
  expect_layer(ADD(Cast), {floats({3}, {-2.7, 1.7, 300})}, {{bytes, {-2, 1, 127}}});
  expect_layer(ADD(Cast), {floats({3}, {-2.7, 1.7, 300})}, {ints({3}, {-2, 1, 300})});
  expect_layer(ADD(Cast), {ints({1}, {-5})}, {{{{1}, DataType::Signed64}, {-5}}});
  expect_layer(ADD(Cast), {floats({2}, {1, -2.5})}, {{{{2}, DataType::Float16}, {0x3c00, 0xc100}}},
               0);
  expect_layer(ADD(Cast), {{{{1}, DataType::BFloat16}, {0x4040}}}, {floats({1}, {3})});
}

TEST(Layers, Float16GoesThroughProductsAndCompositions) {
  const auto halves = [](const TensorShape& shape, const Numbers& bits) {
    return Data({shape, DataType::Float16}, bits);
  };
  constexpr double one = 0x3c00;
  constexpr double two = 0x4000;
  expect_layer(ADD(FullyConnected, FullyConnectedDescriptor()),
               {halves({1, 2}, {one, two}), halves({2, 1}, {two, two})}, {halves({1, 1}, {0x4600})},
               0);
  L2NormalizationDescriptor l2;
  l2.m_DataLayout = DataLayout::NHWC;
  expect_layer(ADD(L2Normalization, l2), {halves({2}, {two, 0})}, {halves({2}, {one, 0})}, 0);
}

TEST(Layers, ConvolutionsTakeWeightsOnSlots) {
  Convolution2dDescriptor conv;
  conv.m_BiasEnabled = true;
  const Data x = floats({1, 2, 1, 3}, {1, 2, 3, 10, 20, 30});
  expect_layer(ADD(Convolution2d, conv),
               {x, floats({1, 2, 1, 2}, {1, 2, 3, 4}), floats({1}, {0.5})},
               {floats({1, 1, 1, 2}, {115.5, 188.5})});
  // [1, H, W, I * M], with M = 2
  expect_layer(ADD(DepthwiseConvolution2d, DepthwiseConvolution2dDescriptor()),
               {x, floats({1, 1, 3, 4}, {1, 0, 1, 0, 1, 0, 0, 0, 1, 1, 0, 2})},
               {floats({1, 4, 1, 1}, {6, 3, 10, 60})});
}

TEST(Layers, QuantizedWeightsOnSlotsMayHaveAScaleForEachChannel) {
  DepthwiseConvolution2dDescriptor depthwise;
  depthwise.m_DataLayout = DataLayout::NHWC;
  depthwise.m_BiasEnabled = true;
  const Data x({{1, 1, 2, 2}, DataType::QAsymmU8, 0.5F, 10}, {12, 14, 16, 18});  // 1, 2, 3, 4
  const Data weights({{1, 1, 2, 2}, DataType::QSymmS8, {1, 0.25F}, 3},
                     {1, 4, 2, -8});  // 1, 1, 2, -2
  const Data bias({{2}, DataType::Signed32, {0.5F, 0.125F}, 0}, {2, 16});
  expect_layer(ADD(DepthwiseConvolution2d, depthwise), {x, weights, bias},
               {{{{1, 1, 1, 2}, DataType::QAsymmU8, 0.5F, 100}, {116, 92}}});
  expect_layer(ADD(DepthwiseConvolution2d, depthwise), {x, weights, bias},
               {floats({1, 1, 1, 2}, {8, -4})});
}

TEST(Layers, DepthwiseWeightsThatFitBothLayoutsAreNewerIfMarkedConstant) {
  DepthwiseConvolution2dDescriptor depthwise;
  depthwise.m_DataLayout = DataLayout::NHWC;
  const Data x = floats({1, 2, 2, 2}, Numbers(8, 1));
  Data weights = floats({1, 2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  testing::internal::CaptureStderr();
  expect_layer(ADD(DepthwiseConvolution2d, depthwise, weights), {x},
               {floats({1, 1, 1, 2}, {10, 26})});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("taken as [M, I, H, W]"));
  weights.info.SetConstant();
  expect_layer(ADD(DepthwiseConvolution2d, depthwise, weights), {x},
               {floats({1, 1, 1, 2}, {16, 20})});
}

TEST(Layers, TransposeConvolutionInfersOrTakesItsShape) {
  TransposeConvolution2dDescriptor conv;
  conv.m_StrideX = 2;
  conv.m_StrideY = 1;
  const Data weights = floats({1, 1, 1, 3}, {1, 2, 3});
  const Data x = floats({1, 1, 1, 2}, {1, 10});
  expect_layer(ADD(TransposeConvolution2d, conv, weights, EmptyOptional()), {x},
               {floats({1, 1, 1, 5}, {1, 2, 13, 20, 30})});
  conv.m_OutputShapeEnabled = true;
  conv.m_OutputShape = {1, 1, 1, 4};
  expect_layer(ADD(TransposeConvolution2d, conv, weights, EmptyOptional()), {x},
               {floats({1, 1, 1, 4}, {1, 2, 13, 20})});
}

TEST(Layers, Convolution3d) {
  const Data weights = noise(float_info({2, 2, 1, 3, 2}), 1);
  const Numbers w = weights.stored();
  for (const DataLayout layout : {DataLayout::NDHWC, DataLayout::NCDHW}) {
    const bool is_first = layout == DataLayout::NCDHW;
    const Data input =
        noise(float_info(is_first ? TensorShape{1, 3, 4, 2, 1} : TensorShape{1, 4, 2, 1, 3}), 2);
    const Numbers x = input.stored();
    Numbers expected(4);
    for (int i = 0; i < 4; ++i) {
      const int z = is_first ? i % 2 : i / 2;
      const int channel = is_first ? i / 2 : i % 2;
      expected[i] = sum_over({2, 2, 3}, [&](const std::vector<int>& tap) {
        const int pixel = (2 * z + tap[0] - 1) * 2 + tap[1];
        if (pixel < 0) return 0.0;
        return x[is_first ? tap[2] * 8 + pixel : pixel * 3 + tap[2]] *
               w[((tap[0] * 2 + tap[1]) * 3 + tap[2]) * 2 + channel];
      });
    }
    Convolution3dDescriptor conv;
    conv.m_DataLayout = layout;
    conv.m_StrideZ = 2;
    conv.m_PadFront = 1;
    expect_layer(
        ADD(Convolution3d, conv), {input, weights},
        {floats(is_first ? TensorShape{1, 2, 2, 1, 1} : TensorShape{1, 2, 1, 1, 2}, expected)});
  }
}

TEST(Layers, Pooling3d) {
  Pooling3dDescriptor pool;
  pool.m_PoolDepth = pool.m_PoolWidth = pool.m_StrideZ = 2;
  pool.m_PoolHeight = pool.m_StrideX = pool.m_StrideY = pool.m_PadBack = 1;
  const Data x = floats({1, 1, 3, 1, 2}, {1, 1, 1, 5, 3, 4});
  expect_layer(ADD(Pooling3d, pool), {x}, {floats({1, 1, 2, 1, 1}, {5, 4})});
  pool.m_PoolType = PoolingAlgorithm::Average;
  expect_layer(ADD(Pooling3d, pool), {x}, {floats({1, 1, 2, 1, 1}, {2, 3.5})});
  pool.m_PoolType = PoolingAlgorithm::L2;
  pool.m_PaddingMethod = PaddingMethod::IgnoreValue;
  pool.m_DataLayout = DataLayout::NDHWC;
  expect_layer(ADD(Pooling3d, pool), {floats({1, 3, 1, 2, 1}, x.stored())},
               {floats({1, 2, 1, 1, 1}, {std::sqrt(7), 2.5})});
}

TEST(Layers, BatchMatMul) {
  const Data x = floats({2, 2, 2}, {1, 2, 3, 4, 0, 1, 1, 0});
  const Data y = floats({2, 2}, {5, 6, 7, 8});
  expect_layer(ADD(BatchMatMul, {}), {x, y}, {floats({2, 2, 2}, {19, 22, 43, 50, 7, 8, 5, 6})});
  expect_layer(ADD(BatchMatMul, {true, true}), {x, y},
               {floats({2, 2, 2}, {23, 31, 34, 46, 6, 8, 5, 7})});
  const Data identity = floats({3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  expect_layer(ADD(BatchMatMul, {false, false, true}),
               {floats({3, 3}, {1, 2, 3, 0, 1, 4, 5, 6, 0}), identity},
               {floats({3, 3}, {-24, 18, 5, 20, -15, -4, -5, 4, 1})});
  const BatchMatMulDescriptor channels_last(false, false, false, false, DataLayout::NHWC,
                                            DataLayout::NHWC);
  expect_layer(ADD(BatchMatMul, channels_last),
               {floats({1, 1, 2, 2}, {1, 10, 2, 20}), floats({1, 2, 1, 2}, {3, 5, 4, 6})},
               {floats({1, 1, 1, 2}, {11, 170})});
  const auto bytes = [](const Data& data, float scale) {
    return Data({data.info.GetShape(), DataType::QAsymmS8, scale}, data.stored());
  };
  expect_layer(ADD(BatchMatMul, {}), {bytes(x, 0.5F), bytes(y, 4)},
               {bytes(floats({2, 2, 2}, {38, 44, 86, 100, 14, 16, 10, 12}), 1)});
}

TEST(Layers, Reduce) {
  using enum ReduceOperation;
  const Data x = floats({2, 3}, {1, 2, 3, 4, 5, 9});
  ReduceDescriptor reduce;
  reduce.m_vAxis = {1};
  for (const auto& item : {std::pair{Sum, Numbers{6, 18}},
                           {Max, {3, 9}},
                           {Mean, {2, 6}},
                           {Min, {1, 4}},
                           {Prod, {6, 180}}}) {
    reduce.m_ReduceOperation = item.first;
    expect_layer(ADD(Reduce, reduce), {x}, {floats({2}, item.second)});
  }
  reduce.m_vAxis = {};
  reduce.m_KeepDims = true;
  expect_layer(ADD(Reduce, reduce), {x}, {floats({1, 1}, {1080})});
}

TEST(Layers, ArgMinMaxGivesTheOutputsType) {
  expect_layer(ADD(ArgMinMax, {}), {floats({3}, {2, -1, -1})}, {{{{1}, DataType::Signed64}, {1}}});
}

TEST(Layers, NormalizationWithinAChannelWithChannelsLast) {
  NormalizationDescriptor local;
  local.m_DataLayout = DataLayout::NHWC;
  local.m_NormChannelType = NormalizationAlgorithmChannel::Within;
  local.m_NormSize = 3;
  local.m_Alpha = local.m_Beta = 1;
  expect_layer(ADD(Normalization, local), {floats({1, 1, 2, 2}, {1, 3, 2, 4})},
               {floats({1, 1, 2, 2}, {0.2, 0.12, 0.4, 0.16})});
}

TEST(Layers, NewerMoves) {
  const Data x = floats({2, 3}, {1, 2, 3, 4, 5, 6});
  expect_layer(ADD(Shape), {x}, {ints({2}, {2, 3})});
  expect_layer(ADD(Tile, TileDescriptor({2, 2})), {floats({2, 1}, {1, 2})},
               {floats({4, 2}, {1, 1, 2, 2, 1, 1, 2, 2})});
  expect_layer(ADD(BroadcastTo, BroadcastToDescriptor({2, 2})), {floats({2}, {1, 2})},
               {floats({2, 2}, {1, 2, 1, 2})});
  expect_layer(ADD(ChannelShuffle, {2, 1}), {floats({1, 6}, x.stored())},
               {floats({1, 6}, {1, 4, 2, 5, 3, 6})});
  expect_layer(ADD(ReverseV2), {x, ints({1}, {-1})}, {floats({2, 3}, {3, 2, 1, 6, 5, 4})});
  expect_layer(ADD(ReverseV2), {x, ints({2}, {1, 0})}, {floats({2, 3}, {6, 5, 4, 3, 2, 1})});
  expect_layer(ADD(Gather, GatherDescriptor(1)), {x, ints({2}, {-1, 0})},
               {floats({2, 2}, {3, 1, 6, 4})});
  expect_layer(ADD(GatherNd), {x, ints({2, 2}, {1, 2, 0, 1})}, {floats({2}, {6, 2})});
  expect_layer(ADD(Pad, {{{0, 0}, {2, 1}}, 0, PaddingMode::Reflect}), {x},
               {floats({2, 6}, {3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5})});
  expect_layer(ADD(Pad, {{{1, 0}, {0, 1}}, 0, PaddingMode::Symmetric}), {x},
               {floats({3, 4}, {1, 2, 3, 3, 1, 2, 3, 3, 4, 5, 6, 6})});
}

TEST(Layers, ReshapeKeepsTheBytesWhateverScaleItsOutputHas) {
  expect_layer(ADD(Reshape, TensorShape{2, 1}), {{{{2}, DataType::QAsymmU8, 0.5F, 3}, {7, 9}}},
               {{{{2, 1}, DataType::QAsymmU8}, {7, 9}}});
}

TEST(Layers, ConcatTilesItsOutputInAnyOrder) {
  OriginsDescriptor origins(3, 2);
  origins.SetViewOriginCoord(0, 1, 1);
  origins.SetViewOriginCoord(1, 0, 1);
  const std::vector<Data> pieces = {floats({2, 2}, {1, 2, 3, 4}), floats({1, 1}, {5}),
                                    floats({1, 1}, {6})};
  expect_layer(ADD(Concat, origins), pieces, {floats({2, 3}, {6, 1, 2, 5, 3, 4})});
  origins.SetViewOriginCoord(1, 0, 0);
  expect_error<LayerValidationException>(
      [&] {
        run_layer("CpuRef", ADD(Concat, origins), pieces, {float_info({2, 3})});
      },
      "overlap");
}

TEST(Layers, DetectionReportsSeveralClassesOfABox) {
  DetectionPostProcessDescriptor settings;
  settings.m_MaxDetections = settings.m_MaxClassesPerDetection = 2;
  settings.m_NumClasses = 3;
  settings.m_NmsIouThreshold = 0.5F;
  settings.m_ScaleX = settings.m_ScaleY = settings.m_ScaleW = settings.m_ScaleH = 1;
  const Data anchors = floats({2, 4}, {1, 1, 2, 2, 1, 1.25, 2, 2});  // the second is suppressed
  expect_layer(
      ADD(DetectionPostProcess, settings, anchors),
      {floats({1, 2, 4}, {}), floats({1, 2, 4}, {0, 0.5, 0.125, 0.75, 0, 0.25, 0.25, 0.25})},
      {floats({1, 4, 4}, {0, 0, 2, 2, 0, 0, 2, 2}), floats({1, 4}, {2, 0}),
       floats({1, 4}, {0.75, 0.5}), floats({1}, {2})});
}

TEST(Layers, DetectionRefusesMoreResultsThanADimensionHolds) {
  DetectionPostProcessDescriptor settings;
  settings.m_MaxDetections = settings.m_MaxClassesPerDetection = UINT32_MAX;
  settings.m_NumClasses = 1;
  const Data anchors = floats({1, 4}, {}), boxes = floats({1, 1, 4}, {}), one = floats({1}, {});
  const AddLayer add = ADD(DetectionPostProcess, settings, anchors);
  expect_error<LayerValidationException>(
      [&] {
        expect_layer(add, {boxes, floats({1, 1, 2}, {})}, {boxes, one, one, one});
      },
      "do not fit in a dimension");
}

TEST(Half, RoundsToNearestEvenAndKeepsEveryValue) {
  using half_float::half;
  for (unsigned int bits = 0; bits <= 0x7c00; ++bits) {
    const float value = half::from_bits(bits);
    ASSERT_EQ(std::bit_cast<std::uint16_t>(half(value)), bits);
    if (bits >= 0x7bff) continue;
    const float between = (value + half::from_bits(bits + 1)) / 2;
    ASSERT_EQ(std::bit_cast<std::uint16_t>(half(-between)), 0x8000 | (bits + bits % 2));
  }
  EXPECT_EQ(static_cast<float>(half::from_bits(0x3555)), 0.333251953125F);
  EXPECT_TRUE(std::isinf(half(65520)));
  EXPECT_TRUE(std::isnan(half(NAN)));
}

TEST(Half, CountsUpAndDown) {
  half_float::half x(1.5F);
  EXPECT_EQ(static_cast<float>(x++), 1.5F);
  EXPECT_EQ(static_cast<float>(++x), 3.5F);
  EXPECT_EQ(static_cast<float>(x--), 3.5F);
  EXPECT_EQ(static_cast<float>(--x), 1.5F);
}

}  // namespace
}  // namespace armnn::test
