// What Arm NN does with settings that are odd, but that it runs.

#include <limits>

#include "expectations.hpp"

namespace armnn::test {
namespace {

Data unsigned_bytes(const TensorShape& shape, float scale, int offset, const Numbers& stored) {
  return {{shape, DataType::QAsymmU8, scale, offset}, stored};
}

/// Along the width only.
Pooling2dDescriptor pooling_of(PoolingAlgorithm kind, unsigned int window, unsigned int stride,
                               unsigned int before, unsigned int after) {
  Pooling2dDescriptor pool;
  pool.m_PoolType = kind;
  pool.m_PoolHeight = pool.m_StrideY = 1;
  pool.m_PoolWidth = window;
  pool.m_StrideX = stride;
  pool.m_PadLeft = before;
  pool.m_PadRight = after;
  return pool;
}

Data line_of(const Numbers& values) {
  return floats({1, 1, 1, static_cast<unsigned int>(values.size())}, values);
}

TEST(Pooling, GivesZeroForAWindowOfPadding) {
  const Pooling2dDescriptor pool = pooling_of(PoolingAlgorithm::Max, 2, 1, 3, 4);
  expect_layer(ADD(Pooling2d, pool), {line_of({-5, -3})}, {line_of({0, 0, -5, -3, -3, 0, 0})});
  expect_layer(ADD(Pooling2d, pool), {unsigned_bytes({1, 1, 1, 2}, 1, 100, {95, 97})},
               {unsigned_bytes({1, 1, 1, 7}, 1, 100, {100, 100, 95, 97, 97, 100, 100})});
  expect_layer(ADD(Pooling2d, pooling_of(PoolingAlgorithm::Max, 1, 3, 1, 1)), {line_of({-5})},
               {line_of({0})});
}

TEST(Pooling, LeavesOutALastWindowAfterTheInputUnlessTheOutputHasRoomForIt) {
  const Pooling2dDescriptor pool = pooling_of(PoolingAlgorithm::Average, 2, 2, 0, 2);
  const INetworkPtr network = INetwork::Create();
  EXPECT_EQ(network->AddPooling2dLayer(pool)->InferOutputShapes({{1, 1, 1, 2}}).at(0),
            TensorShape({1, 1, 1, 1}));
  expect_layer(ADD(Pooling2d, pool), {line_of({2, 4})}, {line_of({3})});
  expect_layer(ADD(Pooling2d, pool), {line_of({2, 4})}, {line_of({3, 0})});
}

TEST(Pooling, TakesOneWindowAlongAnAxisOfStrideZero) {
  Pooling3dDescriptor pool;
  pool.m_PoolDepth = pool.m_PoolHeight = pool.m_StrideY = pool.m_StrideZ = 1;
  pool.m_PoolWidth = 2;
  expect_layer(ADD(Pooling3d, pool), {floats({1, 1, 1, 2, 3}, {1, 2, 9, 4, 3, 9})},
               {floats({1, 1, 1, 2, 1}, {2, 4})});
}

TEST(Pooling, IsGlobalWithoutStrides) {
  Pooling2dDescriptor pool;
  const Data x = line_of({1, 2, 9});
  expect_layer(ADD(Pooling2d, pool), {x}, {line_of({9})});
  pool.m_PoolHeight = pool.m_PoolWidth = 2;
  for (const auto& [backend, greatest] : {std::pair{"CpuRef", 2.0}, {"CpuAcc", 9.0}}) {
    EXPECT_EQ(run_layer(backend, ADD(Pooling2d, pool), {x}, {float_info({1, 1, 1, 1})})[0].stored(),
              Numbers{greatest});
  }
}

TEST(NearestResize, BreaksTiesAsFloat32Does) {
  ResizeDescriptor resize;
  resize.m_Method = ResizeMethod::NearestNeighbor;
  resize.m_AlignCorners = true;
  resize.m_TargetHeight = 1;
  resize.m_TargetWidth = 177;
  Numbers places(127);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<double>(i);
  for (const char* backend : {"CpuRef", "CpuAcc"}) {
    const Numbers y =
        run_layer(backend, ADD(Resize, resize), {line_of(places)}, {float_info({1, 1, 1, 177})})[0]
            .stored();
    EXPECT_EQ(y[44], 31);   // 31.5, but 31.499998 in float32
    EXPECT_EQ(y[132], 95);  // 94.5 in both
  }
}

/// 3 times 2 plus a bias, where the sums count in quarters and the output in halves.
double with_bias(const char* backend, const TensorInfo& bias, double stored) {
  FullyConnectedDescriptor dense;
  dense.m_BiasEnabled = true;
  const std::vector<Data> operands = {
      unsigned_bytes({1, 1}, 0.5F, 0, {6}), unsigned_bytes({1, 1}, 0.5F, 0, {4}), {bias, {stored}}};
  return run_layer(backend, ADD(FullyConnected, dense), operands,
                   {{{1, 1}, DataType::QAsymmU8, 0.5F}})[0]
      .stored()[0];
}

TEST(QuantizedBias, HasItsOwnScale) {
  for (const char* backend : {"CpuRef", "CpuAcc"}) {
    EXPECT_EQ(with_bias(backend, {{1}, DataType::Signed32, 0.25F}, 8), 16);
    EXPECT_EQ(with_bias(backend, {{1}, DataType::Signed32, 2}, 8), 44);
  }
  Convolution2dDescriptor conv;
  conv.m_BiasEnabled = true;
  const Data weights({{2, 1, 1, 1}, DataType::QSymmS8, {1, 0}, 0}, {2, 0});
  const Data bias({{2}, DataType::Signed32, {4, 0.5F}, 0}, {1, 6});
  expect_layer(ADD(Convolution2d, conv), {unsigned_bytes({1, 1, 1, 1}, 1, 0, {5}), weights, bias},
               {unsigned_bytes({1, 2, 1, 1}, 1, 0, {14, 3})});
}

TEST(QuantizedBias, WithoutAScaleIsWhatEachBackendTakesItFor) {
  for (const float scale : {0.0F, 1.0F}) {
    EXPECT_EQ(with_bias("CpuRef", {{1}, DataType::Signed32, scale}, 8), 28);
    EXPECT_EQ(with_bias("CpuAcc", {{1}, DataType::Signed32, scale}, 8), 16);
  }
}

TEST(Products, ReadWeightsAndBiasesOnInputsInEachRun) {
  FullyConnectedDescriptor dense;
  dense.m_BiasEnabled = true;
  Convolution2dDescriptor conv;
  conv.m_BiasEnabled = true;
  const AddLayer layers[] = {ADD(FullyConnected, dense), ADD(Convolution2d, conv)};
  for (const char* backend : {"CpuRef", "CpuAcc"}) {
    for (const DataType type : {DataType::Float32, DataType::QAsymmU8}) {
      for (const AddLayer& add : layers) {
        // Programs must mark an input's tensor as constant, so the mark says nothing.
        const TensorInfo one(&add == layers ? TensorShape{1, 1} : TensorShape{1, 1, 1, 1}, type, 1,
                             0, true);
        const TensorInfo bias({1}, type == DataType::Float32 ? type : DataType::Signed32, 1, 0,
                              true);
        std::vector<Data> operands = {{one, {3}}, {one, {2}}, {bias, {1}}};
        const Loaded loaded(*network_around(add, operands, {one}), backend);
        EXPECT_EQ(loaded.run(operands)[0].stored(), Numbers{7});
        std::ranges::copy(Data(one, {5}).bytes, operands[1].bytes.begin());
        std::ranges::copy(Data(bias, {4}).bytes, operands[2].bytes.begin());
        EXPECT_EQ(loaded.run(operands)[0].stored(), Numbers{19});
      }
    }
  }
}

TEST(AnyQuantization, AZeroPointMayLieOutsideTheType) {
  const Data x = unsigned_bytes({1, 2}, 0.5F, -10, {0, 50});  // 5, 30
  expect_layer(ADD(Dequantize), {x}, {floats({1, 2}, {5, 30})});
  expect_layer(ADD(Quantize), {floats({1, 2}, {-1, 30})}, {x});
  expect_layer(ADD(Reshape, TensorShape{2}), {x}, {unsigned_bytes({2}, 0.5F, -10, {0, 50})});
  const Data weights = unsigned_bytes({2, 1}, 0.01F, 300, {200, 250});  // -1, -0.5
  expect_layer(ADD(FullyConnected, FullyConnectedDescriptor(), weights), {x},
               {unsigned_bytes({1, 1}, 1, 260, {240})});
}

TEST(AnyQuantization, AScaleMayBeNegative) {
  const Data x = unsigned_bytes({2}, -2, 5, {7, 1});  // -4, 8
  expect_layer(ADD(Dequantize), {x}, {floats({2}, {-4, 8})});
  expect_layer(ADD(Quantize), {floats({2}, {-4, 8})}, {x});
  expect_layer(ADD(Activation, ActivationFunction::ReLu), {x}, {{x.info, {5, 1}}});
  // These deal in stored values.
  expect_layer(ADD(Pad, {{{1, 0}}, 9}), {x}, {unsigned_bytes({3}, -2, 5, {9, 7, 1})});
  expect_layer(ADD(Reshape, TensorShape{2}), {x}, {unsigned_bytes({2}, 1, 0, {7, 1})});
  expect_layer(ADD(Cast), {x}, {floats({2}, {7, 1})});
  expect_layer(ADD(Cast), {floats({2}, {7, 1})}, {x});
}

TEST(AnyQuantization, QuantizeSaturatesEveryIntegerType) {
  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(Quantize<std::int64_t>(0x1p40F, 0.5F, 3), (std::int64_t{1} << 41) + 3);
  EXPECT_EQ(Quantize<std::int64_t>(1e30F, 1, 0), Limits::max());
  EXPECT_EQ(Quantize<std::int64_t>(-1e30F, 1, 0), Limits::min());
  EXPECT_EQ(Quantize<std::uint8_t>(2, 0, 0), 255);
  EXPECT_THROW(Quantize<std::uint8_t>(0, 0, 0), InvalidArgumentException);
}

TEST(OutputShape, OverrulesBroadcastToAndFill) {
  const Data x = floats({1, 2}, {1, 2});
  const BroadcastToDescriptor broadcast({3, 2});
  expect_layer(ADD(BroadcastTo, broadcast), {x}, {x});
  const INetworkPtr network = INetwork::Create();
  IConnectableLayer* layer = network->AddBroadcastToLayer(broadcast);
  layer->GetOutputSlot(0).SetTensorInfo(x.info);
  EXPECT_EQ(layer->InferOutputShapes({{1, 2}}).at(0), TensorShape({3, 2}));
  expect_layer(ADD(Fill, 7.0F), {ints({2}, {0, 0})}, {floats({1, 2}, {7, 7})});
}

TEST(EmptyTensors, NeedNoMemoryAndNoShape) {
  const Data x = floats({2}, {1, 2});
  expect_layer(ADD(ReverseV2), {x, ints({0}, {})}, {x});
  expect_layer(ADD(ReverseV2), {x, ints(TensorShape(), {})}, {x});
  expect_layer(ADD(ReverseV2), {floats({0}, {}), ints({0}, {})}, {floats({0}, {})});
}

TEST(StridedSliceLayer, RefusesToRemoveADimensionOfSeveralElements) {
  StridedSliceDescriptor slice({0, 0}, {2, 2}, {1, 1});
  slice.m_ShrinkAxisMask = 1;
  const Data x = floats({2, 2}, {1, 2, 3, 4});
  expect_error<LayerValidationException>(
      [&] { run_layer("CpuAcc", ADD(StridedSlice, slice), {x}, {float_info({2})}); },
      "removes dimension 0, but its slice is from 0 to 2");
  slice.m_End[0] = 1;
  expect_layer(ADD(StridedSlice, slice), {x}, {floats({2}, {1, 2})});
}

TEST(SplitterLayer, ConvertsToAnOutputsScaleOnlyOnCpuRef) {
  ViewsDescriptor views(1, 1);
  views.SetViewSize(0, 0, 2);
  const Data x = unsigned_bytes({2}, 1, 0, {3, 5});
  const TensorInfo halves = unsigned_bytes({2}, 0.5F, 1, {}).info;
  EXPECT_EQ(run_layer("CpuRef", ADD(Splitter, views), {x}, {halves})[0].stored(), (Numbers{7, 11}));
  EXPECT_EQ(run_layer("CpuAcc", ADD(Splitter, views), {x}, {halves})[0].stored(), (Numbers{3, 5}));
}

TEST(Inputs, OneThatNothingReadsMayBeLeftOut) {
  const Data x = floats({2}, {-1, 2});
  const INetworkPtr network = network_around(ADD(Abs), {x}, {x.info});
  network->AddInputLayer(1)->GetOutputSlot(0).SetTensorInfo(x.info);
  const Loaded loaded(*network, "CpuAcc");
  EXPECT_EQ(loaded.run({x})[0].stored(), (Numbers{1, 2}));
  EXPECT_EQ(loaded.run({x, x})[0].stored(), (Numbers{1, 2}));
  expect_error<InvalidArgumentException>([&] { loaded.run({}); }, "input 0 must be given once");
}

}  // namespace
}  // namespace armnn::test
